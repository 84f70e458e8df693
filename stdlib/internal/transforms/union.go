package transforms

import (
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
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

// aligner gives an input's rows the columns of the output.
type aligner struct {
	out        plugin.Output
	columns    []types.Column
	from       []int // the input's column for each, or -1
	converters []*convert.Converter
	owned      []*vec.Vector
	result     vec.Batch
	faults     vec.Faults
}

// NewAligner returns a worker that emits its rows with the columns that UnionColumns gave.
func NewAligner(input, output []types.Column, out plugin.Output) (plugin.Worker, error) {
	a := &aligner{
		out: out, columns: output, owned: vec.NewBatch(output).Cols,
		from: make([]int, len(output)), converters: make([]*convert.Converter, len(output)),
	}
	a.result.Cols = make([]*vec.Vector, len(output))
	for c, column := range output {
		if a.from[c] = types.Index(input, column.Name); a.from[c] < 0 {
			continue
		}
		var err error
		if a.converters[c], err = convert.New(input[a.from[c]].Type, column.Type); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return a, nil
}

func (a *aligner) Process(b *vec.Batch) error {
	a.faults = a.faults[:0]
	for c, converter := range a.converters {
		column := a.owned[c]
		switch {
		case converter == nil:
			column.Fill(b.Len, vec.Value{Null: true})
		case converter.Unchanged():
			column = b.Cols[a.from[c]]
		default:
			column.Reset(b.Len)
			converter.Convert(column, b.Cols[a.from[c]], b.Rows, &a.faults)
			a.faults.Blame(a.columns[c].Name)
		}
		a.result.Cols[c] = column
	}
	if faults := a.faults.Sorted(); len(faults) > 0 {
		// Such a row cannot go to `.errors`, whose columns are those of the first input.
		return plugin.Errorf(faults[0].Code, "column %s: %s", faults[0].Column, faults[0].Message)
	}
	a.result.Len, a.result.Rows, a.result.Origin = b.Len, b.Rows, b.Origin
	return a.out.Emit(0, &a.result)
}
