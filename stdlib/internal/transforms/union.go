package transforms

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type unionProperties struct{}

func (*unionProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: true, PassesAll: true}
}

var unionKind = plugin.NewTransform(spec.Def[unionProperties]{
	About: spec.About{
		Name: "union", MinInputs: 2, MaxInputs: -1,
		Doc: "Gives the rows of each input in turn. Columns are matched by name, and a missing one is null.",
	},
	Outputs: func(_ *unionProperties, c spec.Checker) []spec.Output {
		return []spec.Output{{Columns: UnionColumns(c, "union")}}
	},
}, func(flow plugin.Flow, _ *unionProperties) (plugin.Transform, error) {
	return workers(func(input int, out plugin.Output) (plugin.Worker, error) {
		return NewAligner(flow.Inputs()[input], flow.Outputs()[0], out)
	}), nil
})

// UnionColumns returns the columns of all the inputs, matched by name, for a transform of some kind.
func UnionColumns(c spec.Checker, kind string) []types.Column {
	var columns []types.Column
	for _, input := range c.Inputs() {
		for _, column := range input.Columns {
			i := types.Index(columns, column.Name)
			if i < 0 {
				columns = append(columns, column)
			} else if common, ok := types.Unify(columns[i].Type, column.Type); ok {
				columns[i].Type = common
			} else {
				c.Errorf("", "convert it in a derive above the "+kind, "column %s is %s in %s, but %s in an earlier input",
					column.Name, column.Type, input.Name, columns[i].Type)
			}
		}
	}
	for _, input := range c.Inputs() {
		for i, column := range columns {
			if types.Index(input.Columns, column.Name) < 0 {
				columns[i].Type.Nullable = true
			}
		}
	}
	return columns
}

// NewAligner returns a worker that emits its rows with the columns that UnionColumns gave.
func NewAligner(input, output []types.Column, out plugin.Output) (plugin.Worker, error) {
	fitter, err := NewFitter(input, output)
	if err != nil {
		return nil, err
	}
	var result vec.Batch
	var faults vec.Faults
	return process(func(b *vec.Batch) error {
		faults = faults[:0]
		result = vec.Batch{Cols: fitter.Apply(b, &faults), Len: b.Len, Rows: b.Rows, Origin: b.Origin}
		if faults = faults.Sorted(); len(faults) > 0 {
			// Such a row cannot go to `.errors`, whose columns are those of the first input.
			return plugin.Errorf(faults[0].Code, "column %s: %s", faults[0].Column, faults[0].Message)
		}
		return out.Emit(0, &result)
	}), nil
}
