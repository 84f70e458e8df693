package rowkinds

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/stdlib/internal/transforms"
)

func (*assertProperties) Lineage(t spec.Tracer) {
	t.Choose(transforms.Decision(t, "that", spec.Filter).And(transforms.Decision(t, "unique", spec.Filter)))
	t.Reads("message") // for the output `errors`
}

func (p *expandProperties) Lineage(t spec.Tracer) {
	at := spec.Site{Property: "list"}
	for _, column := range itemColumns(p.List.Type, p.ItemColumn) {
		t.Give("", column.Name, t.Compute(at, t.Field("list", column.Name).As(spec.Transformation)))
	}
	if p.PositionColumn != nil {
		t.Give("", *p.PositionColumn, t.Compute(at, t.Reads("list").As(spec.Transformation)))
	}
	t.Choose(transforms.Decision(t, "list", spec.Join))
}

func (p *importProperties) Lineage(t spec.Tracer) {
	content := t.File("folder", "*", "").Column(wholeFile)
	t.Give("", p.ContentColumn, content, transforms.Decision(t, "file", spec.Join))
}

func (*exportProperties) Lineage(t spec.Tracer) {
	content := t.Compute(spec.Site{Property: "content"}, t.Reads("content"))
	t.File("folder", "*", "").Write(spec.Site{}, wholeFile, content, transforms.Decision(t, "file", spec.Group))
}

// wholeFile is the one column of files that each hold one value.
const wholeFile = "content"

func (p *numberProperties) Lineage(t spec.Tracer) {
	from := t.Reads("start").And(t.Reads("step")).As(spec.Transformation)
	t.Give("", p.NumberColumn, from, transforms.Decision(t, "by", spec.Group))
}

func (p *runningProperties) Lineage(t spec.Tracer) {
	if len(p.By) > 0 {
		transforms.TraceLines(t, p.Columns, transforms.Decision(t, "by", spec.Group))
	}
}

func (*sampleProperties) Lineage(t spec.Tracer) {
	for _, property := range []string{"share", "count", "seed"} {
		t.Choose(transforms.Decision(t, property, spec.Filter))
	}
}

func (p *unpivotProperties) Lineage(t spec.Tracer) {
	t.Give("", p.NameColumn)
	t.Give("", p.ValueColumn, t.Reads("columns"))
	if !p.KeepNulls {
		t.Choose(transforms.Decision(t, "columns", spec.Filter))
	}
}

func (*rowsProperties) Lineage(t spec.Tracer) {
	for _, column := range t.Outputs()[0].Columns {
		t.Give("", column.Name, t.Field("values", column.Name))
	}
}

func (p *rangeProperties) Lineage(t spec.Tracer) {
	t.Give("", p.NumberColumn, t.Reads("first").And(t.Reads("step")).As(spec.Transformation))
	t.Choose(transforms.Decision(t, "last", spec.Filter))
}

func (p *recordsetProperties) Lineage(t spec.Tracer) {
	for _, line := range p.Columns {
		t.Assign(p.Into.Ref, line.Name, t.Line(line.Name))
	}
	for _, column := range t.Inputs()[0].Columns {
		if list := p.Into.Type.Elem; len(p.Columns) == 0 && (list.Kind != types.Record || types.Index(list.Fields, column.Name) >= 0) {
			t.Assign(p.Into.Ref, column.Name, t.Column(0, column.Name))
		}
	}
}
