package lineage

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// source is a source file, in which expressions are found as they are written. The IR will not do
// for that: it has each `let` and `func` written out.
type source struct {
	data       string
	statements map[[2]int]statement // by line and column
}

type statement struct {
	name  string
	value diag.Span
}

var errNoSources = errors.New("the package's files are not at hand")

// read returns a file as UTF-8, however it was saved.
func (u *unit) read(file string) ([]byte, error) {
	if u.Read == nil {
		return nil, errNoSources
	}
	data, err := u.Read(file)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return data, err
}

func (r *run) statementAt(pos ir.Pos) statement {
	if r.files[pos.File] == nil {
		data, _ := r.read(pos.File) // without it, no expression is shown
		path := r.absolute(pos.File)
		if known := r.sources[path]; known == nil || known.data != string(data) {
			tree, _ := syntax.Parse(path, data) // it has compiled
			r.sources[path] = &source{string(data), map[[2]int]statement{}}
			r.sources[path].gather(tree.Statements)
		}
		r.files[pos.File] = r.sources[path]
	}
	return r.files[pos.File].statements[[2]int{pos.Line, pos.Column}]
}

func (s *source) gather(body []*syntax.Statement) {
	for _, line := range body {
		if line.Value != nil {
			// The IR places a variable at its name, and anything else at its start.
			for _, at := range []diag.Pos{line.Span.Start, line.Name.Span.Start} {
				s.statements[[2]int{at.Line, at.Column}] = statement{line.Name.Text, line.Value.Span()}
			}
		}
		s.gather(line.Body)
	}
}

// written returns the expression of the line at a place, which compiled to e.
func (r *run) written(pos ir.Pos, e *ir.Expr) string {
	line := r.statementAt(pos)
	if line.value.IsZero() {
		return ""
	}
	shown := line.value.Text()
	for _, key := range r.keysIn(e, false, map[*ir.Expr]bool{}) {
		if !strings.Contains(shown, key) && strings.Contains(shown, `\`) {
			return "" // it is spelt with escapes
		}
		shown = strings.ReplaceAll(shown, key, "***")
	}
	// The name may be what tells that the value is a password.
	head := line.name + " = "
	return masked(head + shown)[len(head):]
}

// masked has a star for each byte of a password.
func masked(text string) string { return starred(text, diag.Passwords(text)) }

func starred(text string, found [][2]int) string {
	if len(found) == 0 {
		return text
	}
	hidden := []byte(text)
	for _, at := range found {
		copy(hidden[at[0]:at[1]], strings.Repeat("*", at[1]-at[0]))
	}
	return string(hidden)
}

// keysIn returns the literals that stand where a secret, or a function's key, is taken.
func (r *run) keysIn(e *ir.Expr, isKey bool, seen map[*ir.Expr]bool) (keys []string) {
	if e == nil || seen[e] || r.lets[e].Name != "" && len(seen) > 0 {
		return nil
	}
	seen[e] = true
	isKey = isKey || isSecret(e.Type) && (e.Op == ir.Literal || e.Op == ir.Convert && !isSecret(e.Args[0].Type))
	if isKey && e.Op == ir.Literal && (e.Type.Kind == types.String || e.Type.Kind == types.Bytes) && e.Value.Str != "" {
		return []string{e.Value.Str}
	}
	f := r.catalog.Function(e.Name, false)
	for i, arg := range e.Args {
		takesKey := e.Op == ir.Call && f != nil && i < len(f.Params) && f.Params[i].Key
		keys = append(keys, r.keysIn(arg, isKey || takesKey, seen)...)
	}
	return keys
}
