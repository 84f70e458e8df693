package jsonfile

import (
	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/datafile"
)

func (p *sourceProperties) Lineage(t spec.Tracer) {
	records := ""
	if p.Records != nil {
		records = *p.Records
	}
	p.Trace(t, p.Dataset(t, records), datafile.NamesOf(p.Columns, func(c ColumnProperties) *string { return c.Path }))
}

func (p *destinationProperties) Lineage(t spec.Tracer) { datafile.TraceWrite(t, p.Columns, true) }
