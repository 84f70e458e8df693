package spec

import "pkgflow/compiler/types"

// Function declares a function. The compiler itself knows `try`, `required`, `same`, `desc`
// and the list functions that take a predicate, for these decide what is evaluated.
type Function struct {
	Name, Doc string
	// Example is a call and its result, as `upper("a") == "A"`. It must be true.
	Example string
	Params  []Param
	// Result is the type of the result, unless there is an Infer. The compiler makes it
	// nullable if an argument is, unless SeesNulls; and secret if an argument is.
	Result types.Type
	// Infer gives the result's type from the arguments, or an error that names the remedy.
	// It may change an argument's Type, and the compiler then converts the argument.
	Infer func(args []Arg) (types.Type, error)
	// SeesNulls is set if the function is called for null arguments too.
	SeesNulls bool
	// Quotes is set if the result is safe to join into SQL.
	Quotes bool
	// Varies says why two calls with equal arguments may differ.
	Varies Variance
	// Aggregate is set for a function over the rows of a group. It may share its name with
	// an ordinary one, and wins in `column` lines that take aggregates.
	Aggregate bool
	// NullForNoRows makes an aggregate nullable where no keys are given, for only there can a group be empty.
	NullForNoRows bool
}

// Variance says how far a function's result can be relied on.
type Variance uint8

// The variances.
const (
	Pure Variance = iota
	// PerStep reads the world, as now() and files() do. A constant call is made once for a step.
	PerStep
	// Random differs for each row, and for a replay.
	Random
)

// Param is a parameter of a function.
type Param struct {
	Name string
	// Accepts lists the kinds that it takes; none means any value. An argument of another
	// kind is converted to the first of these that it widens to. The literal null is
	// converted to the first.
	Accepts []types.Kind
	// Optional parameters come last, and a Variadic one last of all.
	Optional, Variadic bool
	// Literal is set if the argument shapes the result's type.
	Literal bool
	// Key is set if a secret here does not make the result one.
	Key bool
}

// Arg is an argument as the compiler sees it.
type Arg struct {
	Type types.Type
	// Literal is nil unless the argument is one.
	Literal *types.Value
}

// BadLiteral is the error that Infer returns, beside the type, if the first argument is a
// literal on which the call would fail. It is no mistake inside try().
type BadLiteral struct{ Err error }

func (b BadLiteral) Error() string { return b.Err.Error() }
