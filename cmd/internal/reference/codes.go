package reference

import (
	"slices"

	"pkgflow/cmd/internal/build"
	"pkgflow/cmd/internal/check"
	"pkgflow/compiler"
	"pkgflow/lang/diag"
	"pkgflow/lang/format"
	"pkgflow/lang/syntax"
)

// Family is the codes that one stage reports.
type Family struct {
	Title string
	// About is true of each of its codes.
	About string
	Codes []diag.Code
}

// Families returns every code that a message can give in brackets.
func Families() []Family {
	return []Family{
		{"Syntax", "The parser reports this. The package does not run until it is mended.", syntax.Codes()},
		{"Meaning and lints", "The compiler or a lint reports this. As an error it fails pkgc check; as a warning, only with --strict.", compiler.Codes()},
		{"Tools", "A command of pkgc reports this, about a file that it was given.", slices.Concat(check.Codes.All(), format.Codes(), build.Codes.All())},
		{"Runs", "A run reports this. Where a step gives it, a handler finds it in event.code; for a bad row, it is the error_code.", runCodes()},
	}
}
