package ir

import "pkgflow/compiler/types"

// Op says what an expression does.
type Op string

// Leaves.
const (
	// Literal is Value.
	Literal Op = "literal"
	// Column is the column Name of the component's input number Input, or of the
	// `column` lines above when Input is Above.
	Column Op = "column"
	// Read is the parameter, variable or loop item Ref. A `let` is written out in place.
	Read Op = "read"
	// Outcome is the part Name of the step whose path is Ref.Scope: "succeeded",
	// "failed", "failures", "COMPONENT.rows", "COMPONENT.OUTPUT.rows" or a child's output.
	Outcome Op = "outcome"
	// System is system.Name.
	System Op = "system"
	// Event is event.Name.
	Event Op = "event"
	// Connect is the connection Ref, as the argument of a Call.
	Connect Op = "connection"
	// Local is the value that the nearest Bind or Each around it calls Name.
	Local Op = "local"
)

// Operators. Null passes through all of them but And, Or, Same, IsNull and Coalesce.
//
// The compiler converts operands to one kind first. Decimals may still differ in scale;
// the result has the scale and the precision of the expression's Type.
const (
	// Add adds numbers, or joins two strings, paths or bytes (in any mix of string and
	// path, unconverted) or two lists of the expression's Type.
	Add      Op = "+"
	Subtract Op = "-"
	Multiply Op = "*"
	// Divide takes floats or decimals, and rounds the last decimal away from zero at a tie.
	Divide Op = "/"
	// Modulo has the sign of its first operand.
	Modulo Op = "%"
	// Power takes floats.
	Power        Op = "**"
	Negate       Op = "negate"
	Equal        Op = "=="
	NotEqual     Op = "!="
	Less         Op = "<"
	LessEqual    Op = "<="
	Greater      Op = ">"
	GreaterEqual Op = ">="
	// Same is Equal with null equal to null.
	Same   Op = "same"
	IsNull Op = "is null"
	Not    Op = "not"
	// And and Or are three-valued, and evaluate Args[1] only for rows still undecided.
	And Op = "and"
	Or  Op = "or"
	// In looks for Args[0] in the list Args[1], whose items have the same kind. It is
	// null, as in SQL, when nothing matches and an item is null.
	In         Op = "in"
	Contains   Op = "contains"
	StartsWith Op = "startsWith"
	EndsWith   Op = "endsWith"
	// Matches takes a regular expression in RE2's syntax.
	Matches Op = "matches"
	// Range is the list of the ints from Args[0] to Args[1], both included.
	Range Op = "range"
)

// Forms. Where one of several operands becomes the result, each is already converted to
// the expression's Type, apart from nullability.
const (
	// If gives Args[1] where Args[0] is true, and Args[2] where it is false or null.
	If Op = "if"
	// Coalesce gives Args[0] or, where that is null, Args[1].
	Coalesce Op = "??"
	// Try gives null where Args[0] fails.
	Try Op = "try"
	// Convert gives Args[0] as Type, and fails where the value does not fit, as a null in
	// a type that is not nullable does not. A relative path, also in a list, is resolved
	// against the folder of Pos.File. It is how `required` is written, too.
	Convert Op = "convert"
	// Call is the registry's function Name.
	Call Op = "call"
	// List and Record gather Args.
	List   Op = "list"
	Record Op = "record"
	// Field is the field Name of the record Args[0].
	Field Op = "field"
	// Index is item Args[1] of the list Args[0], from 0 or, if negative, from the end.
	// It fails outside the list.
	Index Op = "index"
	// Slice is Args[0][Args[1]:Args[2]] of a list, or of a string by characters, as in
	// expr: negative bounds count from the end, and bounds past an end stop there.
	Slice Op = "slice"
	// Bind calls Args[0] Name while it evaluates Args[1]. It is how a `func` is applied.
	Bind Op = "bind"
	// Each evaluates Args[1] for every item of the list Args[0], which it calls "#". Name
	// is "map", "filter", "any", "all", "none", "one", "count" or "find".
	Each Op = "each"
)

// Above is the Input of a column that an earlier line of the same component computes.
const Above = -1

// Expr is a typed expression. Subtrees may be shared.
type Expr struct {
	Op    Op          `json:"op"`
	Type  types.Type  `json:"type"`
	Args  []*Expr     `json:"args,omitempty"`
	Name  string      `json:"name,omitempty"`
	Input int         `json:"input,omitempty"`
	Ref   Ref         `json:"ref,omitzero"`
	Value types.Value `json:"value,omitzero"`
	Pos   Pos         `json:"pos,omitzero"`
}

// Walk calls visit for e and everything below it. A nil expression has nothing.
func (e *Expr) Walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// SystemValues are the parts of `system`.
var SystemValues = []types.Column{
	{Name: "package", Type: types.Of(types.String)},
	{Name: "step", Type: types.Of(types.String)},
	{Name: "run_id", Type: types.Of(types.UUID)},
	{Name: "lineage", Type: types.Of(types.Int)},
	{Name: "start_time", Type: types.Of(types.DateTime)},
	{Name: "machine", Type: types.Of(types.String)},
	{Name: "user", Type: types.Of(types.String)},
	{Name: "attempt", Type: types.Of(types.Int)},
}

// EventValues are the parts of `event`. Only a finish handler has "succeeded".
var EventValues = []types.Column{
	{Name: "source", Type: types.Of(types.String)},
	{Name: "message", Type: types.Of(types.String)},
	{Name: "code", Type: types.Of(types.String)},
	{Name: "succeeded", Type: types.Of(types.Bool)},
}
