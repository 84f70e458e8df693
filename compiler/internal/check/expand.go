package check

import (
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// mainOutput is how an output line names the output that has no name.
const mainOutput = "main"

// end is an output of a component.
type end struct {
	*component
	output string
}

// reach notes that an output is read, and returns the one that the run knows it by.
func (comp *component) reach(output string) end {
	if output == ir.Errors && comp.inner != nil && !comp.readFrom[output] {
		comp.inner.gatherErrors(comp)
	}
	comp.readFrom[output] = true
	if to, ok := comp.ends[output]; ok {
		return to.reach(to.output)
	}
	return end{comp, output}
}

// expand puts the components of a subflow in the place of its use.
func (f *flow) expand(comp *component, def *subflow) {
	c := f.c
	comp.ends = map[string]end{}
	comp.body = c.newBody(f.env(), comp.stmt, nil)
	if !c.usable(def, comp.stmt) {
		f.tangled = true
		return
	}
	b, before := comp.body, c.faults
	b.kind = &spec.Kind{About: spec.About{Name: def.Name.Text, MinInputs: 1, MaxInputs: 1}, Class: ir.ClassTransform}
	for _, input := range def.inputs[1:] {
		b.kind.Properties = append(b.kind.Properties, spec.Property{Name: input.Name.Text, Form: spec.FormInput, Required: true, Doc: input.Description})
	}
	for _, p := range def.params {
		b.kind.Properties = append(b.kind.Properties, spec.Property{Name: p.Name.Text, Required: p.fallback == nil, Doc: p.Description})
	}
	f.connect(comp)
	arguments := b.subflowArguments(def, comp)
	if !b.blind {
		b.checkNeeds(def)
	}
	if b.blind || c.faults > before {
		return
	}
	inner := f.open(def, comp.Name+"/", arguments, comp.stmt)
	for i, line := range def.inputs {
		input := inner.names[line.Name.Text]
		input.Outputs = []ir.Port{{Columns: b.inputs[i].Columns}}
		input.ends = map[string]end{"": {comp.reads[i], comp.Inputs[i].Output}}
	}
	comp.ends, comp.outputs = inner.checkMembers(def)
	if comp.known = !slices.ContainsFunc(inner.members, func(m *component) bool { return !m.known }) && c.faults == before; comp.known {
		comp.inner, comp.Outputs = inner, narrowedPorts(comp.outputs)
		inner.warnOfOverwritten(def, b.inputs[0])
		for output := range comp.ends {
			f.export(comp, output)
		}
	}
}

// export notes in the IR what an output of a use stands for.
func (f *flow) export(use *component, output string) {
	to := end{use, output}
	for to.component != nil && to.ends != nil {
		to = to.ends[to.output]
	}
	if to.component == nil {
		return
	}
	if f.step.Exports == nil {
		f.step.Exports = map[string]ir.Input{}
	}
	f.step.Exports[strings.TrimSuffix(use.Name+"."+output, ".")] = ir.Input{Component: to.Name, Output: to.output}
}

// warnOfOverwritten finds a column that should pass through, but has the name of one that the
// subflow adds for itself. Neither the subflow's author nor its user need know of the other's.
func (f *flow) warnOfOverwritten(def *subflow, given spec.Port) {
	defer f.c.within(f.uses)()
	passing := slices.DeleteFunc(types.Names(given.Columns), func(name string) bool { return types.Index(def.needs[0], name) >= 0 })
	for _, comp := range f.members {
		if !comp.onMainPath || !comp.keepsInput() {
			continue
		}
		for _, line := range comp.stmt.Body {
			name := line.Name.Text
			if line.Keyword != syntax.Column || line.Value == nil || !slices.Contains(passing, name) {
				continue
			}
			passing = slices.DeleteFunc(passing, func(other string) bool { return other == name })
			f.c.report(diag.Warningf(doubtfulProperty, line.Name.Span, "the column %q of %s is lost, because the subflow computes one of that name", name, given.Name).
				WithRemedy("rename or drop it in a select above; or, if it is meant to be replaced, declare it in the subflow's input"))
		}
	}
}

// keepsInput reports whether a transform adds to its input's columns, as a derive does.
func (comp *component) keepsInput() bool {
	return len(comp.body.inputs) > 0 && slices.ContainsFunc(comp.outputs, func(o spec.Output) bool {
		return !slices.ContainsFunc(comp.body.inputs[0].Columns, func(c types.Column) bool { return types.Index(o.Columns, c.Name) < 0 })
	})
}

func (c *checker) usable(def *subflow, use *syntax.Statement) bool {
	if def.state == underWay {
		c.report(diag.Errorf(cycle, use.Kind.Span, "the subflow %q uses itself, directly or through others", def.Name.Text).
			WithRemedy("move what they share to another subflow").WithNote(def.Name.Span, "it is declared here"))
		return false
	}
	c.checkAlone(def)
	if def.broken || c.inlined > maxExpanded {
		c.faults++
		return false
	}
	if c.inlined += len(def.components); c.inlined > maxExpanded {
		c.errorf(limitExceeded, use.Kind.Span, "nest them less, or move dataflows to a child package", "the subflows stand for more than %d components", maxExpanded)
		return false
	}
	return true
}

func (b *body) subflowArguments(def *subflow, use *component) map[string]*symbol {
	for _, line := range b.stmt.Body {
		switch {
		case line.Keyword == syntax.From:
		case line.Keyword != syntax.Property || line.Broken:
			b.c.misplacedStatement(line, b.title())
		case !b.first(line) || spec.Find(b.kind.Properties, line.Name.Text) != nil:
		case line.Name.Text == errorLimitProperty:
			use.readErrorLimit(line)
		default:
			b.unknownProperty(line, b.title(), append(propertyNames(b.kind.Properties), errorLimitProperty))
		}
	}
	b.checkRequired(nil)
	e := b.env
	if len(b.inputs) > 0 {
		e.unreachable = b.inputs[0].Columns
	}
	arguments := map[string]*symbol{}
	for _, p := range def.params {
		switch line := b.written[p.Name.Text]; {
		case line == nil:
			arguments[p.Name.Text] = p.fallback
		case p.typ.Kind == types.Connection:
			arguments[p.Name.Text] = b.c.findBare(e.scope, line.Value, "connection", is(connectionSort))
		default:
			arguments[p.Name.Text] = b.c.evaluate(p, e, line.Value, false)
		}
	}
	return arguments
}

// checkNeeds compares the inputs of a use with those that the subflow declares.
func (b *body) checkNeeds(def *subflow) {
	for i, input := range def.inputs {
		port, at := b.inputs[i], b.stmt.Kind.Span
		if i > 0 {
			at = b.spanOf(input.Name.Text)
		}
		for _, need := range def.needs[i] {
			var d diag.Diagnostic
			if j := types.Index(port.Columns, need.Name); j < 0 {
				d = diag.Errorf(unknownColumn, at, "%s needs the column %q, and the rows of %s have none", def.Name.Text, need.Name, port.Name)
			} else if has := port.Columns[j].Type; has.Kind != need.Type.Kind || !widens(has, need.Type) || addsNull(has, need.Type) {
				d = diag.Errorf(typeMismatch, at, "%s needs the column %q as %s, and in %s it is %s", def.Name.Text, need.Name, need.Type, port.Name, has)
			} else {
				continue
			}
			declared := input.Name.Span
			if k := slices.IndexFunc(input.Body, func(s *syntax.Statement) bool { return s.Name.Text == need.Name }); k >= 0 {
				declared = input.Body[k].Name.Span
			}
			b.c.report(d.WithRemedy("compute it in a derive above, as `column %s: %s = …`", need.Name, need.Type).WithNote(declared, "it is asked for here"))
		}
	}
}

// open declares the inputs and the components of a subflow. Without a use, it is checked alone.
func (f *flow) open(def *subflow, prefix string, arguments map[string]*symbol, use *syntax.Statement) *flow {
	scope := &step{Step: &ir.Step{}, outer: f.c.root, names: arguments, subflow: def}
	inner := &flow{c: f.c, step: f.step, prefix: prefix, names: map[string]*component{}}
	var reader *step
	if use != nil {
		inner.uses, reader = append(slices.Clip(f.uses), expansion{def, use}), f.env().reader
	}
	inner.env = func() env { return env{scope: scope, reader: reader, uses: &uses{}} }
	var above *component
	for i, line := range def.inputs {
		input := inner.declare(line, nil)
		input.state, input.known = done, true
		if i == 0 {
			above, input.onMainPath = input, true
		}
	}
	for _, line := range def.components {
		above = inner.declare(line, above)
	}
	return inner
}

// checkMembers checks the components of a subflow, and returns its outputs.
func (f *flow) checkMembers(def *subflow) (map[string]end, []spec.Output) {
	defer f.c.within(f.uses)()
	ends := map[string]end{}
	for _, comp := range f.members {
		if f.check(comp); comp.Class != ir.ClassTransform {
			continue
		}
		if delete(ends, ""); comp.port("") != nil {
			ends[""] = end{comp, ""}
		}
	}
	for _, line := range def.outputs {
		f.c.refuseReserved(line.Name, []string{"rows", ir.Errors})
		name := line.Name.Text
		if name == mainOutput {
			name = ""
		}
		if to, ok := f.exported(line.Value); ok {
			ends[name] = to
		} else {
			f.tangled = true
		}
	}
	var outputs []spec.Output
	for _, name := range slices.Sorted(maps.Keys(ends)) {
		to := ends[name]
		mustRead := to.output == "" || to.output == ir.Errors || slices.ContainsFunc(to.outputs, func(o spec.Output) bool { return o.Name == to.output && o.MustRead })
		outputs = append(outputs, spec.Output{Name: name, Columns: to.port(to.output).Columns, MustRead: mustRead && !to.readFrom[to.output]})
	}
	for _, to := range ends {
		to.reach(to.output)
	}
	return ends, outputs
}

// exported finds what an output line names.
func (f *flow) exported(x syntax.Expr) (end, bool) {
	base, parts := splitChain(x)
	name, ok := base.(*syntax.Name)
	if !ok || len(parts) > 1 {
		f.c.wrongForm(x, "the name of a component or of its output", "write the bare name, without quotes")
		return end{}, false
	}
	to := end{component: f.names[name.Text]}
	var output syntax.Ident
	if len(parts) == 1 {
		to.output, output = parts[0].Text, parts[0].Ident
	}
	f.c.files.notes.noteOutput(to.component, identOf(name), output)
	switch {
	case to.component == nil:
		f.c.errorf(unknownName, name.At, f.c.choose(name.Text, slices.Sorted(maps.Keys(f.names))), "no component of this subflow is called %q", name.Text)
	case !to.known:
	case to.output == ir.Errors && to.inner != nil:
		to.reach(to.output)
		return to, to.port(to.output) != nil
	case to.port(to.output) == nil:
		f.c.errorf(unknownOutput, x.Span(), f.c.choose(to.output, to.outputNames("")), "%q has no output %q", name.Text, to.output)
	default:
		return to, true
	}
	return end{}, false
}

// subflowCount counts the rows of the inner output that an output of a use stands for.
func (c *checker) subflowCount(e env, s *step, use *component, output string, at diag.Span) value {
	if !use.known {
		return c.muted(at)
	}
	to := end{use, output}
	for to.ends != nil {
		next, ok := to.ends[to.output]
		if !ok {
			return c.fail(unknownMember, at, "count an output that the dataflow reads", "%q has no such rows to count", use.Name)
		}
		to = next
	}
	name := to.Name
	if to.output != "" {
		name += "." + to.output
	}
	return c.leaf(e, at, ir.Expr{Op: ir.Outcome, Ref: ir.Ref{Scope: s.Path}, Name: name + ".rows", Type: types.Of(types.Int)})
}
