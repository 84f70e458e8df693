package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// component is a source, a transform or a destination while it is checked.
type component struct {
	*ir.Component
	stmt  *syntax.Statement
	above *component
	body  *body
	state progress

	reads     []*component
	outputs   []spec.Output
	known     bool // whether its outputs are
	readFrom  map[string]bool
	random    diag.Span  // a random value, here or upstream
	unordered *component // a source that may give these rows in another order next time

	// ends is set for what only stands for other components: a use of a subflow, or an input in one.
	ends map[string]end
	// inner is the flow that a use of a subflow stands for.
	inner *flow
	// rejecting holds the components whose bad rows make up such a use's `.errors`.
	rejecting []*component
	// onMainPath says that the rows descend from the first input of the subflow around it.
	onMainPath bool
}

// flow checks the components of one dataflow.
type flow struct {
	c    *checker
	step *step
	// A subflow's components have a flow of their own, and its name before theirs.
	env     func() env
	prefix  string
	names   map[string]*component
	members []*component
	uses    []expansion
	// tangled says that a path is in doubt, so an output may only seem unread.
	tangled bool
}

func (c *checker) checkDataflow(s *step, lines []*syntax.Statement) {
	s.components = map[string]*component{}
	f := &flow{c: c, step: s, names: s.components, env: func() env { return c.around(s) }}
	var above *component
	for _, line := range lines {
		switch line.Keyword {
		case syntax.Source, syntax.Transform, syntax.Destination, syntax.Unknown:
			above = f.declare(line, above)
		default:
			c.misplacedStatement(line, "a dataflow")
		}
	}
	if len(lines) == 0 && !s.stmt.Broken {
		c.errorf(missingProperty, s.stmt.Name.Span, "add a source and a destination", "the dataflow %q has no components", s.Name)
	}
	for _, comp := range f.members {
		f.check(comp)
	}
	s.flow = slices.DeleteFunc(s.flow, func(comp *component) bool { return comp.ends != nil })
	f.checkPaths()
}

// checkPaths checks what depends on all the readers of a component.
func (f *flow) checkPaths() {
	if f.tangled {
		return
	}
	defer f.c.within(f.uses)()
	for _, comp := range f.members {
		f.checkReaders(comp)
		f.checkDemands(comp)
		if comp.inner != nil {
			comp.inner.checkPaths()
		}
	}
}

func (f *flow) declare(line *syntax.Statement, above *component) *component {
	comp := &component{Component: &ir.Component{Class: ir.Class(line.Keyword)}, stmt: line, above: above, readFrom: map[string]bool{}}
	comp.Name = f.prefix + line.Name.Text
	f.c.files.notes.noteComponent(f, comp)
	if line.Keyword != syntax.Input {
		f.step.flow, f.members = append(f.step.flow, comp), append(f.members, comp)
	}
	switch first := f.names[line.Name.Text]; {
	case first == nil:
		f.names[line.Name.Text] = comp
	case line.Keyword != syntax.Unknown && first.stmt.Keyword != syntax.Unknown && line.Name.Text != "":
		f.tangled = true
		f.c.duplicate(line.Name, first.stmt.Name.Span, "the component", "rename one of them")
	}
	if line.Keyword == syntax.Unknown {
		comp.state, f.tangled = done, true
	} else {
		f.c.refuseReserved(line.Name, []string{"rows", ir.Errors, "succeeded", "failed"})
	}
	return comp
}

func (f *flow) check(comp *component) {
	if comp.state != unvisited {
		return
	}
	comp.state = underWay
	defer func() { comp.state = done }()
	c := f.c
	if def := c.subflowOf(comp.stmt); def != nil {
		f.expand(comp, def)
		return
	}
	b := c.newBody(f.env(), comp.stmt, c.kindOf(comp.stmt))
	b.instance.Name = comp.Name
	comp.body = b
	if b.kind == nil {
		f.tangled = true
		return
	}
	f.connect(comp)
	f.finish(comp)
}

// finish checks the body of a component whose inputs are found, and adds it to the dataflow.
func (f *flow) finish(comp *component) {
	b := comp.body
	comp.outputs, comp.known = b.check(f.commonProperties(comp))
	comp.Instance = *b.instance
	if comp.known && comp.Dynamic {
		comp.outputs[0].Columns = append(comp.outputs[0].Columns, ir.Undeclared(comp.Name))
	}
	if comp.known {
		comp.Outputs = append(narrowedPorts(comp.outputs), errorPort(b.inputs, comp.outputs))
	}
	for _, d := range b.demands {
		comp.Inputs[d.input].OnDemand = true
	}
	comp.random = b.env.uses.random
	if slices.ContainsFunc(comp.outputs, func(o spec.Output) bool { return o.Unordered }) {
		comp.unordered = comp
	}
	for i, input := range comp.reads {
		if comp.unordered == nil && !comp.Inputs[i].Reference {
			comp.unordered = input.unordered
		}
		if comp.random.IsZero() {
			comp.random = input.random
		}
	}
	f.step.Components = append(f.step.Components, comp.Component)
}

