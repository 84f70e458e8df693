package sorting

import (
	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/transforms"
)

func (p *sortProperties) Lineage(t spec.Tracer) {
	by := t.Reads("by").As(spec.Sort)
	if p.Distinct {
		by = by.And(t.Reads("by").As(spec.Group))
	}
	t.Choose(t.Condition(spec.Site{Property: "by"}, by))
}

func (p *mergeProperties) Lineage(t spec.Tracer) {
	transforms.TraceUnion(t)
	var by spec.Origins
	for _, key := range p.By {
		by = append(by, transforms.Namesakes(t, key.Name)...)
	}
	t.Choose(t.Condition(spec.Site{Property: "by"}, by.As(spec.Sort)))
}
