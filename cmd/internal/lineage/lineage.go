// Package lineage says where the columns that packages write come from, and what a column feeds,
// from the compiled packages alone. It runs nothing and opens no file. Each kind tells its own part
// to a spec.Tracer.
//
// Build makes one Graph of any number of packages, which meet in the tables and files that they
// share. Nothing changes a Graph afterwards, so it is safe for concurrent use.
package lineage

import (
	"fmt"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
)

// Package is a compiled package.
type Package struct {
	// Path is the absolute path of its file.
	Path string
	IR   *ir.Package
	// Read returns a source file, named as in an ir.Pos: from the package's folder, with forward
	// slashes. It is asked for SQL files too. Where it is nil or fails, no expression is shown, and
	// the SQL of a file is unknown.
	Read func(file string) ([]byte, error)
}

// Options add to what the packages say. Each may be left out.
type Options struct {
	// Scan returns the tables of a database, or nil. It is given the Database.Key, and the absolute
	// path in the connection's property `scan`, or "".
	Scan func(key, path string) *scan.Database
	// Assume names a column as Graph.Find takes it. If no package names that column, but a copy of
	// all columns or hidden SQL may touch it, it is taken to exist.
	Assume string
}

// Database is a database, or another store that a connection reaches.
type Database struct {
	// Key is the kind and the address, as in "postgres db:5432/sales" or "sqlite /data/dw.db"; or
	// else the kind and the connection's name, as in "postgres connection warehouse". It holds
	// no user, no password and no part of a secret, so masking those does not change it.
	Key string
	// Kind and Connection are those of the first connection that reaches it.
	Kind, Connection string
	// ByName is set if its address is not known before a run, so that every such connection of this
	// kind and name is taken to reach it.
	ByName bool

	id      string
	names   []string // of all its connections, in lower case
	address spec.Address
	scan    *scan.Database
	gaps    []*Node // those that may touch any of its tables
}

// DatasetKind says what a dataset is.
type DatasetKind string

// The kinds of dataset.
const (
	Table DatasetKind = "table"
	File  DatasetKind = "file"
	Store DatasetKind = "store" // such as a cache
)

// Dataset is a table, a file or a store that some package reads or writes.
type Dataset struct {
	// ID is unique in a graph, and the same in the next graph of the same packages.
	ID   string
	Kind DatasetKind
	// Name is a table's, with its schema unless that is the default; or a file's absolute path,
	// which may be a pattern.
	Name string
	// Database is nil for a file.
	Database *Database
	// Computed is set if the name is not known before a run. It then has pieces such as {day}.
	Computed      bool
	Read, Written bool
	// Columns are those that a package names or a scan has. One called * stands for all those that
	// a step copies without naming them.
	Columns []*Node

	rows     *Node
	byKey    map[string]*Node
	scanned  []string
	gaps     []*Node // those that name it
	removals spec.Origins
	copies   []*copying // from it and to it
	// pattern is what a written file must match to be among those that this one stands for.
	pattern string
	// listed is set if a destination writes the file, and so gives all its columns.
	listed bool
	view   bool
}

// Kind says what a node is.
type Kind string

// The kinds of node.
const (
	Column    Kind = "column"    // of a Dataset
	Read      Kind = "read"      // a column as a source gives it
	Write     Kind = "write"     // a column as one destination or statement fills it
	Value     Kind = "value"     // something that is computed
	Condition Kind = "condition" // what filters, joins, groups or sorts rows
	Rows      Kind = "rows"      // only gathers conditions: those of a path, or of a Dataset
	Parameter Kind = "parameter"
	Variable  Kind = "variable" // or a field of one, or a value of the run such as system.lineage
	Unknown   Kind = "unknown"  // what cannot be traced
)

// Node is a column, or something on the way from one column to another.
type Node struct {
	// ID is its number in this graph.
	ID   int
	Kind Kind
	Name string
	// Dataset is set for a Column, a Write, and the Rows of a dataset.
	Dataset *Dataset
	// Place is zero for a Column.
	Place Place
	// Text is the expression as it is written, with passwords masked; for an Unknown, the reason.
	Text string
	// Tables are those that the SQL of an Unknown names.
	Tables []*Dataset
	// Assumed is set for the Column that exists only by Options.Assume.
	Assumed bool
	// In leads from what feeds it, and Out to what it feeds.
	In, Out []Edge

	key     string   // of a Column, in its dataset
	aliases []string // a Column's other names, where it is found by position
	gap     *gap
}

// Edge says that one node bears on another.
type Edge struct {
	From, To *Node
	Role     spec.Role
}

// Place is where a node is written.
type Place struct {
	// Package is the package's name, Step is a path of steps, and Component may be empty.
	Package, Step, Component string
	// File is absolute. It may be a library, or a file of SQL.
	File         string
	Line, Column int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Graph is the lineage of some packages.
type Graph struct {
	nodes    []*Node
	datasets []*Dataset
	byID     map[string]*Dataset
	writes   map[stepKey][]*Node
	untraced []Place
}

type stepKey struct{ path, step string }

// Datasets returns them all, in the order of their IDs. The caller must not change them.
func (g *Graph) Datasets() []*Dataset { return g.datasets }

// Dataset returns the one with an ID, or nil.
func (g *Graph) Dataset(id string) *Dataset { return g.byID[id] }

// Column returns the column of a name, in any case, or nil.
func (d *Dataset) Column(name string) *Node {
	if column := d.byKey[fold(name)]; column != nil {
		return column
	}
	for _, column := range d.Columns {
		for _, alias := range column.aliases {
			if fold(alias) == fold(name) {
				return column
			}
		}
	}
	return nil
}
