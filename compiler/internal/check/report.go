package check

import (
	"fmt"
	"strings"

	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

type report struct {
	span    diag.Span
	message string
}

// Past this many mistakes, the search for near names is not worth its time.
const maxSuggestions = 200

func (c *checker) report(d diag.Diagnostic) {
	if d.Severity == diag.Error {
		c.faults++
	}
	if d = c.atUse(c.withSuggestion(d)); c.awaitsUse(d) {
		return
	}
	if key := (report{d.Span, d.Message}); !c.reported[key] {
		c.reported[key] = true
		c.mistakes = append(c.mistakes, d)
	}
}

func (c *checker) errorf(code diag.Code, at diag.Span, remedy, format string, args ...any) {
	d := diag.Errorf(code, at, format, args...)
	d.Remedy = remedy
	c.report(d)
}

func (c *checker) duplicate(name syntax.Ident, first diag.Span, what, remedy string) {
	c.report(diag.Errorf(duplicateName, name.Span, "%s %q is given twice", what, name.Text).
		WithRemedy("%s", remedy).WithNote(first, "the first is here"))
}

// suggest names the nearest candidate, or else gives the fallback.
func (c *checker) suggest(name string, candidates func() []string, fallback string) string {
	if len(c.mistakes) < maxSuggestions {
		if near := diag.Nearest(name, candidates()); near != "" {
			c.suggested = suggestion{name, near, fmt.Sprintf("did you mean %q?", near)}
			return c.suggested.remedy
		}
	}
	return fallback
}

// choose names the nearest candidate, or else lists them.
func (c *checker) choose(name string, candidates []string) string {
	const most = 24
	fallback := "there are none here; remove it"
	if len(candidates) > 0 {
		fallback = "use one of: " + strings.Join(candidates[:min(len(candidates), most)], ", ")
	}
	if len(candidates) > most {
		fallback += ", …"
	}
	return c.suggest(name, func() []string { return candidates }, fallback)
}
