// Package index holds what the compiler knows of a file's names, for editors. It is built
// only on request, and covers whatever could be understood of broken text.
package index

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// Index covers a file, its libraries and the packages that it calls.
type Index struct {
	File     *syntax.File
	Mistakes diag.List
	Mentions []Mention
	// ScopeAt returns what a line at a byte offset of the file can name.
	ScopeAt func(offset int) Scope
}

// Symbol is something with a name. At and Statement are zero if no line declares it.
type Symbol struct {
	Sort, Name string // the sort is mostly the keyword
	At         diag.Span
	Statement  *syntax.Statement
	Type       types.Type
	Members    []*Symbol // what may follow a dot
	Group      *Group
}

// Group is the symbols that must keep one name, such as a column all along its dataflow.
type Group struct {
	// Obstacles are the places where another name would change what the package does.
	Obstacles []diag.Note
	// Headed are the column lines whose name is also looked for in a file's header.
	Headed []*syntax.Statement
	// Beside holds the columns that it meets.
	Beside [][]types.Column
}

// Mention is a place where a name is written; for a declaration, At is the symbol's.
type Mention struct {
	At     diag.Span
	Symbol *Symbol
	Type   types.Type // here, where it may be narrowed
	// Written is set for `column name` in a destination, which also names what is written.
	Written bool
}

// Scope is what can be named at a place.
type Scope struct {
	Names      []*Symbol // nearest first
	Inputs     []*Symbol // with their columns as members
	Above      []*Symbol // the columns of the lines above
	Components []*Symbol // with their outputs as members
	Parameters []*Symbol // of the package that is called
	Siblings   []*Symbol // the steps beside this one
	// Properties are those of the kind, and of the step or the component.
	Properties []spec.Property
}
