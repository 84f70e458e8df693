package todo

import "pkgflow/compiler/spec"

func (*note) Lineage(t spec.Tracer) {
	var input spec.Origins
	for i, port := range t.Inputs() {
		for _, column := range port.Columns {
			input = append(input, t.Column(i, column.Name)...)
		}
	}
	unknown := t.Unknown(spec.Site{}, spec.Gap{Reason: "this is left to do"}, input)
	for _, output := range t.Outputs() {
		for _, column := range output.Columns {
			t.Give(output.Name, column.Name, unknown)
		}
	}
}
