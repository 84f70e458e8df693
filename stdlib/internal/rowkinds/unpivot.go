package rowkinds

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/transforms"
)

type unpivotProperties struct {
	Columns     spec.Keys `is:"required" doc:"The columns that each become a row."`
	Labels      []string  `is:"literal" doc:"What stands for each of them in the name column; by default its name."`
	NameColumn  string    `default:"name" is:"literal" doc:"The new column that tells which one a row came from."`
	ValueColumn string    `default:"value" is:"literal" doc:"The new column that holds its value."`
	KeepNulls   bool      `default:"false" is:"literal" doc:"With true, a null becomes a row too."`
}

var unpivotKind = plugin.NewTransform(spec.Def[unpivotProperties]{
	About:   spec.About{Name: "unpivot", Doc: "Turns columns into rows of a name and a value."},
	Outputs: unpivotOutputs,
}, func(flow plugin.Flow, p *unpivotProperties) (plugin.Transform, error) {
	return unpivot{flow, p}, nil
})

func unpivotOutputs(p *unpivotProperties, c spec.Checker) []spec.Output {
	input := c.Inputs()[0].Columns
	if len(p.Columns) == 0 {
		c.Errorf("columns", "name at least one", "there are no columns to turn into rows")
		return nil
	}
	if c.Given("labels") && len(p.Labels) != len(p.Columns) {
		c.Errorf("labels", "give one for each", "there are %d labels for %d columns", len(p.Labels), len(p.Columns))
	}
	value := input[types.Index(input, p.Columns[0].Name)].Type
	for _, key := range p.Columns[1:] {
		next := input[types.Index(input, key.Name)].Type
		common, ok := types.Unify(value, next)
		if !ok {
			c.Errorf("columns", "convert them to one type in a derive above", "column %s is %s, but those before it are %s", key.Name, next, value)
			return nil
		}
		value = common
	}
	value.Nullable = value.Nullable && p.KeepNulls
	columns := slices.DeleteFunc(slices.Clone(input), func(column types.Column) bool {
		return slices.Contains(p.Columns, ir.Key{Name: column.Name})
	})
	columns = addColumn(c, columns, "name_column", p.NameColumn, types.Of(types.String))
	return []spec.Output{{Columns: addColumn(c, columns, "value_column", p.ValueColumn, value)}}
}

type unpivot struct {
	flow plugin.Flow
	*unpivotProperties
}

func (t unpivot) NewWorker(_ int, out plugin.Output) (_ plugin.Worker, err error) {
	w := &unpivoter{multiplier: newMultiplier(t.flow, out, 2), labels: t.Labels, keepNulls: t.KeepNulls}
	wanted := make([]types.Column, len(t.Columns))
	for k, key := range t.Columns {
		wanted[k] = types.Column{Name: key.Name, Type: w.added[1].Type.OrNull()}
	}
	if len(w.labels) == 0 {
		w.labels = types.Names(wanted)
	}
	w.values, err = transforms.NewFitter(t.flow.Inputs()[0], wanted)
	return w, err
}

type unpivoter struct {
	multiplier
	values    *transforms.Fitter
	labels    []string
	keepNulls bool
	faults    vec.Faults
}

func (w *unpivoter) Process(b *vec.Batch) error {
	w.faults = w.faults[:0]
	values := w.values.Apply(b, &w.faults)
	return sift(w.out, b, w.faults.Sorted(), func(rows []int32) error {
		for _, i := range rows {
			for k, column := range values {
				if column.IsNull(i) && !w.keepNulls {
					continue
				}
				cell, err := w.add(b, i)
				if err != nil {
					return err
				}
				w.added[0].Strs[cell] = w.labels[k]
				copyCell(w.added[1], cell, column, i)
			}
		}
		return w.emit(b)
	})
}
