// Package scan reads and writes the text file in which `pkgc scan` saves the tables of a
// database, so that packages can be checked and completed without that database.
//
// A database connection names its file in the literal property `scan`, as a path from the
// folder of the file that declares the connection. compiler.Compiler's Scan method reads one.
package scan

import (
	"slices"
	"strings"

	"pkgflow/compiler/types"
)

// Property is the property of a database connection that names its scan.
const Property = "scan"

// Database is what one scan holds. Nothing changes it once it is read.
type Database struct {
	// Dialect is the kind of the connection, such as "postgres".
	Dialect string
	// ExactCase is set if the case of a table's name matters.
	ExactCase bool
	// Search lists the schemas in which a name without one is looked for, in order.
	Search []string
	Tables []Table
}

// Table is a table or a view. Its Schema is empty where the connection has just one.
type Table struct {
	Schema, Name string
	View         bool
	Columns      []Column
	Keys         []Key
}

// Column is a column of a real table.
type Column struct {
	Name string
	// Declared is its type as the database spells it.
	Declared string
	// Type is the nearest of our types, and says whether the column takes null. Its Kind is
	// Invalid if none is near. What it cannot express, such as 32 bits, is for the load to check.
	Type types.Type
	// Defaulted is set if the database fills the column when a row leaves it out, and
	// Computed if a row must leave it out.
	Defaulted, Computed bool
	// Identity is set, beside Defaulted, if the database numbers the rows in this column.
	Identity bool
}

// Key is a primary key, or other columns that are unique together.
type Key struct {
	Primary bool
	Columns []string
}

// Find returns the table that a package means by a name, or nil. Without covered, the scan cannot
// tell whether there is one: the name is of a temporary table, or leads outside what was scanned.
func (d *Database) Find(name string) (table *Table, covered bool) {
	parts, err := SplitName(name, 2)
	if err != nil || strings.HasPrefix(parts[len(parts)-1], "#") {
		return nil, false
	}
	schemas := append([]string{""}, d.Search...)
	if len(parts) == 2 {
		schemas = parts[:1]
	}
	covered = len(parts) == 1
	for _, schema := range schemas {
		for i, t := range d.Tables {
			if !d.same(t.Schema, schema) {
				continue
			}
			if covered = true; d.same(t.Name, parts[len(parts)-1]) {
				return &d.Tables[i], true
			}
		}
	}
	// A database that has schemas is scanned in all of them, but for its own.
	return nil, covered || len(d.Search) > 0 && !systemSchema(schemas[0])
}

func systemSchema(name string) bool {
	name = strings.ToLower(name)
	return name == "sys" || name == "cdc" || name == "information_schema" || strings.HasPrefix(name, "pg_")
}

func (d *Database) same(a, b string) bool { return a == b || !d.ExactCase && strings.EqualFold(a, b) }

// Names returns each table's name in the shortest way that a package can write it.
func (d *Database) Names() []string {
	names := make([]string, len(d.Tables))
	for i, t := range d.Tables {
		if names[i] = t.FullName(); slices.Index(d.Search, t.Schema) == 0 {
			names[i] = quotePart(t.Name)
		}
	}
	return names
}

// FullName returns the table's name with its schema, as a package writes it.
func (t *Table) FullName() string {
	if t.Schema == "" {
		return quotePart(t.Name)
	}
	return quotePart(t.Schema) + "." + quotePart(t.Name)
}

// ColumnNames returns the names of the table's columns, in order.
func (t *Table) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}
