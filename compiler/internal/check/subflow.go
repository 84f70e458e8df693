package check

import (
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// subflow is a declared transform that is made of other components.
type subflow struct {
	*syntax.Statement
	params                      []parameter
	inputs, components, outputs []*syntax.Statement
	needs                       [][]types.Column // of each input

	state progress
	// broken says that it has a mistake of its own, and proven that all of it could be checked alone.
	broken, proven bool
}

type parameter struct {
	*syntax.Statement
	typ      types.Type
	fallback *symbol
}

// reuse is what a checker knows of subflows.
type reuse struct {
	subflows []*subflow
	byKind   map[string]*subflow
	alone    *subflow    // the one that is being checked without a use
	uses     []expansion // those under way, outermost first
	inlined  int
}

// expansion is one use of a subflow.
type expansion struct {
	def *subflow
	use *syntax.Statement
}

func (c *checker) declareSubflow(line *syntax.Statement) {
	def := &subflow{Statement: line}
	c.subflows = append(c.subflows, def)
	if c.byKind == nil {
		c.byKind = map[string]*subflow{}
	}
	if first := c.byKind[line.Name.Text]; first == nil {
		c.byKind[line.Name.Text] = def
	} else if !line.Broken {
		c.duplicate(line.Name, first.Name.Span, "the subflow", "rename one of them")
	}
}

func (c *checker) subflowOf(s *syntax.Statement) *subflow {
	if s.Keyword != syntax.Transform || s.Broken {
		return nil
	}
	return c.byKind[s.Kind.Text]
}

// checkAlone checks a subflow against the columns and the parameters that it declares.
func (c *checker) checkAlone(def *subflow) {
	if def.state != unvisited {
		return
	}
	defer c.within(nil)()
	defer func(around *subflow) { c.alone, def.state = around, done }(c.alone)
	c.alone, def.state = def, underWay
	faults, reported := c.faults, len(c.mistakes)
	if c.readSubflow(def); c.faults > faults || def.Broken {
		def.broken = true
		return
	}
	arguments := map[string]*symbol{}
	for _, p := range def.params {
		sym := c.argument(p, &ir.Expr{Op: ir.Read, Ref: ir.Ref{Name: def.Name.Text + "/" + p.Name.Text}, Type: p.typ}, uses{})
		if p.typ.Kind == types.Connection {
			sym.sort = connectionSort
		}
		arguments[p.Name.Text] = sym
	}
	outer := &flow{c: c, step: &step{Step: &ir.Step{Form: ir.Dataflow}}}
	f := outer.open(def, "", arguments, nil)
	for i, line := range def.inputs {
		f.names[line.Name.Text].Outputs = []ir.Port{{Columns: def.needs[i]}}
	}
	f.checkMembers(def)
	for _, comp := range outer.step.flow {
		comp.readFrom[ir.Errors] = true
	}
	f.checkPaths()
	f.checkInputsRead(def)
	def.broken, def.proven = c.mistakes[reported:].HasErrors(), c.faults == faults
	c.faults = faults // what only a use can tell is no fault of whatever asked for this check
}

// checkInputsRead keeps a subflow from swallowing rows: to the dataflow around it, they seem read.
func (f *flow) checkInputsRead(def *subflow) {
	for _, line := range def.inputs {
		if name := line.Name.Text; !f.tangled && !f.names[name].readFrom[""] {
			f.c.errorf(unreadOutput, line.Name.Span, "read them with `from "+name+"`, or remove the input; a discard destination drops rows on purpose",
				"nothing reads the rows of the input %s", name)
		}
	}
}

// readSubflow sorts the lines of a subflow, and reads its parameters and inputs.
func (c *checker) readSubflow(def *subflow) {
	var given []*syntax.Statement
	for _, line := range def.Body {
		switch line.Keyword {
		case syntax.Param, syntax.Input:
			given = append(given, line)
		case syntax.Output:
			def.outputs = append(def.outputs, line)
		case syntax.Source, syntax.Transform, syntax.Destination:
			def.components = append(def.components, line)
		default:
			c.misplacedStatement(line, "a subflow")
		}
	}
	def.outputs = c.distinctLines(def.outputs)
	for _, line := range c.distinctLines(given) {
		if line.Keyword == syntax.Input {
			def.inputs, def.needs = append(def.inputs, line), append(def.needs, c.neededColumns(line))
		} else {
			def.params = append(def.params, c.readParameter(line))
		}
	}
	has := func(keyword syntax.Keyword) bool {
		return slices.ContainsFunc(def.Body, func(s *syntax.Statement) bool { return s.Keyword == keyword })
	}
	if !def.Broken && (!has(syntax.Input) || !has(syntax.Transform)) {
		c.errorf(missingProperty, def.Name.Span, "declare `input NAME { column NAME: TYPE }`, and a transform below it",
			"the subflow %q needs an input and a transform", def.Name.Text)
	}
}

func (c *checker) readParameter(line *syntax.Statement) parameter {
	for _, inner := range line.Body {
		c.misplacedStatement(inner, "a param")
	}
	if line.Type.Span.Text() == "connection" {
		p := parameter{Statement: line, typ: types.Of(types.Connection)}
		if line.Value != nil {
			p.fallback = c.findBare(c.root, line.Value, "connection", is(connectionSort))
		}
		return p
	}
	p := parameter{Statement: line, typ: c.typeOf(c.root, line.Type)}
	switch {
	case line.Value != nil:
		p.fallback = c.evaluate(p, env{scope: c.root}, line.Value, true)
	case p.typ.Nullable:
		p.fallback = c.evaluate(p, env{scope: c.root}, &syntax.Null{Node: syntax.Node{At: line.Name.Span}}, true)
	}
	return p
}

// evaluate checks the value of a parameter, which the subflow then reads as a let.
func (c *checker) evaluate(p parameter, e env, x syntax.Expr, isDefault bool) *symbol {
	e.uses = &uses{}
	v := c.assign(c.expression(e, x), p.typ, target{what: "the parameter " + p.Name.Text, readsText: isDefault})
	return c.argument(p, c.exactly(v, p.typ).Expr, *e.uses)
}

func (c *checker) argument(p parameter, v *ir.Expr, used uses) *symbol {
	c.shared[v] = c.measure(v)
	return &symbol{sort: letSort, name: p.Name, stmt: p.Statement, home: c.root, state: done, typ: v.Type, value: v, uses: used}
}

// neededColumns reads the body of an input as that of a source with no other property.
func (c *checker) neededColumns(line *syntax.Statement) []types.Column {
	kind, _ := spec.NewKind(ir.ClassSource, spec.Def[struct {
		Columns spec.Declared[struct{}] `doc:"The columns that the subflow needs."`
	}]{About: spec.About{Name: "input"}}) // the declaration is fixed, and valid
	b := c.newBody(env{scope: c.root, uses: &uses{}}, line, kind)
	b.dynamic = true
	b.check(line.Body)
	columns := make([]types.Column, len(b.instance.Columns))
	for i, column := range b.instance.Columns {
		columns[i] = types.Column{Name: column.Name, Type: column.Type}
	}
	return columns
}

// within sets the uses that are under way, and returns the function that undoes that.
func (c *checker) within(uses []expansion) func() {
	before := c.uses
	c.uses = uses
	return func() { c.uses = before }
}

func (def *subflow) holds(at diag.Span) bool {
	return at.Source == def.Span.Source && at.Start.Offset >= def.Span.Start.Offset && at.End.Offset <= def.Span.End.Offset
}

// atUse moves a diagnostic from inside a subflow to the use that caused it.
func (c *checker) atUse(d diag.Diagnostic) diag.Diagnostic {
	for _, x := range slices.Backward(c.uses) {
		if x.def.holds(d.Span) {
			d = d.WithNote(d.Span, "in the subflow %s, here", x.def.Name.Text)
			d.Fixes, d.Span, d.Message = nil, x.use.Kind.Span, "in "+x.def.Name.Text+": "+d.Message
		}
	}
	return d
}

// awaitsUse reports whether a parameter's value may yet put a mistake right.
func (c *checker) awaitsUse(d diag.Diagnostic) bool {
	return c.alone != nil && d.Code == notLiteral && len(c.alone.params) > 0 && c.alone.holds(d.Span)
}

// foundByName refuses a `:name` that the run, which looks for it around the step, would not find.
func (c *checker) foundByName(e env, v value, name string) bool {
	switch {
	case e.scope != nil && e.scope.subflow != nil && v.Op != ir.Column && v.Op != ir.System:
		c.errorf(misplaced, v.at, "put it in a column with a derive, and name that column", "in a subflow, :%s must be a column", name)
	case v.Op == ir.Outcome && strings.Contains(v.Name, "/") && strings.Contains(name, "."):
		c.errorf(misplaced, v.at, "give it a name with a let, and use that", ":%s counts the rows of a subflow, which SQL cannot name", name)
	default:
		return true
	}
	return false
}
