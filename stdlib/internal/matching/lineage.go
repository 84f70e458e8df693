package matching

import (
	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/transforms"
)

func (*joinProperties) Lineage(t spec.Tracer) { t.Choose(transforms.Decision(t, "match", spec.Join)) }

func (p *lookupProperties) Lineage(t spec.Tracer) {
	match := transforms.Decision(t, "match", spec.Join).And(t.Rows(int(p.Reference)))
	if p.KeepUnmatched { // every row goes on, so the match bears only on what is added
		transforms.TraceLines(t, p.Columns, match)
		return
	}
	t.Choose(match)
	transforms.TraceInput(t, "no_match", 0)
}

func (p *deltaProperties) Lineage(t spec.Tracer) {
	inputs := t.Inputs()
	inBoth := func(property string, keys spec.Keys, role spec.Role) spec.Origins {
		var columns spec.Origins
		for _, key := range keys {
			columns = append(columns, transforms.Namesakes(t, key.Name)...)
		}
		return t.Condition(spec.Site{Property: property}, columns.As(role))
	}
	t.Choose(inBoth("key", p.Key, spec.Join).And(t.Rows(1)))
	t.Choose(inBoth("compare", p.compared(inputs[0].Columns, inputs[1].Columns), spec.Filter), "changed", "unchanged")
	transforms.TraceInput(t, "new", 0)
	transforms.TraceInput(t, "deleted", 1)
}
