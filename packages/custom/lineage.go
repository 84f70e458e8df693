package custom

import "pkgflow/compiler/spec"

func (*luhn) Lineage(t spec.Tracer) {
	t.Choose(t.Condition(spec.Site{Property: "number"}, t.Reads("number").As(spec.Filter)))
}
