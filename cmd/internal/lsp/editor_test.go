package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// editor is a client of the protocol, with the files of one folder.
type editor struct {
	*testing.T
	dir   string
	texts map[string]string // as the editor has them
	in    io.Writer
	out   chan message
	shown map[string][]diagnostic
}

type object = map[string]any

// newEditor saves files, given as name and text in turn, and starts a server on their folder.
func newEditor(t *testing.T, files ...string) *editor {
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if err != nil {
		t.Fatal(err)
	}
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	e := &editor{t, filepath.Join(t.TempDir(), "é dir"), map[string]string{}, in, make(chan message, 64), map[string][]diagnostic{}}
	e.must(os.Mkdir(e.dir, 0o700))
	for pair := range slices.Chunk(files, 2) {
		e.texts[pair[0]] = pair[1]
		e.must(os.WriteFile(filepath.Join(e.dir, pair[0]), []byte(pair[1]), 0o600))
	}
	var log bytes.Buffer
	ended := make(chan error, 1)
	go func() {
		ended <- Serve(registry.Catalog(), serverIn, serverOut, &log)
		_ = serverOut.Close()
	}()
	go func() {
		defer close(e.out)
		for reader := bufio.NewReader(out); ; {
			var m message
			if frame, err := readFrame(reader); err != nil || json.Unmarshal(frame, &m) != nil {
				return
			}
			e.out <- m
		}
	}()
	t.Cleanup(func() {
		e.must(e.ask("shutdown", nil, nil))
		e.tell("exit", nil)
		if err := <-ended; err != nil || log.Len() > 0 {
			t.Errorf("the server ended with %v, and logged %.3000s", err, &log)
		}
		_ = in.Close()
	})
	e.must(e.ask("initialize", object{"rootUri": e.uri("")}, nil))
	return e
}

func (e *editor) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *editor) uri(name string) string { return new(server).uriOf(filepath.Join(e.dir, name)) }

func (e *editor) write(id json.RawMessage, method string, params object) {
	data, err := json.Marshal(params)
	e.must(err)
	e.must(writeFrame(e.in, message{ID: id, Method: method, Params: data}))
}

func (e *editor) tell(method string, params object) { e.write(nil, method, params) }

func (e *editor) next() message {
	m := <-e.out
	if m.Method == "textDocument/publishDiagnostics" {
		var p publishParams
		e.must(json.Unmarshal(m.Params, &p))
		e.shown[filepath.Base(pathOf(p.URI))] = p.Diagnostics
	}
	return m
}

func (e *editor) ask(method string, params object, result any) error {
	e.write(json.RawMessage("1"), method, params)
	for {
		switch m := e.next(); {
		case m.Error != nil:
			return m.Error
		case m.Method != "":
		case result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}

// diagnostics waits for a file's next ones.
func (e *editor) diagnostics(name string) []diagnostic {
	for delete(e.shown, name); e.shown[name] == nil; {
		e.next()
	}
	return e.shown[name]
}

// open shows a text that is not saved, and returns the parameters for the place of its ‸.
func (e *editor) open(name, text string) object {
	before, after, _ := strings.Cut(text, "‸")
	e.texts[name] = before + after
	e.tell("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "text": before + after}})
	return e.at(name, before)
}

func (e *editor) at(name, before string) object {
	p := position{strings.Count(before, "\n"), len(utf16.Encode([]rune(before[strings.LastIndex(before, "\n")+1:])))}
	return object{"textDocument": object{"uri": e.uri(name)}, "position": p, "range": textRange{p, p}}
}

// point opens a file with the cursor at the ‸ of a piece of it.
func (e *editor) point(name, piece string) object {
	plain := strings.Replace(piece, "‸", "", 1)
	if !strings.Contains(e.texts[name], plain) {
		e.Fatalf("%s has no %q", name, plain)
	}
	return e.open(name, strings.Replace(e.texts[name], plain, piece, 1))
}

func (e *editor) apply(edit workspaceEdit) {
	for uri, edits := range edit.Changes {
		name := filepath.Base(pathOf(uri))
		lines, units := strings.SplitAfter(e.texts[name], "\n"), utf16.Encode([]rune(e.texts[name]))
		offset := func(p position) int { return len(utf16.Encode([]rune(strings.Join(lines[:p.Line], "")))) + p.Character }
		for _, one := range slices.Backward(edits) {
			units = slices.Replace(units, offset(one.Range.Start), offset(one.Range.End), utf16.Encode([]rune(one.NewText))...)
		}
		e.texts[name] = string(utf16.Decode(units))
	}
}
