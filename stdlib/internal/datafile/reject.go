package datafile

import (
	"strings"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Reject is out.Reject for a format that has no raw record. In its place, error_data gets what
// the file has for the declared columns, as a line of CSV.
func Reject(out plugin.Output, b *vec.Batch, faults vec.Faults, columns int, found func(row int32, column int) string) error {
	kept := b.Origin.Records
	defer func() { b.Origin.Records = kept }()
	b.Origin.Records = make([]string, b.Len)
	fields := make([]string, columns)
	for _, fault := range faults {
		for i := range fields {
			if fields[i] = found(fault.Row, i); strings.ContainsAny(fields[i], ",\"\r\n") {
				fields[i] = `"` + strings.ReplaceAll(fields[i], `"`, `""`) + `"`
			}
		}
		b.Origin.Records[fault.Row] = strings.Clone(strings.Join(fields, ","))
	}
	return out.Reject(b, faults)
}
