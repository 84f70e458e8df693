// Package compiler checks packages, and turns them into IR.
package compiler

import (
	"errors"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
)

// Compiler compiles packages against one catalog. It is safe for concurrent use.
type Compiler struct{}

// New returns a Compiler. A nil readFile reads from the disk.
func New(catalog *spec.Catalog, readFile func(path string) ([]byte, error)) *Compiler {
	return &Compiler{}
}

// Compile checks a file. The error says that it cannot be read. The package is nil if a
// diagnostic is an error, or if the file is a library.
func (c *Compiler) Compile(path string) (*ir.Package, []diag.Diagnostic, error) {
	return nil, nil, errors.ErrUnsupported
}
