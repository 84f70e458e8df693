// Package spec declares kinds and functions to the compiler.
//
// A kind's properties are the exported fields of one struct, in snake case; an embedded
// struct adds its own. A field is a string, bool, int64, float64, time.Duration, Size or
// Path; a slice of those; a map[string]string; a pointer to one, which is nil if the
// property is absent or null; or one of the other types of this file. Tags say the rest:
//
//	doc:"…"         its description
//	name:"…"        its name, where snake case would not give it
//	default:"…"     its default; without one, only pointers, slices, maps and fields
//	                tagged optional may be left out
//	choices:"a,b"   the values that it may take
//	min:"1"         its least value
//	accepts:"…"     what a Connection must provide, such as "database"
//	on:"a,b"        the only forms of step that take it (Options alone)
//	is:"a,b"        any of the flags below
//
// The flags are: optional; required; literal (it shapes columns, so the compiler must see
// its value); secret (it may hold one); writes (a Connection that is written to); ordered
// (Keys that take desc()); chained (Computed lines see those above); aggregates (Computed
// lines may call aggregate functions); written (Keys name what a destination writes, which
// its Check sees to); rows (an Expr that lists rows, which the compiler fits to the Declared columns).
//
// Four more are for the lints, as Traits is: sql (SQL, or the Path of some, for the kind's
// Connection); table (it names a table that is written); target (the Path of a file that is
// written); password (any literal here is a credential).
package spec

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Path is an absolute path.
type Path string

// Size is a number of bytes, written as "256MB".
type Size int64

// Connection names a connection. Its Name is empty if the property is absent or null.
type Connection struct {
	ir.Ref
	// Null is set if the property was given as null, which only `transaction` allows.
	Null bool
}

// Variable names a variable that the step assigns. Its Ref.Name is empty if it is absent.
type Variable ir.Target

// Variables is `[a, b]`, or a single name.
type Variables []ir.Target

// Expr is a value of any type, which the implementation evaluates when it wants to.
type Expr struct{ *ir.Expr }

// RowExpr is computed for each row, from the columns of all the inputs.
type RowExpr struct{ *ir.Expr }

// Condition is a RowExpr of type bool.
type Condition struct{ *ir.Expr }

// Input names another component's output, and is its number among the inputs.
type Input int

// Keys is a list of the first input's columns, or a single one.
type Keys []ir.Key

// Computed takes the lines `column name`, `column name = …` and `column name: type = …`.
type Computed []ir.Line

// Cases takes the lines `case name = condition`.
type Cases []ir.Line

// Branches takes the lines `case name = condition { … }`. The fields of C are the properties of
// a case, which a Checker names as "case NAME PROPERTY".
type Branches[C any] []Branch[C]

// Branch is one case, with its properties.
type Branch[C any] struct {
	Name      string
	Condition *ir.Expr
	Options   C
}

// Assignments takes the lines `set variable = …`.
type Assignments []ir.Line

// Arguments takes the lines `set parameter = …` of a call to the package that the kind's
// property `path` names. If that is a literal, the compiler checks them against the
// child's parameters, and the step offers the child's outputs.
type Arguments []ir.Line

// Declared takes the lines `column name: type { … }`, or `schema = Name`. The fields of C
// are the properties of a column.
type Declared[C any] []DeclaredColumn[C]

// DeclaredColumn is one column of a source.
type DeclaredColumn[C any] struct {
	Name    string
	Type    types.Type
	Options C
}

// Columns returns the names and types.
func (d Declared[C]) Columns() []types.Column {
	columns := make([]types.Column, len(d))
	for i, c := range d {
		columns[i] = types.Column{Name: c.Name, Type: c.Type}
	}
	return columns
}

// Columns returns the names and types.
func (c Computed) Columns() []types.Column { return c.AddTo(nil) }

// AddTo returns input with these columns added, each in the place of its namesake if it
// has one.
func (c Computed) AddTo(input []types.Column) []types.Column {
	columns := append([]types.Column{}, input...)
	for _, line := range c {
		if i := types.Index(columns, line.Name); i >= 0 {
			columns[i].Type = line.Type
		} else {
			columns = append(columns, types.Column{Name: line.Name, Type: line.Type})
		}
	}
	return columns
}
