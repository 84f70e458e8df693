package compiler

import (
	"pkgflow/compiler/internal/check"
	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
)

// CompileTests checks a test file. The error says that it cannot be read. There are no tests
// if a diagnostic is an error, or if the file is a package or a library.
func (c *Compiler) CompileTests(path string) ([]*ir.Test, []diag.Diagnostic, error) {
	file, _, err := c.parse(path)
	if err != nil || !file.IsTest() {
		return nil, nil, err
	}
	return check.Tests(c.catalog, check.Files{Read: c.read, Parse: c.parse}, path)
}
