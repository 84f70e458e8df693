package xmlfile

import (
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/datafile"
)

func (p *sourceProperties) Lineage(t spec.Tracer) {
	p.Trace(t, p.Dataset(t, ""), datafile.NamesOf(p.Columns, func(c columnProperties) *string {
		if c.Path == nil {
			return nil
		}
		// A destination writes an attribute under its column's name.
		return new(strings.TrimPrefix(*c.Path, "@"))
	}))
}

func (p *destinationProperties) Lineage(t spec.Tracer) { datafile.TraceWrite(t, p.Columns, true) }
