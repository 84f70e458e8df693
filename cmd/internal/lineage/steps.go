package lineage

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// port is an output of a component. A column that only passes through keeps its origins.
type port struct {
	columns []types.Column
	origins map[string]spec.Origins
	rows    spec.Origins
}

type portKey struct {
	step              *ir.Step
	component, output string
}

func (r *run) newTracer(step *ir.Step, class ir.Class, instance *ir.Instance) *tracer {
	kind := r.catalog.Kind(class, instance.Kind)
	if kind == nil { // the package was compiled by a program with more kinds
		kind = &spec.Kind{}
	}
	return &tracer{
		run: r, step: step, instance: instance, kind: kind, chosen: map[string]spec.Origins{}, given: map[[2]string]spec.Origins{},
		lines: map[string]spec.Origins{}, set: map[ir.Ref]bool{}, sql: map[string]sqlText{},
	}
}

func (r *run) traceTask(s *ir.Step) {
	t := r.newTracer(s, ir.ClassTask, s.Task)
	if child := r.child(s); child != nil {
		t.call(child)
	} else if hasForm(t.kind, spec.FormArguments) {
		r.untraced = append(r.untraced, t.placeAt(s.Pos))
	}
	for _, line := range s.Task.Sets {
		if v := r.variables[line.Ref]; v != nil {
			for _, field := range fieldsOf(v.Type) {
				r.link(r.variable(line.Ref, field), t.setLine(line, field, v.Type))
			}
		}
	}
	t.askKind()
}

func (r *run) traceComponent(s *ir.Step, c *ir.Component) {
	t := r.newTracer(s, c.Class, &c.Instance)
	t.component = c
	for _, input := range c.Inputs {
		from := r.ports[portKey{s, input.Component, input.Output}]
		if from == nil {
			from = &port{}
		}
		if t.inputs = append(t.inputs, from); !input.Reference {
			t.rows = append(t.rows, from.rows...)
		}
	}
	t.rows = r.gather(t.rows)
	for _, line := range c.Columns {
		if line.Value != nil {
			t.lines[line.Name] = t.computeLine(line)
		}
	}
	t.askKind()
	r.ports[portKey{s, c.Name, ""}] = &port{rows: t.rows} // a destination's rows can be counted too
	for _, output := range t.Outputs() {
		r.ports[portKey{s, c.Name, output.Name}] = t.output(output)
	}
	if i := slices.IndexFunc(c.Outputs, func(p ir.Port) bool { return p.Name == ir.Errors }); i >= 0 && r.errorsRead[portKey{s, c.Name, ir.Errors}] {
		r.ports[portKey{s, c.Name, ir.Errors}] = t.errors(c.Outputs[i])
	}
}

func (t *tracer) computeLine(line ir.Line) spec.Origins {
	from := t.expression(line.Value, "")
	if line.Value.Op == ir.Column && line.Value.Name == line.Name && line.Value.Input <= 0 {
		return from
	}
	t.touched = append(t.touched, from...)
	computed := Node{Kind: Value, Name: line.Name, Place: t.placeAt(line.Pos), Text: t.written(line.Pos, line.Value)}
	return t.add(computed, from).origins()
}

func (t *tracer) askKind() {
	if t.kind.Lineage != nil {
		t.kind.Lineage(t.instance, t.constant, t)
	} else {
		t.opaque()
	}
	for _, p := range t.instance.Properties {
		for _, target := range p.Targets {
			if !t.set[target.Ref] {
				t.Assign(target.Ref, "")
			}
		}
	}
}

// opaque stands in for the Lineage that a kind lacks.
func (t *tracer) opaque() {
	gap := spec.Gap{Reason: fmt.Sprintf("the kind %q does not say where its values come from or go", t.instance.Kind)}
	var from []spec.Origins
	for i, input := range t.inputs {
		for _, column := range input.columns {
			from = append(from, t.Column(i, column.Name))
		}
	}
	for _, line := range t.instance.Columns {
		from = append(from, t.lines[line.Name])
	}
	for _, line := range t.instance.Cases {
		from = append(from, t.expression(line.Value, ""))
	}
	for _, given := range t.instance.Properties {
		from = append(from, t.expression(given.Value, ""))
		if given.Value != nil && given.Value.Op == ir.Connect {
			gap.Any, gap.Changes = spec.Connection{Ref: given.Value.Ref}, t.component == nil || t.component.Class != ir.ClassSource
		}
	}
	unknown := t.Unknown(spec.Site{}, gap, from...)
	t.touched = append(t.touched, unknown...)
	t.Choose(unknown.As(spec.Filter))
	for _, output := range t.Outputs() {
		for _, column := range output.Columns {
			t.Give(output.Name, column.Name, unknown)
		}
	}
	for _, p := range t.instance.Properties {
		for _, target := range p.Targets {
			t.Assign(target.Ref, "", unknown)
		}
	}
}

func (t *tracer) output(output spec.Port) *port {
	p := &port{columns: output.Columns, origins: make(map[string]spec.Origins, len(output.Columns)), rows: t.gather(t.rows, t.chosen[output.Name])}
	here := t.placeAt(t.instance.Pos)
	for _, column := range output.Columns {
		from, said := t.given[[2]string{output.Name, column.Name}]
		if !said {
			from, said = t.lines[column.Name]
		}
		if !said && len(t.inputs) > 0 {
			from, said = t.inputs[0].origins[column.Name]
		}
		if !said {
			from = t.Unknown(spec.Site{}, spec.Gap{Reason: fmt.Sprintf("the kind %q does not say where %q comes from", t.instance.Kind, column.Name)})
		}
		switch {
		case t.component.Class == ir.ClassSource:
			read := t.add(Node{Kind: Read, Name: column.Name, Place: here}, from)
			if ir.IsUndeclared(column.Name) {
				read.Name, read.aliases = everyColumn, types.Names(output.Columns)
			}
			from = read.origins()
			t.touched = append(t.touched, from...)
		case len(from) != 1 || from[0].Role != spec.Identity:
			from = t.add(Node{Kind: Value, Name: column.Name, Place: here}, from).origins()
		}
		p.origins[column.Name] = from
	}
	return p
}

func (t *tracer) errors(output ir.Port) *port {
	bad := t.Condition(spec.Site{Text: "the row is bad"}, t.touched.As(spec.Filter))
	p := &port{columns: output.Columns, origins: map[string]spec.Origins{}, rows: t.gather(t.rows, bad)}
	for _, column := range output.Columns {
		if types.Index(ir.ErrorColumns, column.Name) < 0 {
			p.origins[column.Name] = t.Column(0, column.Name)
			continue
		}
		described := t.add(Node{Kind: Value, Name: column.Name, Place: t.placeAt(t.instance.Pos)})
		// Only these two quote values of the row.
		if column.Name == "error_data" || column.Name == "error_message" {
			t.link(described, t.touched.As(spec.Transformation))
		}
		p.origins[column.Name] = described.origins()
	}
	return p
}
