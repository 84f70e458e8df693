package compiler

import (
	"pkgflow/compiler/index"
	"pkgflow/compiler/internal/check"
)

// Index checks a file, and returns where its names are declared and used. The error says that
// it cannot be read.
func (c *Compiler) Index(path string) (*index.Index, error) {
	return check.Index(c.catalog, check.Files{Read: c.read, Parse: c.parse}, path)
}
