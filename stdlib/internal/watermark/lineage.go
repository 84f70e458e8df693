package watermark

import (
	"cmp"

	"pkgflow/compiler/spec"
)

// mark returns the table, in which each watermark stands as a column of its name.
func (p place) mark(t spec.Tracer, connection spec.Connection) (spec.Dataset, string) {
	return t.Table(connection, "table"), cmp.Or(p.Name, "{name}")
}

func (p *destinationProperties) Lineage(t spec.Tracer) {
	table, name := p.mark(t, p.Connection)
	table.Write(spec.Site{}, name, t.Compute(spec.Site{Property: "value"}, t.Reads("value")).As(spec.Aggregation))
}

func (p *taskProperties) Lineage(t spec.Tracer) {
	table, name := p.mark(t, p.Connection)
	if p.Value.Expr != nil {
		table.Write(spec.Site{}, name, t.Compute(spec.Site{Property: "value"}, t.Reads("value")))
		return
	}
	t.Assign(p.Into.Ref, "", table.Column(name), t.Reads("initial"))
}
