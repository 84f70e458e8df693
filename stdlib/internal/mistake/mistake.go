// Package mistake lists the values that properties cannot take. A kind finds them with one function:
// the compiler reports those of literals, and the run those that are computed.
package mistake

import (
	"cmp"
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// Mistake is what is wrong with one property or, if Property is empty, with the whole block.
type Mistake struct{ Property, Problem, Remedy string }

// List is mistakes in the order in which they were found.
type List []Mistake

// Add notes a cause, unless it is nil.
func (l *List) Add(property string, cause error, remedy string) {
	if cause != nil {
		*l = append(*l, Mistake{property, cause.Error(), remedy})
	}
}

// Addf takes what spec.Checker's Errorf does.
func (l *List) Addf(property, remedy, format string, args ...any) {
	*l = append(*l, Mistake{property, fmt.Sprintf(format, args...), remedy})
}

// Report gives them all to the compiler.
func (l List) Report(c spec.Checker) {
	for _, m := range l {
		c.Errorf(m.Property, m.Remedy, "%s", m.Problem)
	}
}

// Code is event.code for a computed property that has a mistake.
const Code = "property"

// Err returns the first after the name of its property, or nil.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return plugin.Errorf(Code, "%s: %s; %s", cmp.Or(l[0].Property, "the input"), l[0].Problem, l[0].Remedy)
}

// BareErr is Err for problems that tell their properties themselves.
func (l List) BareErr(code string) error {
	if len(l) == 0 {
		return nil
	}
	return plugin.Errorf(code, "%s; %s", l[0].Problem, l[0].Remedy)
}
