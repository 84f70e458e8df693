package check

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// property adds a property to the instance, unless it has a mistake.
func (b *body) property(p *spec.Property, line *syntax.Statement) {
	c := b.c
	if line.Broken {
		c.faults++
		return
	}
	if p.Rows {
		return // see rowsProperty
	}
	before := c.faults
	given := ir.Property{Name: p.Name, Pos: c.pos(line.Span)}
	switch p.Form {
	case spec.FormConnection:
		given.Value = b.connection(p, line.Value)
	case spec.FormVariable:
		given.Targets = b.targets([]syntax.Expr{line.Value})
	case spec.FormVariables:
		given.Targets = b.targets(itemsOf(line.Value))
	case spec.FormCondition:
		given.Value = c.condition(b.rowEnv(b.inputs), line.Value).Expr
	case spec.FormInput:
		given.Input = b.inputNumbers[p.Name]
	case spec.FormKeys:
		given.Keys = b.keys(p, itemsOf(line.Value))
	default:
		given.Value = b.value(p, line.Value).Expr
	}
	if c.faults == before {
		b.valueSpans[given.Pos] = line.Value.Span()
		b.instance.Properties = append(b.instance.Properties, given)
	}
}

func (b *body) value(p *spec.Property, x syntax.Expr) value {
	c, e := b.c, b.env
	if p.Form == spec.FormRowExpr {
		e = b.rowEnv(b.inputs)
	} else if len(b.inputs) > 0 {
		e.unreachable = b.inputs[0].Columns
	}
	if name, bare := x.(*syntax.Name); bare && p.Form == spec.FormValue && p.Type.Kind == types.String && b.namesNothing(name.Text) {
		return c.fail(unknownName, name.At, fmt.Sprintf("put text in quotes, as in %s = %q, or declare the variable", p.Name, name.Text),
			"no variable here is called %q", name.Text)
	}
	v := c.expression(e, x)
	want := p.Type
	switch {
	case v.invalid():
		return v
	case p.Form == spec.FormMap && v.Type.Kind != types.Record:
		c.wrongForm(x, "a map", `write it as {NAME: "value"}`)
		return v
	case p.Form == spec.FormMap:
		want = types.RecordOf(slices.Clone(v.Type.Fields))
		for i := range want.Fields {
			want.Fields[i].Type = types.Of(types.String)
		}
	case p.Form != spec.FormValue:
		want = v.Type
	}
	// `enabled` is a condition, which may test a secret.
	want.Secret = p.Secret && want.Kind != types.Path || p == spec.Find(stepOptions, "enabled")
	v = c.assign(v, want, target{what: "the property " + p.Name, property: true})
	if p.Literal && !v.invalid() {
		if _, ok := c.constant(v.Expr); !ok {
			c.errorf(notLiteral, v.at, "write the value itself", "%s must be known before the run", p.Name)
		}
	}
	return v
}

// namesNothing reports whether a word is neither in use here nor near the name of a variable.
func (b *body) namesNothing(word string) bool {
	if b.c.incomplete || len(b.c.mistakes) >= maxSuggestions || b.env.row != nil || b.env.scope.lookup(word) != nil {
		return false
	}
	isColumn := len(b.inputs) > 0 && types.Index(b.inputs[0].Columns, word) >= 0
	isRoot := slices.Contains([]string{"row", "vars", "event", "system"}, word)
	return !isColumn && !isRoot && diag.Nearest(word, b.env.scope.visible(sort.isVariable)) == ""
}

func (b *body) connection(p *spec.Property, x syntax.Expr) *ir.Expr {
	c := b.c
	if _, null := x.(*syntax.Null); null && p.Name == "transaction" {
		return c.literal(x.Span(), types.Of(types.Null).OrNull(), types.Value{Null: true}).Expr
	}
	sym := c.findBare(b.env.scope, x, "connection", is(connectionSort))
	if sym == nil {
		return nil
	}
	kind := c.catalog.Kind(ir.ClassConnection, sym.stmt.Kind.Text)
	switch {
	case kind == nil:
		c.faults++
	case p.Accepts != "" && !slices.Contains(kind.Provides, p.Accepts):
		c.errorf(typeMismatch, x.Span(), "name a "+p.Accepts+" connection",
			"%s needs a %s connection, and %q is of the kind %s", p.Name, p.Accepts, sym.name.Text, kind.Name)
	}
	b.connections[sym.ref()] = kind
	c.loadScan(sym)
	return c.connect(sym, x).Expr
}

func (c *checker) connect(sym *symbol, x syntax.Expr) value {
	v := c.node(x.Span(), ir.Connect, types.Of(types.Connection))
	v.Ref, c.nameSpans[v.Pos] = sym.ref(), x.Span()
	return v
}

// itemsOf returns the items of a written list, or else the expression alone.
func itemsOf(x syntax.Expr) []syntax.Expr {
	if list, ok := x.(*syntax.List); ok {
		return list.Items
	}
	return []syntax.Expr{x}
}

func (b *body) targets(items []syntax.Expr) []ir.Target {
	var targets []ir.Target
	var names []*syntax.Name
	for _, item := range items {
		name, ok := item.(*syntax.Name)
		if !ok {
			b.c.wrongForm(item, "the name of a variable", "write the bare name, without quotes")
			continue
		}
		ident := identOf(name)
		if i := slices.IndexFunc(names, func(n *syntax.Name) bool { return n.Text == name.Text }); i >= 0 {
			b.c.duplicate(ident, names[i].At, "the variable", "assign each variable once")
		} else if target, ok := b.c.assignable(b.env, ident); ok {
			targets, names = append(targets, target), append(names, name)
		}
	}
	return targets
}

func (b *body) keys(p *spec.Property, items []syntax.Expr) []ir.Key {
	var keys []ir.Key
	seen := map[string]syntax.Ident{}
	for _, item := range items {
		descending := false
		if call, ok := item.(*syntax.Call); ok && p.Ordered && call.Func.Text == "desc" && len(call.Args) == 1 {
			item, descending = call.Args[0], true
		}
		name, ok := columnName(item)
		if !ok {
			b.c.wrongForm(item, "the name of a column", `write the bare name, or row["a name with spaces"]; compute a value in a derive first`)
			continue
		}
		if first, twice := seen[name.Text]; twice {
			b.c.duplicate(name, first.Span, "the column", "name it once")
		} else if p.Written || !b.c.column(b.rowEnv(b.inputs), 0, name, name.Span).invalid() {
			seen[name.Text] = name
			keys = append(keys, ir.Key{Name: name.Text, Descending: descending})
		}
	}
	return keys
}

// columnName reads `name`, `row.name` and `row["name"]`.
func columnName(x syntax.Expr) (syntax.Ident, bool) {
	base, parts := splitChain(x)
	name, ok := base.(*syntax.Name)
	switch {
	case ok && len(parts) == 0:
		return identOf(name), true
	case ok && len(parts) == 1 && name.Text == "row":
		return parts[0].Ident, true
	}
	return syntax.Ident{}, false
}

func (b *body) rowEnv(inputs []spec.Port) env {
	e := b.env
	if len(inputs) > 0 || b.blind {
		e.row = &row{owner: b, inputs: inputs, blind: b.blind}
		for _, i := range b.inputNumbers {
			e.row.ownReference = e.row.ownReference || i > 0 && i < len(inputs) && inputs[i].Name == inputs[0].Name
		}
	}
	return e
}
