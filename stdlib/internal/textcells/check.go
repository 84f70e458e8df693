package textcells

import (
	"cmp"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// Mistakes are values that properties cannot take. The compiler reports those of literals, and
// the run those that are computed.
type Mistakes []Mistake

// Mistake is one of Mistakes.
type Mistake struct {
	Property string
	Cause    error
	Remedy   string
}

// Add notes a cause, unless it is nil.
func (m *Mistakes) Add(property string, cause error, remedy string) {
	if cause != nil {
		*m = append(*m, Mistake{property, cause, remedy})
	}
}

// Report gives them all to the compiler.
func (m Mistakes) Report(c spec.Checker) {
	for _, mistake := range m {
		c.Errorf(mistake.Property, mistake.Remedy, "%v", mistake.Cause)
	}
}

// Err returns the first, or nil.
func (m Mistakes) Err() error {
	if len(m) == 0 {
		return nil
	}
	return plugin.Errorf("property", "%s: %w; %s", cmp.Or(m[0].Property, "the input"), m[0].Cause, m[0].Remedy)
}
