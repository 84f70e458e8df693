package ir

import "pkgflow/compiler/types"

// Instance is one use of a kind from the registry, with what its body says.
type Instance struct {
	Name        string     `json:"name"`
	Kind        string     `json:"kind"`
	Description string     `json:"description,omitempty"`
	Pos         Pos        `json:"pos,omitzero"`
	Properties  []Property `json:"properties,omitempty"`
	// Columns holds the `column` lines, or the columns of the schema that it names.
	Columns []Line `json:"columns,omitempty"`
	Cases   []Line `json:"cases,omitempty"`
	Sets    []Line `json:"sets,omitempty"`
}

// Property is a `name = …` line. The property's form decides which other field is set.
type Property struct {
	Name string `json:"name"`
	Pos  Pos    `json:"pos,omitzero"`
	// Value is already converted to the property's type. For a connection, it is a
	// Connect or a null Literal.
	Value *Expr `json:"value,omitempty"`
	// Targets are variables to assign.
	Targets []Target `json:"targets,omitempty"`
	// Keys are columns, named bare or inside desc().
	Keys []Key `json:"keys,omitempty"`
	// Input is the number of the component's input that the property names.
	Input int `json:"input,omitempty"`
	// Digest is of the file that the property names, if the compiler read it.
	Digest string `json:"digest,omitempty"`
}

// Target is a variable that a step assigns.
type Target struct {
	Ref  Ref        `json:"ref"`
	Type types.Type `json:"type"`
}

// Key is a column in a list such as `by` or `key`.
type Key struct {
	Name       string `json:"name"`
	Descending bool   `json:"descending,omitempty"`
}

// Line is a `column`, `case` or `set` line.
type Line struct {
	Name string     `json:"name"`
	Type types.Type `json:"type"`
	// Value is nil for a declared column. For `column name` it reads the input's column,
	// and with a written type it is converted to that.
	Value *Expr `json:"value,omitempty"`
	// Ref is the variable of a `set` line that assigns one.
	Ref Ref `json:"ref,omitzero"`
	// Properties are those of a declared column, or of a case.
	Properties  []Property `json:"properties,omitempty"`
	Description string     `json:"description,omitempty"`
	Pos         Pos        `json:"pos,omitzero"`
}

// Class says what a kind makes.
type Class string

// The classes of kind, by their keywords.
const (
	ClassConnection  Class = "connection"
	ClassTask        Class = "task"
	ClassSource      Class = "source"
	ClassTransform   Class = "transform"
	ClassDestination Class = "destination"
	ClassLog         Class = "log"
)

// Component is a source, a transform or a destination.
type Component struct {
	Instance
	Class Class `json:"class"`
	// Inputs are those of the `from` line, then those that properties name.
	Inputs []Input `json:"inputs,omitempty"`
	// Outputs are those that the kind gave, in order, then Errors.
	Outputs []Port `json:"outputs,omitempty"`
	// MaxErrorRows is the property max_error_rows, which every component takes.
	MaxErrorRows *Expr `json:"max_error_rows,omitempty"`
	// SharedLimits are the max_error_rows of the uses of subflows whose `.errors` take its bad rows.
	SharedLimits []SharedLimit `json:"shared_limits,omitempty"`
	// Outside is set by `transaction = null` on a destination.
	Outside bool `json:"outside,omitempty"`
	// Dynamic is set by `dynamic = true` on a source, whose main output then ends in Undeclared.
	Dynamic bool `json:"dynamic,omitempty"`
}

// SharedLimit bounds the bad rows of all the components that name one use of a subflow, together.
type SharedLimit struct {
	Use          string `json:"use"`
	MaxErrorRows *Expr  `json:"max_error_rows"`
}

// Input is the output of another component.
type Input struct {
	Component string `json:"component"`
	Output    string `json:"output,omitempty"`
	// Reference is set for an input that a property names. It is read whole before the
	// other inputs, and before any destination writes.
	Reference bool `json:"reference,omitempty"`
	// OnDemand is set for a reference that is not read whole, but searched for the rows needed.
	OnDemand bool `json:"on_demand,omitempty"`
}

// Port is an output with its columns. The main one has no name.
type Port struct {
	Name    string         `json:"name,omitempty"`
	Columns []types.Column `json:"columns"`
}

// Errors names the output that takes a component's bad rows. Its columns are those of the
// first input, if there is one, less any that ErrorColumns replaces; then ErrorColumns.
const Errors = "errors"

// ErrorColumns describe a bad row.
var ErrorColumns = []types.Column{
	{Name: "error_source", Type: types.Of(types.String)},
	{Name: "error_row", Type: types.Of(types.Int)},
	{Name: "error_column", Type: types.Of(types.String).OrNull()},
	{Name: "error_code", Type: types.Of(types.String)},
	{Name: "error_message", Type: types.Of(types.String)},
	{Name: "error_data", Type: types.Of(types.String)},
}

// Find returns the named property, or nil.
func Find(properties []Property, name string) *Property {
	for i := range properties {
		if properties[i].Name == name {
			return &properties[i]
		}
	}
	return nil
}