// commonProperties checks what every component takes, and returns the kind's own lines.
func (f *flow) commonProperties(comp *component) []*syntax.Statement {
	b := comp.body
	b.alsoTakes = []string{errorLimitProperty}
	if comp.mayWrite() {
		b.alsoTakes = append(b.alsoTakes, "transaction")
	}
	if b.kind.Dynamic {
		b.alsoTakes = append(b.alsoTakes, dynamicProperty)
	}
	var rest []*syntax.Statement
	for _, line := range comp.stmt.Body {
		switch {
		case line.Keyword == syntax.From && comp.Class != ir.ClassSource:
		case line.Keyword != syntax.Property || !slices.Contains(b.alsoTakes, line.Name.Text):
			rest = append(rest, line)
		case !b.first(line):
		case line.Name.Text == dynamicProperty:
			f.readDynamic(comp, line)
		case line.Name.Text == "transaction":
			comp.Outside = true
			if _, null := line.Value.(*syntax.Null); !null {
				f.c.wrongForm(line.Value, "null, which keeps the destination outside the transaction", "start a transaction in the dataflow or a container")
			}
		default:
			comp.readErrorLimit(line)
		}
	}
	return rest
}

func (comp *component) port(name string) *ir.Port {
	for i := range comp.Outputs {
		if comp.Outputs[i].Name == name {
			return &comp.Outputs[i]
		}
	}
	return nil
}

func (comp *component) outputNames(prefix string) []string {
	var names []string
	for _, port := range comp.Outputs {
		if port.Name != "" {
			names = append(names, prefix+port.Name)
		}
	}
	return names
}

func narrowedPorts(outputs []spec.Output) []ir.Port {
	ports := make([]ir.Port, len(outputs))
	for i, output := range outputs {
		ports[i] = ir.Port{Name: output.Name, Columns: output.Columns}
		if output.Holds == nil {
			continue
		}
		present := notNullWhen(output.Holds, true, false)
		ports[i].Columns = slices.Clone(output.Columns)
		for j, column := range output.Columns {
			if slices.Contains(present, place{op: ir.Column, name: column.Name}) {
				ports[i].Columns[j].Type.Nullable = false
			}
		}
	}
	return ports
}

func errorPort(inputs []spec.Port, outputs []spec.Output) ir.Port {
	var columns []types.Column
	if len(inputs) > 0 {
		columns = append(make([]types.Column, 0, len(inputs[0].Columns)+len(ir.ErrorColumns)), inputs[0].Columns...)
		columns = slices.DeleteFunc(columns, func(c types.Column) bool { return types.Index(ir.ErrorColumns, c.Name) >= 0 })
	}
	if slices.ContainsFunc(outputs, func(o spec.Output) bool { return o.WithoutInput }) {
		for i := range columns {
			columns[i].Type.Nullable = true
		}
	}
	return ir.Port{Name: ir.Errors, Columns: append(columns, ir.ErrorColumns...)}
}

func (f *flow) checkReaders(comp *component) {
	if comp.MaxErrorRows != nil && !comp.readFrom[ir.Errors] {
		comp.body.Errorf("max_error_rows", "add a destination with `from "+comp.Name+".errors`, or remove it",
			"max_error_rows bounds the rows of %s.errors, and nothing reads those", comp.Name)
	}
	if !comp.known {
		return
	}
	if comp.Dynamic && comp.readFrom[""] {
		f.checkCarried(comp)
	}
	for _, output := range comp.outputs {
		main := output.Name == "" && comp.Class != ir.ClassDestination
		if comp.readFrom[output.Name] || !main && !output.MustRead {
			continue
		}
		name, at := comp.Name, comp.stmt.Name.Span
		if output.Name != "" {
			name, at = name+"."+output.Name, comp.body.spanOf("case "+output.Name)
		}
		f.c.errorf(unreadOutput, at, "read them with `from "+name+"`; a discard destination drops rows on purpose", "nothing reads the rows of %s", name)
	}
}
