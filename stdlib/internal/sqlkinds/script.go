package sqlkinds

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
	"pkgflow/stdlib/internal/sqltext"
)

// script is SQL that is cut into parts, with the values of their names.
type script struct {
	file  string // as messages show it; empty for a `query` property
	text  string
	parts []part
}

type part struct {
	sqltext.Part
	bound string // the text with placeholders
	args  []types.Typed
	// out holds the places of the arguments that are output parameters, and takers their variables.
	out    []int
	takers spec.Variables
}

// bindScript looks every name up, so that a wrong one stops the script before any of it runs.
func bindScript(c plugin.Context, db dialect.Database, file, text string, secrets bool) (*script, error) {
	s := &script{file: file, text: text}
	parts, err := sqltext.Split(text, db.Syntax())
	if bad, ok := errors.AsType[*sqltext.Error](err); ok {
		return nil, plugin.Errorf(codeSQL, "%s: %s; %s", s.place(bad.Line), bad.Problem, bad.Remedy)
	}
	for _, p := range parts {
		args := make([]types.Typed, len(p.Names))
		for i, name := range p.Names {
			if args[i], err = c.Lookup(name.Text); err == nil {
				if problem, remedy := unbindable(name.Text, args[i].Type, secrets); problem != "" {
					err = errors.New(problem + "; " + remedy)
				}
			}
			if err != nil {
				return nil, plugin.Errorf(codeSQL, "%s: %w", s.place(1+strings.Count(text[:name.Offset], "\n")), err)
			}
		}
		s.parts = append(s.parts, part{Part: p, bound: p.Bind(db.Placeholder), args: args})
	}
	return s, nil
}

func unbindable(name string, t types.Type, secrets bool) (problem, remedy string) {
	switch {
	case t.Kind >= types.List:
		return fmt.Sprintf(":%s is a %s, and SQL takes single values", name, t), "name one field, or run the statement in a foreach loop"
	case t.Secret && !secrets:
		return fmt.Sprintf(":%s is a secret, which could come back in the result", name), "bind a secret only in an sql task without into or out"
	}
	return "", ""
}

func (s *script) place(line int) string {
	if s.file == "" {
		return fmt.Sprintf("line %d of the query", line)
	}
	return fmt.Sprintf("%s:%d", s.file, line)
}

// blame places the failure of a part.
func (s *script) blame(p *part, err error) error {
	line := p.Line
	if refusal, ok := errors.AsType[*dialect.Error](err); ok && refusal.Line > 0 {
		line += refusal.Line - 1
	}
	return plugin.Errorf(codeSQL, "%s: %w", s.place(line), err)
}

// checkScript reports what the compiler can see to be wrong in a property's SQL. It returns
// the parts, and whether it could find them.
func checkScript(c spec.Checker, connection spec.Connection, property, text string, secrets bool) ([]sqltext.Part, bool) {
	kind := c.KindOf(connection)
	if kind == nil || kind.SQL == nil {
		return nil, false
	}
	loading.NoteCreated(c, connection, text)
	parts, err := sqltext.Split(text, *kind.SQL)
	if bad, ok := errors.AsType[*sqltext.Error](err); ok {
		c.Errorf(property, bad.Remedy, "line %d of the SQL: %s", bad.Line, bad.Problem)
		return nil, false
	}
	for _, p := range parts {
		for _, name := range p.Names {
			if t, ok := c.Resolve(property, name.Offset, name.Text); ok {
				if problem, remedy := unbindable(name.Text, t, secrets); problem != "" {
					c.Errorf(property, remedy, "%s", problem)
				}
			}
		}
	}
	return parts, true
}

const maxScriptSize = 256 << 20

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readScript returns a file's text as UTF-8 with LF line breaks.
func readScript(path spec.Path, shown string) (string, error) {
	if info, err := os.Stat(string(path)); err == nil && info.Size() > maxScriptSize {
		return "", plugin.Errorf(codeSQL, "%s is larger than %d MiB; split it, or load its rows with a dataflow", shown, maxScriptSize>>20)
	}
	data, err := os.ReadFile(string(path))
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return "", plugin.Errorf(codeSQL, "cannot read %s: %w", shown, err)
	}
	return decodeScript(data, shown)
}

// loadScript prefers the copy that the package was built with.
func loadScript(c plugin.Context, path spec.Path) (string, error) {
	if data, ok := c.Bundled(path); ok {
		return decodeScript(data, c.Show(path))
	}
	return readScript(path, c.Show(path))
}

func decodeScript(data []byte, shown string) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", plugin.Errorf(codeSQL, "cannot read %s: %w", shown, err)
	}
	text, number := lineBreaks.Replace(string(data)), 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", plugin.Errorf(codeSQL, "%s:%d: this is neither UTF-8 nor UTF-16 with a byte-order mark; save the file as UTF-8", shown, number)
		}
	}
	return text, nil
}
