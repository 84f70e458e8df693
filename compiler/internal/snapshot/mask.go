package snapshot

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/bundle"
	"pkgflow/compiler/internal/check"
	"pkgflow/compiler/internal/password"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

const stars = "***"

// shift says how far masking has moved what stands in a line from a column on.
type shift struct{ line, column, by int }

func hide(text string, passwords []password.Range) string {
	var hidden strings.Builder
	done := 0
	for _, r := range password.Merged(passwords) {
		hidden.WriteString(text[done:r[0]] + stars)
		done = r[1]
	}
	return hidden.String() + text[done:]
}

// mask is hide, but keeps every line break, and notes the shifts.
func (f *file) mask() string {
	var hidden strings.Builder
	at, done := shift{1, 1, 0}, 0
	pass := func(text string) {
		if last := strings.LastIndexByte(text, '\n'); last >= 0 {
			at, text = shift{at.line + strings.Count(text, "\n"), 1, 0}, text[last+1:]
		}
		at.column += utf8.RuneCountInString(text)
	}
	f.shifts = nil
	for _, r := range password.Merged(f.passwords) {
		secret, with := f.text[r[0]:r[1]], stars
		if f.numbers[r[0]] {
			with = `"` + stars + `"`
		}
		breaks := strings.Repeat("\n", strings.Count(secret, "\n"))
		hidden.WriteString(f.text[done:r[0]] + with + breaks)
		pass(f.text[done:r[1]])
		if done = r[1]; breaks == "" {
			at.by += len(with) - utf8.RuneCountInString(secret)
		} else {
			at.by = 1 - at.column
		}
		f.shifts = append(f.shifts, at)
	}
	return hidden.String() + f.text[done:]
}

// inSQL searches an SQL file, with its comments.
func inSQL(text string) []password.Range {
	found, start := password.In(text, true), 0
	for line := range strings.Lines(text) {
		if code, comment, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "-- "); ok {
			found = append(found, moved(inComment(comment), start+len(code)+len("-- "))...)
		}
		start += len(line)
	}
	return found
}

// masker copies the IR as the masked text would give it. A column or a digest that stayed
// would tell of the password.
type masker struct {
	*taker
	stored *bundle.Bundle
	values map[*ir.Expr]string
	copies map[*ir.Expr]*ir.Expr
	masked bool
}

func (m *masker) expression(e *ir.Expr) *ir.Expr {
	if made := m.copies[e]; made != nil {
		return made
	}
	made := *e
	m.move(&made.Pos)
	made.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		made.Args[i] = m.expression(arg)
	}
	if value, ok := m.values[e]; ok {
		made.Value, m.masked = types.Value{Str: value}, true
		if e.Type.Kind.Numeric() {
			made.Type = types.Of(types.String)
		}
	}
	m.copies[e] = &made
	return &made
}

func (m *masker) move(at *ir.Pos) {
	f := m.files[at.File]
	if f == nil {
		return
	}
	after, _ := slices.BinarySearchFunc(f.shifts, *at, func(s shift, at ir.Pos) int {
		return cmp.Or(cmp.Compare(s.line, at.Line), cmp.Compare(s.column, at.Column), -1)
	})
	if after > 0 && f.shifts[after-1].line == at.Line {
		at.Column += f.shifts[after-1].by
	}
}

func (m *masker) mend(v reflect.Value) {
	switch part := v.Addr().Interface().(type) {
	case *ir.Pos:
		m.move(part)
	case *ir.Property:
		if path, name, ok := m.sqlFile(part); ok && string(m.stored.Files[name]) != m.sql[path].text {
			part.Digest, m.masked = check.Digest(m.stored.Files[name]), true
		}
	default:
		if field := v.FieldByName("Description"); field.IsValid() {
			lines := strings.Split(field.String(), "\n")
			for i, line := range lines {
				lines[i] = hide(line, inComment(line))
				m.masked = m.masked || lines[i] != line
			}
			field.SetString(strings.Join(lines, "\n"))
		}
	}
}
