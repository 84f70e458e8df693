package transforms

import "pkgflow/compiler/spec"

func (*deriveProperties) Lineage(spec.Tracer) {}
func (*selectProperties) Lineage(spec.Tracer) {}

func (*filterProperties) Lineage(t spec.Tracer) { t.Choose(Decision(t, "where", spec.Filter)) }

// A row reaches a case only past those above it.
func (p *splitProperties) Lineage(t spec.Tracer) {
	var above spec.Origins
	for _, line := range p.Cases {
		above = above.And(Decision(t, "case "+line.Name, spec.Filter))
		t.Choose(above, line.Name)
	}
	t.Choose(above, "default")
}

func (*unionProperties) Lineage(t spec.Tracer) { TraceUnion(t) }

// TraceUnion feeds each column from its namesakes in all the inputs.
func TraceUnion(t spec.Tracer) {
	for _, column := range t.Outputs()[0].Columns {
		t.Give("", column.Name, Namesakes(t, column.Name))
	}
}

// Namesakes returns the columns of one name in all the inputs.
func Namesakes(t spec.Tracer, name string) (all spec.Origins) {
	for i := range t.Inputs() {
		all = append(all, t.Column(i, name)...)
	}
	return all
}

// Decision is the choice of rows that a property makes.
func Decision(t spec.Tracer, property string, role spec.Role) spec.Origins {
	return t.Condition(spec.Site{Property: property}, t.Reads(property).As(role))
}

// TraceLines makes the `column` lines of the main output depend on more than their expressions.
func TraceLines(t spec.Tracer, lines spec.Computed, more spec.Origins) {
	for _, line := range lines {
		name := "column " + line.Name
		t.Give("", line.Name, t.Compute(spec.Site{Property: name}, t.Reads(name), more))
	}
}

// TraceInput says that an output has an input's columns, whatever the `column` lines are called.
func TraceInput(t spec.Tracer, output string, input int) {
	for _, column := range t.Inputs()[input].Columns {
		t.Give(output, column.Name, t.Column(input, column.Name))
	}
}
