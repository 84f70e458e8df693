package parquet

import (
	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/datafile"
)

func (p *sourceProperties) Lineage(t spec.Tracer) {
	p.Trace(t, p.Dataset(t, ""), datafile.NamesOf(p.Columns, func(c columnProperties) *string { return c.Header }))
}

func (p *destinationProperties) Lineage(t spec.Tracer) { datafile.TraceWrite(t, p.Columns, true) }
