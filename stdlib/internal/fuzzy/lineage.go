package fuzzy

import (
	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/transforms"
)

// exact is the columns that must be equal, in all the inputs.
func exact(t spec.Tracer, keys spec.Keys, role spec.Role) spec.Origins {
	var columns spec.Origins
	for _, key := range keys {
		columns = append(columns, transforms.Namesakes(t, key.Name)...)
	}
	return t.Condition(spec.Site{Property: "exact"}, columns.As(role))
}

func (p *groupProperties) Lineage(t spec.Tracer) {
	text := t.Compute(spec.Site{Property: "text"}, t.Reads("text")).As(spec.Transformation)
	within := exact(t, p.Exact, spec.Group)
	for _, column := range []string{p.KeyColumn, p.CanonicalColumn, p.SimilarityColumn} {
		t.Give("", column, text, within)
	}
}

func (p *lookupProperties) Lineage(t spec.Tracer) {
	t.Give("", p.SimilarityColumn, t.Reads("text").And(t.Reads("reference_text")).As(spec.Transformation))
	texts := transforms.Decision(t, "text", spec.Join).And(transforms.Decision(t, "reference_text", spec.Join))
	t.Choose(texts.And(exact(t, p.Exact, spec.Join), t.Rows(int(p.Reference))))
	transforms.TraceInput(t, "no_match", 0)
}
