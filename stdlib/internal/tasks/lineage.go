package tasks

import "pkgflow/compiler/spec"

// These move no column, or only by `set` lines.
func (*assignProperties) Lineage(spec.Tracer)  {}
func (*packageProperties) Lineage(spec.Tracer) {}
func (*logProperties) Lineage(spec.Tracer)     {}
func (*failProperties) Lineage(spec.Tracer)    {}
func (*discard) Lineage(spec.Tracer)           {}

func (p *execProperties) Lineage(t spec.Tracer) {
	if p.Stdout.Ref.Name != "" {
		t.Assign(p.Stdout.Ref, "", t.Unknown(spec.Site{}, spec.Gap{Reason: "a program prints this"}, t.Reads("command"), t.Reads("env"), t.Reads("stdin")))
	}
}
