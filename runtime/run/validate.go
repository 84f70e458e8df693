package run

import (
	"context"
	"path/filepath"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/internal/control"
	"pkgflow/runtime/plugin"
)

type (
	// Setting is a parameter's value, and where it came from.
	Setting = control.Setting
	// Finding is the outcome of checking one thing.
	Finding = control.Finding
	// Verdict says how a check came out.
	Verdict = control.Verdict
)

// The verdicts. Doubtful is for what is missing, but may be there by the time that it is needed.
const (
	Passed    = control.Passed
	Doubtful  = control.Doubtful
	Faulty    = control.Faulty
	Unchecked = control.Unchecked
)

// Validate checks what a package and its children rely on, and changes nothing. The given
// settings take the place of o.Parameters. It stops early if ctx ends.
func Validate(ctx context.Context, pkg *ir.Package, o Options, given map[string]Setting, report func(Finding)) error {
	file, err := filepath.Abs(o.File)
	if err != nil {
		return err
	}
	config := control.Config{Registry: o.Registry, Package: pkg, File: file, Load: o.Load, Configure: o.Configure, Logs: o.Logs, Bundled: o.Bundled}
	config.Machine, config.User = identity()
	control.Validate(ctx, config, given, report)
	return nil
}

// ReadTable returns some columns of a table as nullable strings, through a read-only session on
// a connection that a file declares outside any package. Its error holds no secret.
func ReadTable(ctx context.Context, registry *plugin.Registry, file string, connection *ir.Instance, table string, columns []string) ([][]types.Value, error) {
	return control.ReadTable(ctx, control.Config{Registry: registry, File: file}, connection, table, columns)
}
