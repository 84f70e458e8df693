package compiler

import (
	"pkgflow/compiler/bundle"
	"pkgflow/compiler/internal/check"
	"pkgflow/compiler/internal/snapshot"
	"pkgflow/compiler/ir"
)

// Snapshot returns what may be stored of pkg, which was compiled from the file at path: its IR and the
// texts of that file, its libraries and its SQL files, but no child package. Each password is *** in
// both, and every line keeps its number. masked says that the IR differs from pkg by more than
// columns, so that it cannot stand in for pkg. pkg is not changed, and may be part of the snapshot.
func (c *Compiler) Snapshot(path string, pkg *ir.Package) (stored *bundle.Bundle, masked bool, err error) {
	return snapshot.Take(c.catalog, check.Files{Read: c.read, Parse: c.parse}, path, pkg)
}
