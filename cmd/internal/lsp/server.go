// Package lsp is the language server: it answers an editor from what the compiler finds.
//
// One goroutine handles the messages in order. Diagnostics are found when none waits, so a
// burst of keys costs one check.
package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"pkgflow/compiler"
	"pkgflow/compiler/index"
	"pkgflow/compiler/spec"
)

type server struct {
	catalog  *spec.Catalog
	compiler *compiler.Compiler
	out, log io.Writer
	broken   error // the first failure to write

	initialized, shutDown bool
	watches               bool // the editor can tell of changes on the disk
	folders               []folder

	open      map[string]*document    // by absolute path
	reads     map[string]bool         // of the check under way
	due       bool                    // diagnostics may have changed
	published map[string]string       // what the editor shows, by URI
	indexed   map[string]*index.Index // of the document at hand, until something changes
	trial     map[string]string       // the texts that a rename would leave
}

func newServer(catalog *spec.Catalog, out, log io.Writer) *server {
	s := &server{catalog: catalog, out: out, log: log, open: map[string]*document{}, published: map[string]string{}}
	s.compiler = compiler.New(catalog, s.read)
	return s
}

// Serve talks to an editor until it says exit, or its input ends. The error says that this was
// not after a shutdown request. Only faults of the server itself go to log.
func Serve(catalog *spec.Catalog, in io.Reader, out, log io.Writer) error {
	s := newServer(catalog, out, log)
	frames, ended := make(chan []byte, 64), make(chan struct{})
	defer close(ended)
	var readErr error
	go func() {
		defer close(frames)
		for reader := bufio.NewReader(in); ; {
			var frame []byte
			if frame, readErr = readFrame(reader); readErr != nil {
				return
			}
			select {
			case frames <- frame:
			case <-ended:
				return
			}
		}
	}()
	for frame := range frames {
		if exit := s.receive(frame); exit || s.broken != nil {
			return s.verdict(s.broken)
		}
		if len(frames) == 0 && s.due && !s.shutDown {
			s.publish()
		}
	}
	return s.verdict(readErr)
}

func (s *server) verdict(err error) error {
	switch {
	case s.shutDown:
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return errors.New("the editor left without a shutdown request")
	}
	return fmt.Errorf("this command speaks the Language Server Protocol, and is for an editor to start: %w", err)
}

func (s *server) receive(frame []byte) (exit bool) {
	var m message
	if err := json.Unmarshal(frame, &m); err != nil {
		s.send(message{ID: json.RawMessage("null"), Error: &failure{parseError, err.Error()}})
		return false
	}
	if m.Method == "" || m.Method == "exit" {
		return m.Method == "exit"
	}
	reply := message{ID: m.ID}
	err := s.guarded(m.Method, func() (err error) {
		reply.Result, err = s.dispatch(m)
		return err
	})
	if err != nil && !errors.As(err, &reply.Error) {
		reply.Error = &failure{requestFailed, err.Error()}
	}
	if m.ID != nil {
		s.send(reply)
	}
	return false
}

// guarded is the last resort, which keeps a fault of ours from ending the editor's session.
func (s *server) guarded(what string, work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			fmt.Fprintf(s.log, "pkgc lsp: %s: %v\n%s", what, fault, debug.Stack())
			err = &failure{internalError, fmt.Sprintf("pkgc has a bug; please report it, with the server's log: %v", fault)}
		}
	}()
	return work()
}

func (s *server) dispatch(m message) (json.RawMessage, error) {
	switch {
	case s.shutDown:
		return nil, &failure{invalidRequest, "the server is shut down"}
	case m.Method == "initialize":
		return request(m, s.initialize)
	case !s.initialized:
		return nil, &failure{notInitialized, "send initialize first"}
	}
	switch m.Method {
	case "initialized":
		s.watchFiles()
	case "shutdown":
		if s.due {
			s.publish()
		}
		s.shutDown = true
	case "textDocument/didOpen":
		return notification(m, s.didOpen)
	case "textDocument/didChange":
		return notification(m, s.didChange)
	case "textDocument/didClose":
		return notification(m, s.didClose)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles":
		s.changed("")
	case "workspace/didChangeWorkspaceFolders":
		return notification(m, s.didChangeFolders)
	case "textDocument/completion":
		return request(m, atCursor(s, s.complete))
	case "textDocument/hover":
		return request(m, atCursor(s, s.hover))
	case "textDocument/signatureHelp":
		return request(m, atCursor(s, s.signatureHelp))
	case "textDocument/definition":
		return request(m, atCursor(s, s.definition))
	case "textDocument/references":
		return request(m, s.references)
	case "textDocument/prepareRename":
		return request(m, atCursor(s, s.prepareRename))
	case "textDocument/rename":
		return request(m, s.rename)
	case "textDocument/documentSymbol":
		return request(m, atCursor(s, s.outline))
	case "textDocument/formatting":
		return request(m, s.format)
	case "textDocument/codeAction":
		return request(m, s.codeActions)
	default:
		return nil, &failure{methodNotFound, "pkgc does not answer " + m.Method}
	}
	return json.RawMessage("null"), nil
}

func request[P, R any](m message, answer func(P) (R, error)) (json.RawMessage, error) {
	var params P
	if err := json.Unmarshal(m.Params, &params); err != nil {
		return nil, &failure{invalidParams, err.Error()}
	}
	result, err := answer(params)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func notification[P any](m message, hear func(P)) (json.RawMessage, error) {
	return request(m, func(params P) (*struct{}, error) {
		hear(params)
		return nil, nil
	})
}

func (s *server) send(m message) {
	if s.broken == nil {
		s.broken = writeFrame(s.out, m)
	}
}

type initializeParams struct {
	RootURI          string
	WorkspaceFolders []folder
	Capabilities     struct {
		Workspace struct {
			DidChangeWatchedFiles struct{ DynamicRegistration bool }
		}
	}
}

const capabilities = `{
	"serverInfo": {"name": "pkgc"},
	"capabilities": {
		"positionEncoding": "utf-16",
		"textDocumentSync": {"openClose": true, "change": 2, "save": true},
		"completionProvider": {"triggerCharacters": [".", ":", "\""]},
		"hoverProvider": true,
		"signatureHelpProvider": {"triggerCharacters": ["(", ","]},
		"definitionProvider": true,
		"referencesProvider": true,
		"renameProvider": {"prepareProvider": true},
		"documentSymbolProvider": true,
		"documentFormattingProvider": true,
		"codeActionProvider": {"codeActionKinds": ["quickfix"]},
		"workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}
	}
}`

func (s *server) initialize(p initializeParams) (json.RawMessage, error) {
	s.initialized, s.folders = true, p.WorkspaceFolders
	s.watches = p.Capabilities.Workspace.DidChangeWatchedFiles.DynamicRegistration
	if len(s.folders) == 0 && p.RootURI != "" {
		s.folders = []folder{{p.RootURI}}
	}
	return json.RawMessage(capabilities), nil
}

func (s *server) watchFiles() {
	if s.watches {
		s.send(message{ID: json.RawMessage(`"watch"`), Method: "client/registerCapability", Params: json.RawMessage(`{"registrations": [{
			"id": "sources", "method": "workspace/didChangeWatchedFiles",
			"registerOptions": {"watchers": [{"globPattern": "**/*.{pkg,sql,scan,toml}"}]}
		}]}`)})
	}
}
