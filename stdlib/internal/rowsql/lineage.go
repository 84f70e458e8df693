package rowsql

import (
	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/sqltext"
	"pkgflow/stdlib/internal/transforms"
)

func (p *commandProperties) Lineage(t spec.Tracer) {
	result := sqltext.Trace(t, p.Connection, "query", nil)
	for _, column := range p.Columns {
		if column.Options.Out {
			t.Give("", column.Name, result.Output())
		} else {
			t.Give("", column.Name, result.Column(column.Name), result.Rows())
		}
	}
}

// A row reaches a case only past those above it.
func (p *dispatchProperties) Lineage(t spec.Tracer) {
	var above spec.Origins
	for _, branch := range p.Cases {
		above = above.And(transforms.Decision(t, "case "+branch.Name, spec.Filter))
		sqltext.Trace(t, p.Connection, "case "+branch.Name+" query", above)
	}
}
