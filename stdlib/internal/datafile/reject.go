package datafile

import (
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textrows"
)

// Reject is out.Reject for a format that has no raw record. In its place, error_data gets what
// the file has for the declared columns, as a line of CSV.
func Reject(out plugin.Output, b *vec.Batch, faults vec.Faults, columns int, found func(row int32, column int) string) error {
	kept := b.Origin.Records
	defer func() { b.Origin.Records = kept }()
	textrows.KeepRecords(b, faults, columns, found)
	return out.Reject(b, faults)
}
