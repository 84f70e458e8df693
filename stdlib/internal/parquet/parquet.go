// Package parquet reads and writes Parquet files.
package parquet

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
