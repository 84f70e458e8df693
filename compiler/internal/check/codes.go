package check

import "pkgflow/lang/diag"

var codes diag.Catalog

// Codes returns the codes of this package's diagnostics.
func Codes() []diag.Code { return codes.All() }

var (
	ambiguousName      = codes.Declare("ambiguous-name", "A name in a dataflow could mean two things.")
	badAggregate       = codes.Declare("bad-aggregate", "An aggregate function stands outside an aggregate's column line, or inside another.")
	badArgument        = codes.Declare("bad-argument", "A function is called with arguments that it does not take.")
	badAssignment      = codes.Declare("bad-assignment", "A step assigns something other than a var or an output.")
	badChild           = codes.Declare("bad-child", "A called package is a library, or does not compile.")
	badColumn          = codes.Declare("bad-column", "A column line has a form or a type that its place does not take.")
	badImport          = codes.Declare("bad-import", "An imported file is a package, not a library.")
	badInputs          = codes.Declare("bad-inputs", "A component has too few or too many inputs.")
	badLiteral         = codes.Declare("bad-literal", "A literal is not a valid value, or does not fit its type.")
	badOperand         = codes.Declare("bad-operand", "An operator does not apply to these types.")
	badPath            = codes.Declare("bad-path", "A path holds a control character, such as the tab that \\t gives.")
	badPattern         = codes.Declare("bad-pattern", "A regular expression is not valid.")
	badProperty        = codes.Declare("bad-property", "A property has a value that it cannot take, alone or with the others.")
	badQueue           = codes.Declare("bad-queue", "A step cannot go to a queue, or uses something that cannot reach a worker.")
	badType            = codes.Declare("bad-type", "A type is written wrongly, or cannot be inferred.")
	cycle              = codes.Declare("cycle", "Imports, values, functions, steps or components depend on themselves.")
	doubtfulProperty   = codes.Declare("doubtful-property", "A property is valid, but probably does not do what was meant.")
	duplicateName      = codes.Declare("duplicate-name", "A name or a property is given twice in one place.")
	endlessRecursion   = codes.Declare("endless-recursion", "A package always calls itself, directly or through others.")
	limitExceeded      = codes.Declare("limit-exceeded", "The package is past one of the compiler's stated limits.")
	maybeNull          = codes.Declare("maybe-null", "A value that may be null is used where null is not allowed.")
	misplaced          = codes.Declare("misplaced", "A statement or an expression stands where it has no meaning.")
	missingAfter       = codes.Declare("missing-after", "In a sequence, the step below a conditional one must say what it follows.")
	missingProperty    = codes.Declare("missing-property", "A required property, line or value is left out.")
	notEnded           = codes.Declare("not-ended", "The outcome of a step is read before that step is certain to have ended.")
	notLiteral         = codes.Declare("not-literal", "A value that shapes columns or types is not a literal.")
	parallelWrite      = codes.Declare("parallel-write", "Iterations that run at once assign a variable outside their loop.")
	randomBeforeCommit = codes.Declare("random-before-commit", "A random value reaches a destination with commit_rows, so a resumed run could not replay it.")
	reservedName       = codes.Declare("reserved-name", "A declaration takes a name that the language uses.")
	secretLeak         = codes.Declare("secret-leak", "A secret would reach a place that is printed, logged or stored.")
	transactionBroken  = codes.Declare("transaction-conflict", "A step or a destination cannot keep the promise of the transaction around it.")
	leftToDo           = codes.Declare("todo", "A step or a component stands for work that is left to do.")
	typeMismatch       = codes.Declare("type-mismatch", "A value does not have the type that its place needs.")
	unknownColumn      = codes.Declare("unknown-column", "The input has no column of this name.")
	unknownFunction    = codes.Declare("unknown-function", "No function has this name.")
	unknownKind        = codes.Declare("unknown-kind", "No kind of this class has this name.")
	unknownMember      = codes.Declare("unknown-member", "A record, a step, system or event has no part of this name.")
	unknownName        = codes.Declare("unknown-name", "A name is used but not declared.")
	unknownOutput      = codes.Declare("unknown-output", "A component has no output of this name.")
	unknownProperty    = codes.Declare("unknown-property", "A kind, a step or a called package takes no property or parameter of this name.")
	unreadOutput       = codes.Declare("unread-output", "Nothing reads an output, so its rows would be lost.")
	unreadableFile     = codes.Declare("unreadable-file", "A library, a called package or a source file cannot be read.")
	wrongName          = codes.Declare("wrong-name", "A name is declared, but is not the sort of thing that its place needs.")
)
