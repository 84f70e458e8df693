package syntax

import (
	"strings"

	"pkgflow/lang/diag"
)

// IsName reports whether text can be written as a bare name.
func IsName(text string) bool {
	return text != "" && wordSize(text) == len(text) && isLetter([]rune(text)[0]) && !IsReserved(text)
}

// Around returns the statements whose bodies hold a byte offset, outermost first. A body that is
// not closed holds the blank text after it.
func (f *File) Around(offset int) []*Statement {
	var path []*Statement
	for list := f.Statements; len(list) > 0; {
		s, end := list[0], list[0].BodySpan.End.Offset
		list = list[1:]
		if s.BodySpan.IsZero() || offset <= s.BodySpan.Start.Offset {
			continue
		}
		unclosed := !strings.HasSuffix(s.BodySpan.Text(), "}") || len(s.Body) > 0 && s.Body[len(s.Body)-1].Span.End.Offset == end
		if offset < end || unclosed && strings.TrimSpace(f.Source.Text[end:offset]) == "" {
			path, list = append(path, s), s.Body
		}
	}
	return path
}

// Addition returns the edit that makes a line the first of the statement's body.
func (s *Statement) Addition(line string) (diag.Span, string) {
	source := s.Span.Source
	head := source.Line(s.Span.Start.Line)
	outer := "\n" + head[:len(head)-len(strings.TrimLeft(head, " \t"))]
	inner, body := outer+"  ", s.BodySpan
	switch text := body.Text(); {
	case body.IsZero():
		return source.Span(s.Span.End.Offset, s.Span.End.Offset), " {" + inner + line + outer + "}"
	case body.Start.Line == body.End.Line:
		if rest := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, "{"), "}")); rest != "" {
			line += inner + rest
		}
		return body, "{" + inner + line + outer + "}"
	}
	after := min(body.Start.Offset+1, len(source.Text))
	if strings.TrimSpace(firstLine(source.Text[after:])) != "" {
		line += inner
	}
	return source.Span(after, after), inner + line
}

// offerFix lets an editor mend the mistake just reported, by putting text in its place.
func (r *reporter) offerFix(at diag.Span, text string) {
	if last := len(r.found) - 1; last >= 0 && r.found[last].Span == at {
		r.found[last] = r.found[last].WithFix("Change to "+text, at, text)
	}
}
