package check

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

// rowsProperty checks the property that holds a source's rows, once its columns are known.
func (b *body) rowsProperty() {
	i := slices.IndexFunc(b.kind.Properties, func(p spec.Property) bool { return p.Rows })
	if i < 0 {
		return
	}
	p, c := &b.kind.Properties[i], b.c
	line, columns := b.written[p.Name], spec.Computed(b.instance.Columns).Columns()
	if line == nil || line.Broken || len(columns) == 0 && b.written["schema"] != nil ||
		slices.ContainsFunc(columns, func(column types.Column) bool { return column.Type.Kind == types.Invalid }) {
		return
	}
	before := c.faults
	var v value
	if list, written := line.Value.(*syntax.List); len(columns) == 0 {
		v = b.value(p, line.Value)
		v = c.assign(v, v.Type.NotNull(), target{what: "the property " + p.Name, property: true})
	} else if written {
		rows := make([]value, len(list.Items))
		for k, item := range list.Items {
			rows[k] = c.writtenRow(b.env, item, columns)
		}
		v = c.node(list.At, ir.List, types.ListOf(types.RecordOf(columns)), rows...)
	} else {
		v = c.expression(b.env, line.Value)
		item := types.RecordOf(columns)
		if len(columns) == 1 && v.Type.Kind == types.List && v.Type.Elem.Kind != types.Record {
			item = columns[0].Type
		}
		v = c.assign(v, types.ListOf(item), target{what: "the property " + p.Name, property: true})
	}
	if c.faults == before {
		given := ir.Property{Name: p.Name, Pos: c.pos(line.Span), Value: v.Expr}
		b.valueSpans[given.Pos] = line.Value.Span()
		b.instance.Properties = append(b.instance.Properties, given)
	}
}

// writtenRow checks a map of values by column, a list of them in order or, for one column, a value.
// Each is checked on its own, so that a mistake is reported where it stands.
func (c *checker) writtenRow(e env, x syntax.Expr, columns []types.Column) value {
	cells, names := make([]syntax.Expr, len(columns)), types.Names(columns)
	before := c.faults
	if entries, isMap := x.(*syntax.Map); isMap {
		for _, entry := range entries.Entries {
			c.placeEntry(cells, names, entry.Key, entry.Value)
		}
	} else if items := itemsOf(x); len(items) == len(columns) {
		cells = items
	} else {
		c.errorf(typeMismatch, x.Span(), "write ["+strings.Join(names, ", ")+"], or a map such as {"+names[0]+": …}",
			"there are %d columns, and this row has a value for %d", len(columns), len(items))
	}
	if c.faults > before {
		return c.muted(x.Span())
	}
	fields := make([]value, len(columns))
	for k, column := range columns {
		switch {
		case cells[k] != nil:
			fields[k] = c.assign(c.expression(e, cells[k]), column.Type, target{what: fmt.Sprintf("the column %q", column.Name), property: true, readsText: true})
		case column.Type.Nullable:
			fields[k] = c.literal(x.Span(), column.Type, types.Value{Null: true})
		default:
			fields[k] = c.fail(maybeNull, x.Span(), "give one; only a type that ends in ? may be left out", "this row has no value for the column %q", column.Name)
		}
	}
	return c.node(x.Span(), ir.Record, types.RecordOf(columns), fields...)
}

func (c *checker) placeEntry(cells []syntax.Expr, names []string, key, cell syntax.Expr) {
	name, ok := key.(*syntax.String)
	if !ok {
		c.errorf(notLiteral, key.Span(), "write the name itself", "the keys of a row are the names of columns, so they must be literals")
		return
	}
	switch k := slices.Index(names, name.Value); {
	case k < 0:
		c.errorf(unknownColumn, name.At, c.suggest(name.Value, func() []string { return names }, "declare it with a `column` line"), "there is no column %q", name.Value)
	case cells[k] != nil:
		c.duplicate(syntax.Ident{Text: name.Value, Span: name.At}, cells[k].Span(), "the key", "remove one of them")
	default:
		cells[k] = cell
	}
}
