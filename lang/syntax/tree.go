// Package syntax turns package text into a tree. Its entry point is
//
//	func Parse(name string, data []byte) (*File, diag.List)
//
// which always returns a tree, and every syntax mistake of the file. The text
// is cut into tokens, and the tokens into statements; participle parses each
// statement's head and expr its expression, so that a mistake costs only the
// statement that holds it. Which statement may stand where is left to the compiler.
package syntax

import "pkgflow/lang/diag"

// File is a parsed package or library.
type File struct {
	Source     *diag.Source // UTF-8 with LF line breaks, however the file was saved
	Statements []*Statement
	Comments   []diag.Span // in order, each from its // to the end of its line
}

// Keyword says what a statement is. Each constant's comment shows the fields
// of Statement that it fills.
type Keyword string

// The keywords. What is in square brackets may be left out.
const (
	Property    Keyword = "property"    // Name = Value (no keyword is written)
	Package     Keyword = "package"     // package Name
	Import      Keyword = "import"      // import Value (a *String)
	Param       Keyword = "param"       // param Name: Type [= Value] [Body]
	Var         Keyword = "var"         // var Name: Type [= Value]
	Let         Keyword = "let"         // let Name [: Type] = Value
	Output      Keyword = "output"      // output Name: Type [= Value]; in a subflow, output Name = Value
	Func        Keyword = "func"        // func Name(Params): Type = Value
	Connection  Keyword = "connection"  // connection Name: Kind [Body]
	Log         Keyword = "log"         // log Name: Kind [Body]
	Schema      Keyword = "schema"      // schema Name Body
	Column      Keyword = "column"      // column Name [: Type] [= Value] [Body]
	Task        Keyword = "task"        // task Name: Kind [Body]
	Dataflow    Keyword = "dataflow"    // dataflow Name Body
	Group       Keyword = "group"       // group Name Body
	Sequence    Keyword = "sequence"    // sequence Name Body
	Foreach     Keyword = "foreach"     // foreach Name: Item in Value Body
	While       Keyword = "while"       // while Name: Value Body
	On          Keyword = "on"          // on Name[(Item)] Body; Name is the event, not checked here
	After       Keyword = "after"       // after Refs[0] [when Value]; the outcome is its Member, not checked here
	Source      Keyword = "source"      // source Name: Kind [Body]
	Transform   Keyword = "transform"   // transform Name: Kind [Body]
	Destination Keyword = "destination" // destination Name: Kind [Body]
	Subflow     Keyword = "subflow"     // subflow Name Body
	Input       Keyword = "input"       // input Name [Body]
	From        Keyword = "from"        // from Refs
	Set         Keyword = "set"         // set Name = Value
	Case        Keyword = "case"        // case Name = Value [{ Body }]

	// The keywords of a test file. But for Test, Name may be a path, such as load/facts.
	Test    Keyword = "test"    // test Name Body
	Replace Keyword = "replace" // replace Name [: Kind] [Body]
	Keep    Keyword = "keep"    // keep Name
	Expect  Keyword = "expect"  // expect Name [: Kind] [= Value] [Body]

	// Unknown is a line that was reported and fits no keyword. It may have a
	// Name, which the user may have meant to declare, and a Body.
	Unknown Keyword = "unknown"
)

// Statement is one line of a file, with its body. Pieces that are absent are zero.
type Statement struct {
	Keyword     Keyword
	KeywordSpan diag.Span // for a Property, its name
	Span        diag.Span // the whole statement, body included
	Description string    // the comment lines directly above, without their slashes

	Name   Ident
	Kind   Ident
	Type   *Type
	Item   Ident // a loop's variable, or the variable of "on change"
	Params []Parameter
	Refs   []Ref
	Value  Expr

	Body     []*Statement
	BodySpan diag.Span // from { to }; zero if there is no body

	// Broken says that a mistake in the head, outside Value, was reported. Any
	// piece may then be missing, and that needs no second report. A required
	// Value is never nil: it is a *Bad. A misspelt keyword is Broken and holds
	// the keyword that was meant.
	Broken bool
}

