package process

import "pkgflow/compiler/spec"

func (p *properties) Lineage(t spec.Tracer) {
	var input spec.Origins
	for _, column := range t.Inputs()[0].Columns {
		input = append(input, t.Column(0, column.Name)...)
	}
	unknown := t.Unknown(spec.Site{}, spec.Gap{Reason: "a program makes these rows"}, input)
	for _, column := range p.Columns {
		t.Give("", column.Name, unknown)
	}
}
