package check

import (
	"math"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

const elementName = "#"

func (c *checker) exprs(e env, list []syntax.Expr) []value {
	values := make([]value, len(list))
	for i, x := range list {
		values[i] = c.expr(e, x)
	}
	return values
}

func (c *checker) list(e env, x *syntax.List) value {
	if len(x.Items) == 0 {
		return c.node(x.At, ir.List, types.ListOf(types.Of(types.Null)))
	}
	items := c.exprs(e, x.Items)
	t := listOf(c.unify(items, "the items"))
	return c.node(x.At, ir.List, t, items...)
}

func (c *checker) record(e env, x *syntax.Map) value {
	if len(x.Entries) > maxColumns {
		return c.fail(limitExceeded, x.At, "keep so many values in a file or a table", "a map has at most %d entries", maxColumns)
	}
	fields, values := make([]types.Column, len(x.Entries)), make([]value, len(x.Entries))
	for i, entry := range x.Entries {
		key, ok := entry.Key.(*syntax.String)
		if !ok {
			return c.fail(notLiteral, entry.Key.Span(), "write the name itself", "the keys of a map are the names of its fields, so they must be literals")
		}
		if j := types.Index(fields[:i], key.Value); j >= 0 {
			c.duplicate(syntax.Ident{Text: key.Value, Span: key.At}, x.Entries[j].Key.Span(), "the key", "remove one of them")
			return c.muted(x.At)
		}
		values[i] = c.expr(e, entry.Value)
		fields[i] = types.Column{Name: key.Value, Type: plain(values[i].Type)}
	}
	return c.node(x.At, ir.Record, types.RecordOf(fields), values...)
}

func (c *checker) index(e env, x *syntax.Index) value {
	list, index := c.expr(e, x.X), c.expr(e, x.Index)
	switch {
	case list.invalid():
		return c.muted(x.At)
	case list.Type.Kind != types.List:
		return c.fail(badOperand, x.At, "slice a string, as in s[0:1]; name a record's field with a literal", "only a list has numbered items, and this is %s", list.Type)
	}
	return c.strict(x.At, ir.Index, *list.Type.Elem, list, c.asInt(index, "an index"))
}

func (c *checker) slice(e env, x *syntax.Slice) value {
	bound := func(written syntax.Expr, absent int64) value {
		if written == nil {
			return c.intLiteral(x.At, absent)
		}
		return c.asInt(c.expr(e, written), "the bound of a slice")
	}
	whole, from, to := c.expr(e, x.X), bound(x.From, 0), bound(x.To, math.MaxInt64)
	if whole.Type.Kind == types.Path {
		whole = c.convert(whole, types.Of(types.String))
	}
	if k := whole.Type.Kind; k != types.List && k != types.String && k != types.Invalid {
		return c.fail(badOperand, x.At, "convert it with string()", "only a list or a string can be sliced, and this is %s", whole.Type)
	}
	return c.strict(x.At, ir.Slice, whole.Type, whole, from, to)
}

func (c *checker) element(e env, x *syntax.Element) value {
	switch {
	case e.element == nil:
		return c.fail(misplaced, x.At, "use it in the second argument of a function such as map or filter", "# is the item of a list, and there is none here")
	case x.Name != "":
		return c.fail(unknownName, x.At, "for positions, go over the range 0..len(list) - 1", "there is no #%s", x.Name)
	}
	return c.leaf(e, x.At, ir.Expr{Op: ir.Local, Name: elementName, Type: *e.element})
}

// each checks a function that evaluates its second argument for each item of its first.
func (c *checker) each(e env, name string, x *syntax.Call) value {
	list := c.expr(e, x.Args[0])
	if !list.invalid() && list.Type.Kind != types.List {
		list = c.fail(badArgument, list.at, "give it a list", "%s goes over a list, and this is %s", x.Func.Text, list.Type)
	}
	var elem types.Type
	if !list.invalid() {
		elem = *list.Type.Elem
		elem.Secret = list.Type.Secret
	}
	e.element = &elem
	e.present = slices.DeleteFunc(slices.Clone(e.present), func(p place) bool { return p.op == ir.Local && p.name == elementName })
	body := c.expr(e, x.Args[1])
	if name != "map" {
		body = c.asBool(body)
	}
	t := boolType
	switch name {
	case "map":
		t = listOf(body.Type)
	case "filter":
		kept := elem
		kept.Nullable = elem.Nullable && !slices.Contains(notNullWhen(body.Expr, true, false), place{op: ir.Local, name: elementName})
		t = listOf(kept)
	case "count":
		t = types.Of(types.Int)
	case "find":
		t = elem.OrNull()
	}
	t.Nullable = t.Nullable || list.Type.Nullable
	v := c.node(x.At, ir.Each, t, list, body)
	v.Name = name
	return v
}
