// Package transfer is the connection kinds `sftp` and `ftp`, and the tasks that take either.
// Each task logs in for itself, so steps never wait for each other and a retry starts clean.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		sftpConnection, ftpConnection, downloadTask, uploadTask, listTask, deleteTask, renameTask, makeFolderTask, removeFolderTask,
	}
}

// The values of event.code.
const (
	codeConnect = "transfer-connect"
	codeHostKey = "transfer-host-key"
	codeMissing = "transfer-missing"
	codeExists  = "transfer-exists"
	codeName    = "transfer-name"
	codeFailed  = "transfer-failed"
)

const providesTransfer = "file transfer"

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

// checkPaths keeps line breaks, which would end an FTP command, from any server.
func checkPaths(paths ...string) error {
	for _, p := range paths {
		if p == "" {
			return plugin.Errorf(codeName, `a path on the server is empty; write "." for the folder that you log in to`)
		}
		if strings.ContainsFunc(p, unicode.IsControl) {
			return plugin.Errorf(codeName, "the path %q has a line break or another control character; take it out", p)
		}
	}
	return nil
}

// checkName refuses a name that is not that of one file, inside one folder, on every system.
func checkName(name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, `/\`) ||
		!utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return plugin.Errorf(codeName, "%q is not a plain name, in UTF-8 with no slash, backslash or control character; rename the file, or leave it out with a narrower pattern", name)
	}
	return nil
}

func checkPattern(pattern *string) error {
	if pattern != nil && (*pattern == "" || strings.Contains(*pattern, "/") || !doublestar.ValidatePattern(*pattern)) {
		return plugin.Errorf(codeName, `%q is not a pattern for the names in one folder, such as "*.csv"`, *pattern)
	}
	return nil
}

const temporarySuffix = ".pkgtmp"

// picked passes over files that are still being written, as files() does.
func picked(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && strings.HasSuffix(name, temporarySuffix) {
		return false
	}
	// A slash in a name must not hide the file from the pattern: checkName says what is wrong with it.
	return doublestar.MatchUnvalidated(pattern, strings.ReplaceAll(name, "/", "_"))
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

func looksLikePattern(path string) bool { return strings.ContainsAny(path, "*?") }

// checkList reports a variable that cannot take a list of one kind.
func checkList(c spec.Checker, property string, v spec.Variable, elem types.Kind) {
	if t := v.Type; v.Ref.Name != "" && (t.Kind != types.List || t.Elem.Kind != elem || t.Elem.Length != 0) {
		c.Errorf(property, fmt.Sprintf("declare %s as a list<%s>", v.Ref.Name, elem), "%s cannot take the list, being of type %s", v.Ref.Name, t)
	}
}

// checkLiterals reports before the run what would be refused in it.
func checkLiterals(c spec.Checker, pattern *string, paths map[string]string) {
	if err := checkPattern(pattern); err != nil {
		c.Errorf("pattern", "leave the folder out, and close each [ and {", "%v", err)
	}
	for property, path := range paths {
		if err := checkPaths(path); err != nil && c.Known(property) {
			message, remedy, _ := strings.Cut(err.Error(), "; ")
			c.Errorf(property, remedy, "%s", message)
		}
	}
}

func assignList(c plugin.Context, v spec.Variable, items []string) {
	if v.Ref.Name == "" {
		return
	}
	list := types.Value{Items: make([]types.Value, len(items))}
	for i, item := range items {
		list.Items[i].Str = item
	}
	c.Assign(v.Ref, list)
}