// Ident is a name and where it is written.
type Ident struct {
	Text string // without quotes, for column "Order ID"
	Span diag.Span
}

// Parameter is one parameter of a func.
type Parameter struct {
	Name Ident
	Type *Type
}

// Ref is "name" or "name.member", in an after or from line.
type Ref struct {
	Name, Member Ident
	Span         diag.Span
}

// Type is a type as written, such as int, decimal(9,2)? or list<Sale>.
type Type struct {
	Name     Ident
	Args     []TypeArg
	Elem     *Type // between < and >
	Nullable bool
	Span     diag.Span
}

// TypeArg is a length, precision or scale.
type TypeArg struct {
	Value int
	Span  diag.Span
}

// Expr is one of the pointer types below. Parentheses have no node: a span
// leaves out those around its own expression, and includes those of its operands.
type Expr interface {
	Span() diag.Span
	isExpr()
}

// Node is the part that all expressions share.
type Node struct{ At diag.Span }

// Span returns the text that the expression covers.
func (n Node) Span() diag.Span { return n.At }
func (Node) isExpr()           {}

// NumberKind is how a number is written.
type NumberKind int

// The kinds of number.
const (
	Integer NumberKind = iota // 12, 0xff; of any size
	Decimal                   // 0.10
	Float                     // 1e3
)

type (
	// Bad stands for an expression whose mistake has been reported.
	Bad struct{ Node }

	// Null is null or nil.
	Null struct{ Node }

	// Bool is true or false.
	Bool struct {
		Node
		Value bool
	}

	// Number is a literal. Text is exact and in base ten, without underscores,
	// with a digit on both sides of any point. A minus sign directly before the
	// literal is part of Text, so that the least int can be written.
	Number struct {
		Node
		Kind NumberKind
		Text string
	}

	// String is a literal with its escapes applied.
	String struct {
		Node
		Value string
	}

	// Bytes is a literal such as b"\x00\xff".
	Bytes struct {
		Node
		Value []byte
	}

	// Name is a bare name; row, vars, event and system are among them.
	Name struct {
		Node
		Text string
	}

	// Element is # in a Predicate, where .field is a Member of an Element.
	// Name is "" for #, "index" for #index and "acc" for #acc.
	Element struct {
		Node
		Name string
	}

	// Member is X.Name or X?.Name, which mean the same.
	Member struct {
		Node
		X    Expr
		Name Ident
	}

	// Index is X[Index], as in row["Order ID"], or X?.[Index].
	Index struct {
		Node
		X, Index Expr
	}

	// Slice is X[From:To]; either bound may be nil.
	Slice struct {
		Node
		X, From, To Expr
	}

	// Call is Func(Args). The pipe a | f(b) is the call f(a, b).
	Call struct {
		Node
		Func Ident
		Args []Expr
	}

	// Predicate is the second argument of all, any, none, one, filter, map, count,
	// sum, find, findIndex, findLast, findLastIndex, groupBy, sortBy and reduce.
	Predicate struct {
		Node
		Body Expr
	}

	// Unary has the Op "not" (also for !), "-" or "+". "a not in b" is not (a in b).
	Unary struct {
		Node
		Op string
		X  Expr
	}

	// Binary has one of these as Op: or and (also for || &&), == != < <= > >=,
	// in matches contains startsWith endsWith, .. (a range), + - * / %, ** (also
	// for ^) and ??. The chain a < b < c is a < b and b < c, with b on both sides.
	Binary struct {
		Node
		Op     string
		OpSpan diag.Span
		X, Y   Expr
	}

	// Conditional is Cond ? Then : Else, or if Cond { Then } else { Else }.
	Conditional struct {
		Node
		Cond, Then, Else Expr
	}

	// List is [a, b].
	List struct {
		Node
		Items []Expr
	}

	// Map is {a: 1, "b c": 2, (key): 3}.
	Map struct {
		Node
		Entries []Entry
	}
)

// Entry is one pair of a Map. A Key that is not in parentheses is a *String.
type Entry struct{ Key, Value Expr }
