package rowkinds

import (
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type expandProperties struct {
	List           spec.RowExpr `doc:"The list whose items each become a row."`
	ItemColumn     string       `default:"item" is:"literal" doc:"The new column for the item. A record's fields become columns under their own names."`
	PositionColumn *string      `is:"literal" doc:"A new column for the item's place in its list, from 0."`
	KeepEmpty      bool         `default:"false" is:"literal" doc:"With true, an empty or null list gives one row, whose new columns are null."`
	Drop           spec.Keys    `doc:"The input's columns to leave out."`
}

var expandKind = plugin.NewTransform(spec.Def[expandProperties]{
	About:   spec.About{Name: "expand", Doc: "Gives one row for each item of a list."},
	Outputs: expandOutputs,
}, func(flow plugin.Flow, p *expandProperties) (plugin.Transform, error) {
	return expand{flow, p}, nil
})

// itemColumns returns the columns that one item of a list fills.
func itemColumns(list types.Type, name string) []types.Column {
	if list.Elem.Kind != types.Record {
		return []types.Column{{Name: name, Type: *list.Elem}}
	}
	columns := slices.Clone(list.Elem.Fields)
	for c := range columns {
		columns[c].Type.Nullable = columns[c].Type.Nullable || list.Elem.Nullable
	}
	return columns
}

// setItem writes an item to a fresh cell of its itemColumns.
func setItem(columns []*vec.Vector, cell int32, item types.Value, isRecord bool) {
	for c, column := range columns {
		if isRecord && !item.Null {
			column.Set(cell, item.Items[c])
		} else {
			column.Set(cell, item)
		}
	}
}

func expandOutputs(p *expandProperties, c spec.Checker) []spec.Output {
	if p.List.Type.Kind != types.List {
		c.Errorf("list", `make one, as split(tags, ",") does`, "list takes a list, and this is %s", p.List.Type)
		return nil
	}
	columns := slices.Clone(c.Inputs()[0].Columns)
	for _, key := range p.Drop {
		columns = slices.DeleteFunc(columns, func(column types.Column) bool { return column.Name == key.Name })
	}
	isRecord := p.List.Type.Elem.Kind == types.Record
	if isRecord && c.Given("item_column") {
		c.Errorf("item_column", "remove it", "the items are records, whose fields name the new columns")
	}
	for _, column := range itemColumns(p.List.Type, p.ItemColumn) {
		column.Type.Nullable = column.Type.Nullable || p.KeepEmpty
		switch {
		case column.Type.Kind == types.Null:
			c.Errorf("list", "give it a value that is not null", "the type of the column %q cannot be told from the list", column.Name)
		case isRecord && types.Index(columns, column.Name) >= 0:
			c.Errorf("list", "rename the field, or add the column to drop", "there already is a column %q", column.Name)
		default:
			columns = addColumn(c, columns, "item_column", column.Name, column.Type)
		}
	}
	if p.PositionColumn != nil {
		columns = addColumn(c, columns, "position_column", *p.PositionColumn, types.Type{Kind: types.Int, Nullable: p.KeepEmpty})
	}
	return []spec.Output{{Columns: columns}}
}

type expand struct {
	flow plugin.Flow
	*expandProperties
}

func (t expand) NewWorker(_ int, out plugin.Output) (_ plugin.Worker, err error) {
	fields := len(itemColumns(t.List.Type, t.ItemColumn))
	added := fields
	if t.PositionColumn != nil {
		added++
	}
	w := &expander{multiplier: newMultiplier(t.flow, out, added), fields: fields, keepEmpty: t.KeepEmpty, isRecord: t.List.Type.Elem.Kind == types.Record}
	w.list, err = t.flow.Compile(t.List.Expr, plugin.SideBySide(t.flow.Inputs()))
	return w, err
}

type expander struct {
	multiplier
	list                plugin.Expression
	fields              int
	keepEmpty, isRecord bool
	faults              vec.Faults
}

func (w *expander) Process(b *vec.Batch) error {
	w.faults = w.faults[:0]
	lists, _ := w.list.Eval(b, &w.faults)
	return sift(w.out, b, w.faults.Sorted(), func(rows []int32) error {
		for _, i := range rows {
			var items []types.Value
			if !lists.IsNull(i) {
				items = lists.Items[i]
			}
			if err := w.expandRow(b, i, items); err != nil {
				return err
			}
		}
		return w.emit(b)
	})
}

func (w *expander) expandRow(b *vec.Batch, row int32, items []types.Value) error {
	if len(items) == 0 && w.keepEmpty {
		cell, err := w.add(b, row)
		setItem(w.added, cell, types.Value{Null: true}, false)
		return err
	}
	for position, item := range items {
		cell, err := w.add(b, row)
		if err != nil {
			return err
		}
		setItem(w.added[:w.fields], cell, item, w.isRecord)
		if len(w.added) > w.fields {
			w.added[w.fields].Ints[cell] = int64(position)
		}
	}
	return nil
}
