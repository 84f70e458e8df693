package syntax

import "pkgflow/lang/diag"

// The limits of a source file. Text past one of them is refused.
const (
	MaxFileSize    = 4 << 20 // bytes
	maxBodyDepth   = 100     // bodies within bodies
	maxExprDepth   = 500     // operations, brackets or types within each other
	maxExprTokens  = 20000   // names, literals and signs in one statement, its body aside
	maxNumberSize  = 200     // characters in a number
	maxDiagnostics = 1000    // syntax mistakes reported for one file
)

var codes diag.Catalog

var (
	ambiguousOperators = codes.Declare("ambiguous-operators", "Two operators are combined in a way that needs parentheses.")
	invalidCharacter   = codes.Declare("invalid-character", "A character, such as a curly quote, means nothing outside a string.")
	invalidEncoding    = codes.Declare("invalid-encoding", "The file is neither UTF-8 nor UTF-16 with a byte-order mark.")
	invalidEscape      = codes.Declare("invalid-escape", "A backslash in a quoted string starts no escape.")
	invalidExpression  = codes.Declare("invalid-expression", "An expression is missing, incomplete or malformed.")
	invalidNumber      = codes.Declare("invalid-number", "A number is malformed or out of range.")
	invalidStatement   = codes.Declare("invalid-statement", "A statement does not have the form that its keyword needs.")
	misplacedEquals    = codes.Declare("misplaced-equals", "= gives a value, == compares and : gives a type; one stands for another.")
	reservedWord       = codes.Declare("reserved-word", "A word that is reserved in expressions is used as a name.")
	syntaxLimit        = codes.Declare("syntax-limit", "A file, statement or expression is larger or deeper than the stated limit.")
	unclosedBody       = codes.Declare("unclosed-body", "A body has no closing brace.")
	unclosedBracket    = codes.Declare("unclosed-bracket", "A bracket in a statement is never closed.")
	unclosedString     = codes.Declare("unclosed-string", "A string has no closing quote or backtick.")
	unknownKeyword     = codes.Declare("unknown-keyword", "A statement starts with a word that is neither a keyword nor followed by =.")
	unmatchedBrace     = codes.Declare("unmatched-brace", "A closing brace closes nothing.")
	unsupportedSyntax  = codes.Declare("unsupported-syntax", "Syntax of another language, such as ; or a method call, is used.")
)

// Codes lists the codes that Parse can report.
func Codes() []diag.Code { return codes.All() }

// reporter collects the mistakes of a file, up to maxDiagnostics.
type reporter struct {
	found  diag.List
	halted bool // a limit was passed, so the rest of the file is not read
}

func (r *reporter) report(code diag.Code, at diag.Span, message, remedy string) {
	d := diag.Diagnostic{Severity: diag.Error, Code: code, Span: at, Message: message, Remedy: remedy}
	// The middle of a chained comparison is read twice.
	if n := len(r.found); r.halted || n > 0 && r.found[n-1].Span == at && r.found[n-1].Code == code {
		return
	}
	if len(r.found) == maxDiagnostics {
		r.halted = true
		d = diag.Errorf(syntaxLimit, at, "more than %d mistakes; the rest are not reported", maxDiagnostics).
			WithRemedy("check that this file is a package")
	}
	r.found = append(r.found, d)
}
