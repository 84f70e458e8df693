package run

import (
	"context"
	"path/filepath"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/runtime/internal/control"
)

// Scan describes the tables of one of a package's database connections, and changes nothing. Only
// the parameters that the connection uses need values. Its error holds no secret.
func Scan(ctx context.Context, pkg *ir.Package, o Options, given map[string]Setting, connection *ir.Instance) (*scan.Database, error) {
	file, err := filepath.Abs(o.File)
	if err != nil {
		return nil, err
	}
	config := control.Config{Registry: o.Registry, Package: pkg, File: file}
	config.Machine, config.User = identity()
	return control.Scan(ctx, config, given, connection)
}
