package check

import (
	"strconv"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// suggestion is the last nearest name that was found, until the diagnostic that gives it is reported.
type suggestion struct{ typed, near, remedy string }

// withSuggestion adds the fix that replaces a misspelt name, which ends the span or is all of it in quotes.
func (c *checker) withSuggestion(d diag.Diagnostic) diag.Diagnostic {
	s, at := c.suggested, d.Span
	if s.typed == "" || d.Remedy != s.remedy {
		return d
	}
	switch text := at.Text(); {
	case text == strconv.Quote(s.typed):
		return d.WithFix("Change to "+s.near, at, strconv.Quote(s.near))
	case strings.HasSuffix(text, s.typed) && syntax.IsName(s.near):
		return d.WithFix("Change to "+s.near, at.Source.Span(at.End.Offset-len(s.typed), at.End.Offset), s.near)
	}
	return d
}

// reportMissing reports a required property, with the fix that starts its line.
func (b *body) reportMissing(p spec.Property) {
	d := diag.Errorf(missingProperty, b.stmt.Name.Span, "%s needs the property %q", b.title(), p.Name).WithRemedy("add `%s = …`. %s", p.Name, p.Doc)
	line := p.Name + " = "
	if connections := b.env.scope.visible(is(connectionSort)); p.Form == spec.FormConnection && len(connections) == 1 {
		line += connections[0]
	} else if p.Type.Kind == types.String || p.Type.Kind == types.Path {
		line += `""`
	}
	at, text := b.stmt.Addition(line)
	b.c.report(d.WithFix("Add "+p.Name, at, text))
}
