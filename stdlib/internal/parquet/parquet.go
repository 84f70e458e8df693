// Package parquet reads and writes Parquet files.
//
// A source matches columns by name (file.go), decodes each in the type that the file gives it
// (decode.go), and converts that to the declared one (reader.go). A destination's workers check
// and encode values side by side (encode.go), and add them to the file in turn.
package parquet

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// Extensions returns the parquet source and destination.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewSource(spec.Def[sourceProperties]{
			About: spec.About{Name: "parquet", Doc: "Reads Parquet files."},
			Check: checkSource,
			Outputs: func(p *sourceProperties, _ spec.Checker) []spec.Output {
				return []spec.Output{{Columns: p.columns()}}
			},
		}, openSource),
		plugin.NewDestination(spec.Def[destinationProperties]{
			About: spec.About{Name: "parquet", Doc: "Writes a Parquet file, which appears whole or not at all."},
			Check: checkDestination,
		}, openDestination),
	}
}

// ownTypes is kept in a file's metadata, for the types that Parquet has no name for.
type ownTypes struct {
	Version int            `json:"version"`
	Columns []types.Column `json:"columns"`
}

const (
	ownTypesKey     = "pkgflow.types"
	ownTypesVersion = 1
)

// A page is held whole, so its size is limited, and with it that of a value.
const (
	maxPageBytes  = 256 << 20
	maxPageValues = 1 << 25
	maxValueBytes = 64 << 20
)

func nested(t types.Type) bool { return t.Kind == types.List || t.Kind == types.Record }
