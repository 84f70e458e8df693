package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

// server is a connection of either kind.
type server interface {
	Open(context.Context) *link.Link
	scheme() string
	address() (string, error)
	login(conversation *link.Link, address string) (protocol, error)
}

// protocol is all that differs between SFTP and FTP, once logged in.
type protocol interface {
	// stat follows links. That nothing is there is no error.
	stat(path string) (entry, error)
	list(folder string) ([]entry, error)
	get(path string, w io.Writer) (int64, error)
	put(path string, r io.Reader) error
	// rename replaces a file at to if the server will.
	rename(from, to string) error
	remove(path string) error
	makeFolder(path string) error
	removeFolder(path string) error
	quit()
}

// sort is what is at a path.
type sort uint8

const (
	missing sort = iota
	file
	folder
	// other is a device or a pipe.
	other
)

const unknownSize = -1

type entry struct {
	name string
	sort sort
	size int64
}

// session is a task's time on a server.
type session struct {
	protocol
	link *link.Link
}

type remote struct {
	Connection spec.Connection `accepts:"file transfer" doc:"An sftp or ftp connection."`
}

// visit refuses bad paths, logs in, and does a task's work.
func (r remote) visit(c plugin.Context, paths []string, work func(session) error) error {
	if err := checkPaths(paths...); err != nil {
		return err
	}
	connection, err := c.Connection(r.Connection)
	if err != nil {
		return err
	}
	s, ok := connection.(server)
	if !ok {
		return fmt.Errorf("the connection %s is not of the kind sftp or ftp", r.Connection.Name)
	}
	return converse(c, s, work)
}

// touch tells the catalog of a file on the server, once visit has reached that.
func (r remote) touch(c plugin.Context, path string, written bool) {
	connection, _ := c.Connection(r.Connection)
	s := connection.(server)
	address, _ := s.address()
	c.Touch(r.Connection, event.Dataset{Kind: event.Remote, Name: s.scheme() + "://" + address + "/" + strings.TrimPrefix(path, "/"), Written: written})
}

func converse(ctx context.Context, s server, work func(session) error) error {
	address, err := s.address()
	if err != nil {
		return &plugin.Error{Code: codeConnect, Err: err}
	}
	conversation := s.Open(ctx)
	defer conversation.Close()
	code := codeConnect
	p, err := s.login(conversation, address)
	if err == nil {
		code = codeFailed
		if err = work(session{p, conversation}); err == nil {
			p.quit()
			return nil
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		code = coded.Code
	}
	return plugin.Errorf(code, "server %s: %w", address, conversation.Explain(err))
}

func validateLogin(v plugin.Validation, s server) error {
	return converse(v, s, func(session) error { return nil })
}

// matching returns the paths of a folder's entries of one sort, by name.
func (s session) matching(in, pattern string, want sort) ([]string, error) {
	if err := checkPattern(&pattern); err != nil {
		return nil, err
	}
	if _, err := s.need(in, folder); err != nil {
		return nil, err
	}
	entries, err := s.list(in)
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", in, err)
	}
	var paths []string
	for _, e := range entries {
		if e.sort != want || !picked(pattern, e.name) {
			continue
		}
		if err := checkName(e.name); err != nil {
			return nil, fmt.Errorf("in %s: %w", in, err)
		}
		paths = append(paths, path.Join(in, e.name))
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

var sortNames = map[sort]string{file: "file", folder: "folder", other: "device"}

func (s session) look(path string) (entry, error) {
	e, err := s.stat(path)
	if err != nil {
		return e, fmt.Errorf("cannot look for %s: %w", path, err)
	}
	return e, nil
}

func (s session) need(path string, want sort) (entry, error) {
	e, err := s.look(path)
	switch {
	case err != nil || e.sort == want:
		return e, err
	case e.sort == missing && looksLikePattern(path):
		return e, plugin.Errorf(codeMissing, "there is no %s %s; to pick several files, name their folder and add a pattern", sortNames[want], path)
	case e.sort == missing:
		return e, plugin.Errorf(codeMissing, "there is no %s %s that this user may see", sortNames[want], path)
	}
	return e, plugin.Errorf(codeMissing, "%s is a %s, not a %s; %s", path, sortNames[e.sort], sortNames[want], sortRemedies[want])
}

var sortRemedies = map[sort]string{file: "to pick the files of a folder, add a pattern", folder: "give the folder to look in"}
