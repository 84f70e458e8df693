package grouping

import (
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/transforms"
)

func (*aggregateProperties) Lineage(t spec.Tracer) {
	t.Choose(transforms.Decision(t, "by", spec.Group))
}

func (p *pivotProperties) Lineage(t spec.Tracer) {
	t.Choose(transforms.Decision(t, "by", spec.Group))
	for _, column := range p.Columns {
		key := column.Name
		if column.Options.Key != nil {
			key = *column.Options.Key
		}
		at := spec.Site{Property: "column " + column.Name, Text: fmt.Sprintf("%s where %s is %q", p.Value[0].Name, p.Key[0].Name, key)}
		t.Give("", column.Name, t.Compute(at, t.Reads("value"), t.Reads("key").As(spec.Conditional)))
	}
}

// The file has figures for each column, under its name.
func (p *profileProperties) Lineage(t spec.Tracer) {
	if p.Path == nil {
		return
	}
	file := t.File("path", "", "")
	for _, column := range t.Inputs()[0].Columns {
		file.Write(spec.Site{}, column.Name, t.Column(0, column.Name).As(spec.Aggregation))
	}
}
