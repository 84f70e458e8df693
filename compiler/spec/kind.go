package spec

import (
	"fmt"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// About is what a kind says of itself, apart from its properties.
type About struct {
	Name, Doc string
	// Provides says what a connection is good for; a property's `accepts` asks for it.
	Provides []string
	// SQL is set for a database connection.
	SQL *SQLSyntax
	// Features names the optional properties of other kinds that a connection supports.
	Features []string
	// MinInputs and MaxInputs bound the `from` line of a transform or a destination. Both
	// are 1 if left out; a negative MaxInputs is no limit.
	MinInputs, MaxInputs int
	// Blocking is set if a transform gives nothing until it has read all its input.
	Blocking bool
	// Holds says what a component keeps in memory, for `pkgc explain` and the reference.
	Holds []Holding
	// Effect says what a transform does outside the dataflow, as in "runs a program". A preview
	// refuses to run it, as it does one with a connection that is tagged `writes`.
	Effect string
	// Unfinished is set for a kind that stands for work left to do. Each use draws a warning, and
	// keeps its package from starting unless it is disabled.
	Unfinished bool
	// Dynamic is set if a source takes `dynamic = true`. Registering a plugin.Describer sets it.
	Dynamic bool
	// Borrows names the kinds that a task runs. It takes their properties beside its own, and
	// their checks. They must be registered before it.
	Borrows []Borrowed
}

// Borrowed is a kind whose properties a task takes too, but for some.
type Borrowed struct {
	Class   ir.Class
	Kind    string
	Without []string
}

// Def declares a kind whose properties are the fields of P. Its functions see a P in which
// only literals are filled, and are not called for a body that has mistakes of its own.
type Def[P any] struct {
	About
	// Check reports what is wrong with properties taken together. It is optional.
	Check func(p *P, c Checker)
	// ColumnScope returns the inputs as `column` lines see them, where that differs from
	// what conditions see. It is optional, and is called before those lines are filled.
	ColumnScope func(p *P, inputs []Port) []Port
	// Outputs gives a component's outputs, apart from `errors`.
	Outputs func(p *P, c Checker) []Output
}

// Port is an input of a component. Expressions reach it by its Name.
type Port struct {
	Name    string
	Columns []types.Column
}

// Output is an output of a component. The main one has no name.
type Output struct {
	Name    string
	Columns []types.Column
	// MustRead makes it a compile error that nothing reads this output. For the main
	// output of a source or a transform, that always is one.
	MustRead bool
	// Holds is true of every row here, so the compiler narrows the columns that it tests.
	Holds *ir.Expr
	// Unordered is set by a source whose rows may come in another order each time.
	Unordered bool
	// WithoutInput is set if a row here, and so a bad one, may have nulls for the whole first input.
	WithoutInput bool
	// Search is set by a source that can be searched, in place of being read whole.
	Search *Search
}

// Checker is the compiler's help to a kind. A property is named as it is written; a `column`,
// `case` or `set` line as "column NAME" and so on; and the whole statement as "".
type Checker interface {
	// Errorf and Warnf report a mistake in a property.
	Errorf(property, remedy, format string, args ...any)
	Warnf(property, remedy, format string, args ...any)
	// Given reports whether a property is written, and Known whether P holds its value:
	// it is a literal, or it is absent.
	Given(property string) bool
	Known(property string) bool
	// Dynamic reports whether a source has `dynamic = true`.
	Dynamic() bool
	// Inputs returns those of the `from` line, then those that properties name.
	Inputs() []Port
	// CommitsWhole says that, because of a property, a destination's rows must not be committed
	// before the last of them, as another one's commit_rows on the same connection would do.
	CommitsWhole(property string)
	// KeepsReadersOut says that, because of a property, a destination waits for its table's readers.
	KeepsReadersOut(property string)
	// RecordsLoad says that a destination records what the others have loaded, and so belongs on
	// the connection, which a property names, of one of them.
	RecordsLoad(property string)
	// OnDemand says that, because of a property, an input is searched and not read whole.
	OnDemand(input Input, property string)
	// KindOf returns the kind of a connection.
	KindOf(Connection) *Kind
	// Resolve checks a name such as "total" or "event.source" that stands at a byte offset
	// of a literal property's text, or of the file that ReadFile gave for that property.
	// If no such value is in scope, it reports so with the nearest name.
	Resolve(property string, offset int, name string) (types.Type, bool)
	// ResolveInRow is Resolve where the name may also be a column of the first input.
	ResolveInRow(property string, offset int, name string) (types.Type, bool)
	// ReadFile returns the text of the source file that a literal path names. If it cannot
	// be read, it reports so.
	ReadFile(property string) (string, bool)
}

// Kind is a Def with P taken out.
type Kind struct {
	About
	Class      ir.Class
	Properties []Property
	// ColumnScope calls the Def's, if it has one.
	ColumnScope func(instance *ir.Instance, literals Evaluator, inputs []Port) []Port
	// Shape fills P, and returns Fill's error or else calls the Def's Check and Outputs.
	Shape func(instance *ir.Instance, literals Evaluator, c Checker) ([]Output, error)
	// Traits calls the method of P, if it has one.
	Traits func(instance *ir.Instance, literals Evaluator) Traits
	// Lineage and Address call the methods of P. Each is nil if P lacks it.
	Lineage func(instance *ir.Instance, constants Evaluator, t Tracer)
	Address func(instance *ir.Instance, texts Evaluator) Address
}

// NewKind describes a Def.
func NewKind[P any](class ir.Class, def Def[P]) (*Kind, error) {
	properties, err := PropertiesOf[P]()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", class, def.Name, err)
	}
	kind := &Kind{About: def.About, Class: class, Properties: properties, Traits: traitsOf[P], Lineage: lineageOf[P](), Address: addressOf[P]()}
	if class == ir.ClassTransform || class == ir.ClassDestination {
		kind.MinInputs = max(kind.MinInputs, 1)
		if kind.MaxInputs == 0 {
			kind.MaxInputs = kind.MinInputs
		}
	}
	kind.ColumnScope = func(instance *ir.Instance, literals Evaluator, inputs []Port) []Port {
		if def.ColumnScope == nil {
			return inputs
		}
		p, _ := Fill[P](instance, literals) // Shape reports bad properties
		return def.ColumnScope(p, inputs)
	}
	kind.Shape = func(instance *ir.Instance, literals Evaluator, c Checker) ([]Output, error) {
		p, err := Fill[P](instance, literals)
		if err != nil {
			return nil, err
		}
		if def.Check != nil {
			def.Check(p, c)
		}
		if def.Outputs == nil {
			return nil, nil
		}
		return def.Outputs(p, c), nil
	}
	return kind, nil
}
