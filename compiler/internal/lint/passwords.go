package lint

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

const passwordRemedy = "take it from a `param NAME: secret` with no default, and change the password if this text has been shared"

// embedded matches a password in a URL, in MySQL's address, in key=value settings and in an
// Authorization header. A zero byte stands for what is not a literal.
var embedded = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)://[^/:@\s]*:[^/@\s\x00]+@|^[^/:@\s]+:[^/\s\x00]+@\w*[(/]|(password|pwd)\s*=\s*['"{]?[^\s;&'"{}$%\x00]|^(bearer|basic) [\w.~+/=-]{16,}$`)
})

func (l *linter) checkPasswords() {
	for _, u := range l.uses {
		u.each(func(p *spec.Property, given *ir.Property) {
			if p.Secret || p.Password {
				l.findPasswords(given.Value, p.Password)
			}
		})
		for _, q := range u.queries {
			for _, at := range q.Passwords {
				d := diag.Warningf(plainPassword, diag.Span{}, "a password is written in this SQL").WithRemedy(passwordRemedy)
				l.passwords = append(l.passwords, l.reportIn(q, at[0], at[1], d))
			}
		}
	}
	for _, v := range l.variables {
		if v.Value != nil && v.Type.Kind == types.String {
			l.findPasswords(v.Value, namesPassword(v.Name))
		}
	}
}

func namesPassword(name string) bool {
	all := words(name)
	return len(all) > 0 && slices.Contains([]string{"password", "pgpassword", "passwd", "passphrase"}, all[len(all)-1])
}

// findPasswords searches a value which, if whole is set, is itself a password.
func (l *linter) findPasswords(value *ir.Expr, whole bool) {
	seen := map[ir.Ref]bool{}
	var search func(e *ir.Expr, whole bool)
	search = func(e *ir.Expr, whole bool) {
		l.origins(e, seen, func(e *ir.Expr) {
			if e.Op != ir.List && e.Op != ir.Record {
				l.findInText(joined(e, nil), whole)
				return
			}
			for i, item := range e.Args {
				search(item, e.Op == ir.Record && namesPassword(e.Type.Fields[i].Name))
			}
		})
	}
	search(value, whole)
}

func (l *linter) findInText(pieces []*ir.Expr, whole bool) {
	var text strings.Builder
	ends := make([]int, len(pieces))
	for i, piece := range pieces {
		if piece.Op == ir.Literal {
			text.WriteString(piece.Value.Str)
		} else {
			text.WriteByte(0)
		}
		ends[i] = text.Len()
	}
	last := 0 // a byte of the password
	if !whole || text.Len() == 0 || strings.Contains(text.String(), "\x00") {
		match := embedded().FindStringIndex(text.String())
		if match == nil {
			return
		}
		last = match[1] - 1
	}
	i := slices.IndexFunc(ends, func(end int) bool { return end > last })
	l.warnf(plainPassword, l.literalAt(pieces[i].Pos), passwordRemedy, "a password is written in the package")
	for _, piece := range pieces {
		if piece.Op == ir.Literal {
			l.passwords = append(l.passwords, l.literalAt(piece.Pos))
		}
	}
}

func (l *linter) literalAt(at ir.Pos) diag.Span {
	if s, ok := written[*syntax.String](l, at); ok {
		return s.At
	}
	return l.valueAt(at)
}

// hidePasswords keeps the lines that diagnostics show from putting a password in a log. Every
// place stays where it is.
func (l *linter) hidePasswords() {
	if len(l.passwords) == 0 {
		return
	}
	texts := map[string][]byte{}
	for _, at := range l.passwords {
		if texts[at.File()] == nil {
			texts[at.File()] = []byte(at.Source.Text)
		}
		text := texts[at.File()]
		for i := at.Start.Offset + 1; i < at.End.Offset-1; i++ {
			if text[i] > ' ' && text[i] <= '~' {
				text[i] = '*'
			}
		}
	}
	sources := map[string]*diag.Source{}
	for name, text := range texts {
		sources[name] = diag.NewSource(name, string(text))
	}
	hide := func(at *diag.Span) {
		if source := sources[at.File()]; source != nil {
			at.Source = source
		}
	}
	for i := range l.found {
		d := &l.found[i]
		hide(&d.Span)
		d.Notes = slices.Clone(d.Notes)
		for j := range d.Notes {
			hide(&d.Notes[j].Span)
		}
	}
}
