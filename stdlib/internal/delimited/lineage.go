package delimited

import (
	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/datafile"
)

func (p *sourceProperties) Lineage(t spec.Tracer) {
	file := p.Dataset(t, "")
	if !p.Header {
		datafile.LocateInOrder(file, p.Columns.Columns())
	}
	p.Trace(t, file, datafile.NamesOf(p.Columns, func(c columnProperties) *string { return c.Header }))
}

func (p *destinationProperties) Lineage(t spec.Tracer) { datafile.TraceWrite(t, p.Columns, p.Header) }
