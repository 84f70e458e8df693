package spec

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Tracer is told where the columns of one task or component come from, and where they go. A kind's
// properties tell it by a method, which sees constants and the defaults of parameters filled:
//
//	func (p *P) Lineage(t spec.Tracer)
//
// What the method leaves unsaid is taken to be plain. An output's column comes from the `column`
// line of its name, or else from its namesake in the first input. Its rows are those of the `from`
// line. The output `errors`, and `set` lines, need no word. Without the method, all that a kind
// gives is unknown, and may come from all that it takes. Properties are named as for a Checker.
type Tracer interface {
	// Given reports whether a property is written.
	Given(property string) bool
	// Constant returns the value of one that the kind borrows, if it is written and known.
	Constant(property string) (types.Value, bool)
	// Inputs returns those of the `from` line, then those that properties name.
	Inputs() []Port
	// Outputs returns all but `errors`.
	Outputs() []Port

	// Column is a column of an input, and Rows is what chose and ordered that input's rows.
	Column(input int, name string) Origins
	Rows(input int) Origins
	// Line is the value of a `column` line or, if there is none of the name, the first input's column.
	Line(name string) Origins
	// Reads is what the expression or the keys of a property read.
	Reads(property string) Origins
	// Field is Reads for one field of the record, or of the records, that a property gives.
	Field(property, field string) Origins
	// Named is a column of the first input or a value in scope, as SQL names it after a colon.
	Named(name string) Origins

	// Compute is a value that is worked out at a site, and Condition a choice of rows that is made there.
	Compute(at Site, from ...Origins) Origins
	Condition(at Site, from ...Origins) Origins
	// Unknown is a value that cannot be traced. It may come from anything in from.
	Unknown(at Site, gap Gap, from ...Origins) Origins

	// Give says where a column of an output comes from.
	Give(output, column string, from ...Origins)
	// Choose adds to what chooses the rows of some outputs or, if none is named, of all.
	Choose(by Origins, outputs ...string)
	// Assign says where a variable's value comes from or, for records, that of one field.
	Assign(variable ir.Ref, field string, from ...Origins)

	// Table is the table that a property names. TableNamed is one that SQL names; once it has been
	// called temporary, it is the package's own.
	Table(connection Connection, property string) Dataset
	TableNamed(connection Connection, name string, temporary bool) Dataset
	// File is the file that a property names or, with a pattern, the files that match in that
	// folder. A part is a sheet or the like.
	File(property, pattern, part string) Dataset
	// Store is all that a connection without tables holds.
	Store(connection Connection) Dataset

	// SQL returns the text of a property, or of the file that it names, with its connection's
	// syntax. Without exact, ComputedWord stands in the text for each piece that is computed.
	SQL(connection Connection, property string) (text string, syntax SQLSyntax, exact bool)
}

// ComputedWord stands for a piece of an address, or of SQL, that is not known before a run.
const ComputedWord = "pkgflow0computed"

// Site is where something is written. With no Property, it is the whole task or component.
type Site struct {
	Property string
	// Text is shown in place of the property's expression. In SQL, it starts at the byte Offset.
	Text   string
	Offset int
}

// Gap says why something cannot be traced, and what it may touch unseen.
type Gap struct {
	Reason        string
	Reads, Writes []Dataset
	// Any is set if it may read any table of that connection and, with Changes, write any.
	Any     Connection
	Changes bool
	// Columns, if there are any, are the only ones that it may touch.
	Columns []string
}

// Dataset is a table, a file or a store, as one task or component uses it. Case does not count
// in the names of its columns.
type Dataset interface {
	// Column reads a column, and Rows is what chose the rows that were written.
	Column(name string) Origins
	Rows() Origins
	// Columns returns all of them in order, or nil unless a scan has the table.
	Columns() []string
	// Locate says that a column is found by its position, such as "3", and not by its name.
	Locate(column, position string)

	// Write fills a column. In a component, the rows of its inputs bear on it too.
	Write(at Site, column string, from ...Origins)
	// WriteInput fills those of a destination's `column` lines or, with none, of its whole input.
	WriteInput(by ...Origins)
	// Copy fills each column from its namesake in another dataset, but for some.
	Copy(at Site, from Dataset, except []string, by ...Origins)
	// Add and Remove say that rows are added or removed, and what chooses them.
	Add(by ...Origins)
	Remove(by ...Origins)
}

// Address tells one database or store from another. It never holds a user or a password. A
// connection's properties give it by a method, in which ComputedWord stands for each unknown piece of text:
//
//	func (p *P) Address() spec.Address
//
// The zero value is an address that is not known.
type Address struct {
	// Server and Database are in one spelling for all that mean the same. File is in place of both.
	Server, Database string
	File             Path
	// Schema is that of a table whose name has none. Without it, a name's first part is a database.
	Schema string
}

func lineageOf[P any]() func(*ir.Instance, Evaluator, Tracer) {
	type teller interface{ Lineage(Tracer) }
	if _, ok := any((*P)(nil)).(teller); !ok {
		return nil
	}
	return func(instance *ir.Instance, constants Evaluator, t Tracer) {
		p, _ := Fill[P](instance, constants) // a bad default of a parameter is for the run to report
		any(p).(teller).Lineage(t)
	}
}

func addressOf[P any]() func(*ir.Instance, Evaluator) Address {
	type teller interface{ Address() Address }
	if _, ok := any((*P)(nil)).(teller); !ok {
		return nil
	}
	return func(instance *ir.Instance, texts Evaluator) Address {
		p, _ := Fill[P](instance, texts) // as above
		return any(p).(teller).Address()
	}
}
