package spec

import "pkgflow/compiler/ir"

// Traits is what one use of a kind tells the lints. The zero value draws none of them.
// A kind's properties give it by a method, which sees only literals filled:
//
//	func (p *P) Traits(known func(property string) bool) spec.Traits
type Traits struct {
	// ReadsNamed is set if a component reads only the columns that its expressions and keys
	// name. Any other passes on under its own name, or is left behind.
	ReadsNamed bool
	// PassesAll is set with ReadsNamed if the columns of every input pass on, and not only the first's.
	PassesAll bool
	// FindsColumns is set if a source finds its columns by name, so that any can be left out.
	FindsColumns bool
	// Clause is the SQL, such as "order by", that would do a transform's work.
	Clause string
	// TakesClauses is set if a source could be a query with such a clause.
	TakesClauses bool
	// WholeRows is set if it wants every column that its query gives.
	WholeRows bool
	// PerRow is set if a component runs one SQL text for each row, and takes nothing back.
	PerRow bool
	// Fails is set for a task that never succeeds.
	Fails bool
	// FullyLogged lists the properties that keep a load from being logged minimally.
	FullyLogged []Drawback

	// Outline reads SQL as a connection's database does.
	Outline func(sql string) SQLOutline
	// LogsMinimally is set for a database that can log a load minimally.
	LogsMinimally bool
	// NoDecimals is set for one that computes decimals as floats, or orders them as text.
	NoDecimals bool
}

// Drawback is what a property costs.
type Drawback struct{ Property, Problem, Remedy string }

// SQLOutline is what the lints need to know of an SQL text.
type SQLOutline struct {
	// Select is set if the text is a query, and not the call of a procedure.
	Select bool
	// Stars has the offset of each * that stands for all the columns of a table.
	Stars []int
	// Passwords has the start and the end of each quoted password.
	Passwords [][2]int
	Changes   []TableChange
	// SetMode is the mode of a table destination that does what the text does for one row, or "".
	SetMode string
}

// TableChange is a statement that changes the rows of a table that other sessions see.
type TableChange struct {
	Table string
	// Whole is set if it empties or drops the table.
	Whole bool
}

func traitsOf[P any](instance *ir.Instance, literals Evaluator) Traits {
	type teller interface {
		Traits(known func(property string) bool) Traits
	}
	if _, ok := any((*P)(nil)).(teller); !ok {
		return Traits{}
	}
	p, _ := Fill[P](instance, literals) // Shape reports bad properties
	return any(p).(teller).Traits(func(property string) bool {
		given := ir.Find(instance.Properties, property)
		if given == nil || given.Value == nil {
			return true
		}
		_, err := literals(given.Value)
		return err == nil
	})
}
