package snapshot

import (
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/internal/lint"
	"pkgflow/compiler/internal/password"
	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// literal is a string, bytes or a number, as it is written.
type literal struct {
	file      string
	at        diag.Span
	value     string
	isNumber  bool
	held      bool             // by the IR
	passwords []password.Range // in value
}

// declaration is a statement with literals in its value.
type declaration struct {
	*syntax.Statement
	literals []*literal
}

// written is what the syntax trees say.
type written struct {
	trees        map[string]*syntax.File
	declared     lint.Declared
	declarations []declaration
	byPlace      map[ir.Pos]*literal
	byValue      map[string][]*literal
}

func place(file string, at diag.Span) ir.Pos {
	return ir.Pos{File: file, Line: at.Start.Line, Column: at.Start.Column}
}

func survey(trees map[string]*syntax.File) *written {
	w := &written{
		trees: trees, byPlace: map[ir.Pos]*literal{}, byValue: map[string][]*literal{},
		declared: lint.Declared{Places: map[ir.Pos]bool{}, Locals: map[string]bool{}},
	}
	for name, tree := range trees {
		w.addStatements(name, tree.Statements)
	}
	return w
}

func isSecret(t *syntax.Type) bool { return t != nil && (t.Name.Text == "secret" || isSecret(t.Elem)) }

func (w *written) addStatements(file string, statements []*syntax.Statement) {
	for _, s := range statements {
		for _, p := range s.Params {
			w.declared.Locals[s.Name.Text+"."+p.Name.Text] = isSecret(p.Type)
		}
		if s.Value != nil {
			if isSecret(s.Type) {
				w.declared.Places[place(file, s.Name.Span)], w.declared.Places[place(file, s.Value.Span())] = true, true
			}
			w.declarations = append(w.declarations, declaration{s, w.addLiterals(file, s.Value, nil)})
		}
		w.addStatements(file, s.Body)
	}
}

func (w *written) addLiterals(file string, x syntax.Expr, found []*literal) []*literal {
	var l *literal
	switch x := x.(type) {
	case *syntax.String:
		l = &literal{value: x.Value}
	case *syntax.Bytes:
		l = &literal{value: string(x.Value)}
	case *syntax.Number:
		l = &literal{isNumber: true}
	default:
		for _, operand := range lint.Operands(x) {
			found = w.addLiterals(file, operand, found)
		}
		return found
	}
	l.file, l.at = file, x.Span()
	if w.byPlace[place(file, l.at)] != nil { // a < b < c has b twice
		return found
	}
	w.byPlace[place(file, l.at)], w.byValue[l.value] = l, append(w.byValue[l.value], l)
	return append(found, l)
}

// own returns the literal that is written where the IR has e. A copy that the compiler made
// for another type has none, for it stands where it is used.
func (w *written) own(e *ir.Expr) *literal {
	if l := w.byPlace[e.Pos]; l != nil && l.value == e.Value.Str && l.isNumber == e.Type.Kind.Numeric() {
		return l
	}
	return nil
}

// mask notes the passwords of the files, and returns the masked values of the IR's literals.
func (w *written) mask(files map[string]*file, found map[*ir.Expr][]password.Range, all map[*ir.Expr]int) map[*ir.Expr]string {
	copied := map[string][]password.Range{}
	for e := range all {
		if l := w.own(e); e.Op == ir.Literal && l != nil {
			l.held, l.passwords = true, append(l.passwords, found[e]...)
		} else if found[e] != nil && e.Value.Str != "" {
			copied[e.Value.Str] = append(copied[e.Value.Str], found[e]...)
		}
	}
	for value, passwords := range copied {
		for _, l := range w.byValue[value] {
			l.passwords = append(l.passwords, passwords...)
		}
	}
	for _, d := range w.declarations {
		w.maskDeclaration(d, files)
	}
	for name, tree := range w.trees {
		for _, comment := range tree.Comments {
			// This much of it goes into a description.
			text := strings.TrimSpace(strings.TrimLeft(comment.Text(), "/"))
			files[name].passwords = append(files[name].passwords, moved(inComment(text), comment.Start.Offset+strings.LastIndex(comment.Text(), text))...)
		}
	}
	return w.maskedValues(found, all)
}

func (w *written) maskedValues(found map[*ir.Expr][]password.Range, all map[*ir.Expr]int) map[*ir.Expr]string {
	ofValue := map[string][]password.Range{}
	for _, l := range w.byPlace {
		if l.passwords != nil && !l.isNumber {
			ofValue[l.value] = password.Merged(append(ofValue[l.value], l.passwords...))
		}
	}
	values := map[*ir.Expr]string{}
	for e := range all {
		if e.Op != ir.Literal {
			continue
		}
		passwords := slices.Concat(found[e], ofValue[e.Value.Str])
		if l := w.own(e); l != nil {
			passwords = l.passwords
		}
		if value := hide(e.Value.Str, passwords); value != e.Value.Str {
			values[e] = value
		} else if passwords != nil && e.Type.Kind.Numeric() {
			values[e] = stars
		}
	}
	return values
}

// maskDeclaration goes by the look of those literals that the IR does not hold, as in a func that nothing calls.
func (w *written) maskDeclaration(d declaration, files map[string]*file) {
	if len(d.literals) == 0 {
		return
	}
	f := files[d.literals[0].file]
	if isSecret(d.Type) || d.Keyword != syntax.Column && lint.NamesSecret(d.Name.Text) {
		w.maskUnheld(d.literals[0].file, d.Value)
	}
	var byLook []password.Range
	if slices.ContainsFunc(d.literals, func(l *literal) bool { return !l.held && !l.isNumber }) {
		byLook = password.Merged(moved(diag.Passwords(d.Span.To(d.Value.Span()).Text()), d.Span.Start.Offset))
	}
	for _, l := range d.literals {
		if l.isNumber {
			if l.passwords != nil {
				f.passwords, f.numbers[l.at.Start.Offset] = append(f.passwords, password.Range{l.at.Start.Offset, l.at.End.Offset}), true
			}
			continue
		}
		if !l.held {
			l.passwords = append(l.passwords, password.In(l.value, false)...)
			start, end := l.inside()
			for _, r := range byLook {
				// What starts outside a string is code between two of them.
				if start <= r[0] && r[0] < end {
					f.passwords = append(f.passwords, password.Range{r[0], min(r[1], end)})
				}
			}
		}
		f.passwords = append(f.passwords, l.inSource()...)
	}
}

// maskUnheld masks the literals that make up a value, but not what a function is given.
func (w *written) maskUnheld(file string, x syntax.Expr) {
	parts := lint.Operands(x)
	switch x := x.(type) {
	case *syntax.String:
		if l := w.byPlace[place(file, x.At)]; !l.held {
			l.passwords = append(l.passwords, password.Range{0, len(l.value)})
		}
	case *syntax.Conditional:
		parts = parts[1:]
	case *syntax.Binary, *syntax.List:
	default:
		return
	}
	for _, part := range parts {
		w.maskUnheld(file, part)
	}
}

// inside returns the offsets between the quotes.
func (l *literal) inside() (start, end int) {
	return l.at.Start.Offset + strings.IndexAny(l.at.Text(), "\"'`") + 1, l.at.End.Offset - 1
}

// inSource turns the places of the passwords in the value into those in the file.
func (l *literal) inSource() []password.Range {
	ranges := password.Merged(l.passwords)
	at, end := l.inside()
	text, isBytes, done := l.at.Source.Text[:end], at > l.at.Start.Offset+1, 0
	for i := range ranges {
		for side, wanted := range ranges[i] {
			for done < wanted && at < end {
				_, size := utf8.DecodeRuneInString(l.value[done:])
				done, at = done+size, at+spelling(text[at:], l.at.Text()[0] == '`')
			}
			if ranges[i][side] = at; wanted == len(l.value) || isBytes && side == 1 {
				ranges[i][side] = end
			}
		}
		if isBytes { // its escapes count otherwise
			ranges[i][0], _ = l.inside()
		}
	}
	return ranges
}

// spelling returns how many bytes spell the first character of a string's text.
func spelling(text string, raw bool) int {
	_, size := utf8.DecodeRuneInString(text)
	switch {
	case raw && text[0] == '`':
		size = len("``")
	case raw || text[0] != '\\' || len(text) < 2:
	case strings.HasPrefix(text, `\u{`):
		size = strings.IndexByte(text, '}') + 1
	case text[1] == 'x' || text[1] == 'X' || '0' <= text[1] && text[1] <= '3':
		size = len(`\x41`)
	case text[1] == 'u':
		size = len(`\u0041`)
	case text[1] == 'U':
		size = len(`\U00000041`)
	default:
		size = len(`\n`)
	}
	return max(1, min(size, len(text)))
}
