package web

import "pkgflow/compiler/spec"

func (p *properties) Lineage(t spec.Tracer) {
	if p.Response.Ref.Name != "" {
		sent := t.Reads("url").And(t.Reads("query"), t.Reads("body"))
		t.Assign(p.Response.Ref, "", t.Unknown(spec.Site{}, spec.Gap{Reason: "a web server answers this"}, sent))
	}
}
