package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says whether a diagnostic stops compilation.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Code identifies a kind of mistake. Each stage declares its own in a Catalog.
type Code struct {
	Name        string // a stable kebab-case word, such as "unknown-name"
	Explanation string // one line, for the reference page
}

func (c Code) String() string { return c.Name }

// Catalog collects the codes of one stage, so that they can be listed:
//
//	var codes diag.Catalog
//	var unknownName = codes.Declare("unknown-name", "A name is used but not declared.")
type Catalog struct{ codes []Code }

// Declare adds a code to the catalog and returns it.
func (c *Catalog) Declare(name, explanation string) Code {
	code := Code{name, explanation}
	c.codes = append(c.codes, code)
	return code
}

// All returns the declared codes, sorted by name.
func (c *Catalog) All() []Code {
	return slices.SortedFunc(slices.Values(c.codes), func(a, b Code) int { return cmp.Compare(a.Name, b.Name) })
}

// Diagnostic is one mistake.
type Diagnostic struct {
	Severity Severity
	Code     Code
	Message  string
	Remedy   string
	Span     Span
	Notes    []Note
	Fixes    []Fix
}

// Fix is one way to mend a mistake that an editor can apply: Text in the place of Span.
type Fix struct {
	Title string
	Span  Span
	Text  string
}

// WithFix returns d with one more fix.
func (d Diagnostic) WithFix(title string, span Span, text string) Diagnostic {
	d.Fixes = append(slices.Clip(d.Fixes), Fix{title, span, text})
	return d
}

// Note points at a second place that explains a diagnostic.
type Note struct {
	Message string
	Span    Span
}

// Errorf returns an error diagnostic.
func Errorf(code Code, span Span, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Error, Code: code, Span: span, Message: withoutPasswords(fmt.Sprintf(format, args...), span)}
}

// Warningf returns a warning diagnostic.
func Warningf(code Code, span Span, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Warning, Code: code, Span: span, Message: withoutPasswords(fmt.Sprintf(format, args...), span)}
}

// WithRemedy returns d with a remedy.
func (d Diagnostic) WithRemedy(format string, args ...any) Diagnostic {
	d.Remedy = withoutPasswords(fmt.Sprintf(format, args...), d.Span)
	return d
}

// WithNote returns d with one more note.
func (d Diagnostic) WithNote(span Span, format string, args ...any) Diagnostic {
	d.Notes = append(slices.Clip(d.Notes), Note{withoutPasswords(fmt.Sprintf(format, args...), span), span})
	return d
}

// List is the diagnostics of one or more files.
type List []Diagnostic

// HasErrors reports whether the list holds more than warnings.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Sort orders the list by file, place, code and message.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Span.File(), b.Span.File()),
			cmp.Compare(a.Span.Start.Offset, b.Span.Start.Offset),
			cmp.Compare(a.Code.Name, b.Code.Name),
			cmp.Compare(a.Message, b.Message),
		)
	})
}
