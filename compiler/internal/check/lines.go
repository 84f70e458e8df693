package check

import (
	"fmt"
	"maps"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

// checkLines checks the column, case and set lines. sound says that the properties are.
func (b *body) checkLines(grouped map[syntax.Keyword][]*syntax.Statement, sound bool) {
	lines := func(keyword syntax.Keyword) []*syntax.Statement {
		distinct := b.c.distinctLines(grouped[keyword])
		for _, line := range distinct {
			b.written[string(keyword)+" "+line.Name.Text] = line
		}
		return distinct
	}
	for i := range b.kind.Properties {
		switch p := &b.kind.Properties[i]; p.Form {
		case spec.FormDeclared:
			b.declaredColumns(p, lines(syntax.Column))
			b.rowsProperty()
		case spec.FormComputed:
			inputs := b.inputs
			if sound {
				inputs = b.kind.ColumnScope(b.instance, b.c.literals, inputs)
			}
			b.computedColumns(p, lines(syntax.Column), inputs)
		case spec.FormCases:
			b.cases(p, lines(syntax.Case))
		case spec.FormAssignments:
			b.assignments(lines(syntax.Set))
		case spec.FormArguments:
			b.arguments(lines(syntax.Set))
		default:
		}
	}
}

// distinctLines leaves out the lines that are broken, or whose name is taken.
func (c *checker) distinctLines(lines []*syntax.Statement) []*syntax.Statement {
	if len(lines) > maxColumns {
		c.errorf(limitExceeded, lines[maxColumns].KeywordSpan, "split the work in two", "there are more than %d %s lines here", maxColumns, lines[0].Keyword)
		return nil
	}
	var distinct []*syntax.Statement
	seen := map[string]*syntax.Statement{}
	for _, line := range lines {
		switch first := seen[line.Name.Text]; {
		case line.Broken:
			c.faults++
		case first != nil:
			c.duplicate(line.Name, first.Name.Span, "the name", "rename or remove one of them")
		default:
			seen[line.Name.Text] = line
			distinct = append(distinct, line)
		}
	}
	return distinct
}

func (c *checker) newLine(line *syntax.Statement, t types.Type, v *ir.Expr) ir.Line {
	return ir.Line{Name: line.Name.Text, Type: t, Value: v, Description: line.Description, Pos: c.pos(line.Span)}
}

func (b *body) declaredColumns(p *spec.Property, lines []*syntax.Statement) {
	c, e := b.c, b.env
	named := b.written["schema"]
	if named != nil {
		if len(lines) > 0 {
			c.errorf(badColumn, lines[0].KeywordSpan, "add the column to the schema, or list every column here", "columns come from a schema or from column lines, not both")
		}
		schema := c.findBare(e.scope, named.Value, "schema", is(schemaSort))
		if schema == nil || !c.checkSchema(schema) {
			return
		}
		e.scope, lines = schema.home, schema.stmt.Body
	}
	b.instance.Columns = slices.Grow(b.instance.Columns, len(lines))
	for _, line := range lines {
		b.written["column "+line.Name.Text] = line
		column := c.newLine(line, c.declaredType(e.scope, line), nil)
		if !line.BodySpan.IsZero() || slices.ContainsFunc(p.ColumnProperties, func(option spec.Property) bool { return option.Required }) {
			options := c.lineProperties(e, line, p.ColumnProperties, named != nil)
			column.Properties = options.instance.Properties
			maps.Copy(b.valueSpans, options.valueSpans)
		}
		b.instance.Columns = append(b.instance.Columns, column)
	}
}

// lineProperties checks the body of a declared column or a case. A schema serves many kinds, so in
// one, a property that only other kinds take is passed over.
func (c *checker) lineProperties(e env, owner *syntax.Statement, properties []spec.Property, inSchema bool) *body {
	b := c.newBody(e, owner, nil)
	known := properties
	if inSchema && len(owner.Body) > 0 {
		known = c.catalog.ColumnProperties()
	}
	for _, line := range owner.Body {
		switch p := spec.Find(properties, line.Name.Text); {
		case line.Keyword != syntax.Property:
			c.misplacedStatement(line, "a "+string(owner.Keyword))
		case !b.first(line):
		case p != nil:
			b.property(p, line)
		case spec.Find(known, line.Name.Text) == nil:
			b.unknownProperty(line, "this "+string(owner.Keyword), propertyNames(known))
		}
	}
	for _, p := range properties {
		if p.Required && !b.Given(p.Name) && !slices.Contains(b.meant, p.Name) {
			c.errorf(missingProperty, owner.Name.Span, "add `{ "+p.Name+" = … }`. "+p.Doc, "the %s needs the property %q", owner.Keyword, p.Name)
		}
	}
	return b
}

func (b *body) computedColumns(p *spec.Property, lines []*syntax.Statement, inputs []spec.Port) {
	c, e := b.c, b.rowEnv(inputs)
	e.aggregates = p.Aggregates
	// A kind that streams has at least the row at hand.
	e.ungrouped = b.kind.Blocking && !slices.ContainsFunc(b.instance.Properties, func(given ir.Property) bool { return len(given.Keys) > 0 })
	for _, line := range lines {
		var v value
		if line.Value != nil {
			v = c.expression(e, line.Value)
		} else {
			v = c.column(e, 0, line.Name, line.Name.Span)
		}
		t := v.Type
		if line.Type != nil {
			t = c.typeOf(e.scope, line.Type)
			v = c.convertColumn(v, t)
		}
		switch {
		case t.Secret || v.Type.Secret:
			c.errorf(secretLeak, v.at, "leave it out, or use it as the key of hmac()", "a secret cannot enter a row")
			t = types.Type{}
		case t.Kind == types.Null || t.Kind == types.List && t.Elem.Kind == types.Null:
			c.errorf(badType, line.Name.Span, fmt.Sprintf("write it out, as in `column %s: string? = null`", line.Name.Span.Text()),
				"the type of the column %q cannot be told from its value", line.Name.Text)
			t = types.Type{}
		}
		for _, inner := range line.Body {
			c.misplacedStatement(inner, "a computed column")
		}
		b.instance.Columns = append(b.instance.Columns, c.newLine(line, t, v.Expr))
		if p.Chained && e.row != nil {
			e.row.above = append(e.row.above, types.Column{Name: line.Name.Text, Type: t})
		}
	}
}

func (b *body) cases(p *spec.Property, lines []*syntax.Statement) {
	b.caseValues = map[string]*ir.Expr{}
	for _, line := range lines {
		b.c.refuseReserved(line.Name, []string{"rows", ir.Errors, "default"})
		v := b.c.condition(b.rowEnv(b.inputs), line.Value)
		branch, options := b.c.newLine(line, v.Type, v.Expr), b.c.lineProperties(b.env, line, p.CaseProperties, false)
		branch.Properties = options.instance.Properties
		maps.Copy(b.valueSpans, options.valueSpans)
		for _, given := range branch.Properties {
			name := "case " + branch.Name + " " + given.Name
			b.written[name], b.caseValues[name] = options.written[given.Name], given.Value
		}
		b.instance.Cases = append(b.instance.Cases, branch)
	}
}

func (b *body) assignments(lines []*syntax.Statement) {
	c := b.c
	for _, line := range lines {
		variable, _ := c.assignable(b.env, line.Name)
		v := c.assign(c.expression(b.env, line.Value), variable.Type, target{what: fmt.Sprintf("the variable %q", line.Name.Text)})
		set := c.newLine(line, variable.Type, v.Expr)
		set.Ref = variable.Ref
		b.instance.Sets = append(b.instance.Sets, set)
	}
}
