package rowkinds

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type runningProperties struct {
	By      spec.Keys     `doc:"The rows of each value of these columns have running values of their own."`
	Columns spec.Computed `is:"aggregates,required" doc:"The columns to add or replace. count, sum, avg, min, max, previous and latest cover the rows so far."`
}

var runningKind = plugin.NewTransform(spec.Def[runningProperties]{
	About: spec.About{
		Name: "running", Doc: "Adds running totals, and values of earlier rows.",
		Holds: []spec.Holding{{What: "the values of each key", With: "by", Past: spec.Fails}},
	},
	Outputs: func(p *runningProperties, c spec.Checker) []spec.Output {
		checkKeys(c, "by", p.By)
		for _, line := range p.Columns {
			var calls runningCalls
			if calls.lift(line.Value, line.Name, false); calls.err != nil {
				c.Errorf("column "+line.Name, calls.remedy, "%v", calls.err)
			}
		}
		return []spec.Output{{Columns: p.Columns.AddTo(c.Inputs()[0].Columns)}}
	},
}, openRunning)

var (
	previousFunction = earlierValue("previous", "In a running transform, gives x of the row before; null for the first row.")
	latestFunction   = earlierValue("latest", "In a running transform, gives the last x so far that is not null, which fills gaps downwards.")
)

func earlierValue(name, doc string) plugin.Extension {
	return plugin.NewFunction(spec.Function{
		Name: name, Doc: doc, Aggregate: true, SeesNulls: true, Params: []spec.Param{{Name: "x"}},
		Infer: func(args []spec.Arg) (types.Type, error) {
			t := args[0].Type
			if t.Kind >= types.List || t.Kind == types.Null {
				return t, fmt.Errorf("%s keeps a single value, and this is %s; pick one from it", name, t)
			}
			return t.OrNull(), nil
		},
	}, nil)
}

// runningCalls takes the running functions out of expressions.
type runningCalls struct {
	tallies   []*tally
	arguments spec.Computed  // one for each tally
	results   []types.Column // likewise
	err       error
	remedy    string
}

// lift returns e with a column of results in place of each running function.
func (r *runningCalls) lift(e *ir.Expr, column string, perItem bool) *ir.Expr {
	op, known := operations[e.Name]
	// The ordinary functions of these names, which a func may call, take a list or several values.
	isRunning := e.Op == ir.Call && known && (op == counting || len(e.Args) == 1 && e.Args[0].Type.Kind != types.List)
	switch {
	case e.Op == ir.Call && e.Name == "countDistinct":
		r.err, r.remedy = errors.New("countDistinct has no running form"), "number the rows by the value, and sum those whose number is 1"
	case isRunning && perItem:
		r.err, r.remedy = fmt.Errorf("%s works on rows, and cannot be computed for each item of a list", e.Name), "give it a column of its own"
	case isRunning:
		argument := &ir.Expr{Op: ir.Literal, Type: types.Of(types.Int), Pos: e.Pos}
		if len(e.Args) > 0 {
			argument = e.Args[0]
		}
		name := fmt.Sprintf("\x00%d", len(r.tallies))
		r.tallies = append(r.tallies, &tally{operation: op, column: column, result: vec.New(e.Type)})
		r.arguments = append(r.arguments, ir.Line{Name: name, Type: argument.Type, Value: argument})
		r.results = append(r.results, types.Column{Name: name, Type: e.Type})
		return &ir.Expr{Op: ir.Column, Name: name, Type: e.Type, Pos: e.Pos}
	}
	lifted := *e
	lifted.Args = slices.Clone(e.Args)
	for k, arg := range e.Args {
		lifted.Args[k] = r.lift(arg, column, perItem || e.Op == ir.Each && k == 1)
	}
	return &lifted
}

type runner struct {
	runningCalls
	groups        *groups
	before, after *plugin.Projection
	cells         []cell // by group, then by tally
	vectors       []*vec.Vector
	extended      vec.Batch
	good          []int32
	faults        vec.Faults
}

func openRunning(flow plugin.Flow, p *runningProperties) (plugin.Transform, error) {
	r, lines, input := &runner{}, slices.Clone(p.Columns), flow.Inputs()[0]
	for k, line := range lines {
		lines[k].Value = r.lift(line.Value, line.Name, false)
	}
	for _, t := range r.tallies {
		r.vectors = append(r.vectors, t.result)
	}
	r.groups = newGroups(flow, p.By, int64(len(r.tallies))*int64(unsafe.Sizeof(cell{})))
	var beforeErr, afterErr error
	r.before, beforeErr = plugin.NewProjection(flow, flow.Inputs(), r.arguments, r.arguments.Columns())
	r.after, afterErr = plugin.NewProjection(flow, [][]types.Column{slices.Concat(input, r.results)}, lines, flow.Outputs()[0])
	return inOrder{input, r.step}, errors.Join(beforeErr, afterErr)
}

func (r *runner) step(b *vec.Batch, out plugin.Output) error {
	arguments, faults := r.before.Apply(b)
	r.faults = r.faults[:0]
	for _, fault := range faults {
		fault.Column = r.tallies[types.Index(r.results, fault.Column)].column
		r.faults = append(r.faults, fault)
	}
	found, err := r.groups.find(b, arguments.Rows)
	if err != nil {
		return err
	}
	for k, t := range r.tallies {
		t.argument = arguments.Cols[k]
		t.result.Reset(b.Len)
	}
	r.good = r.good[:0]
	var grown int
	for k, i := range arguments.Rows {
		grown += r.advance(int(found[k]), i)
	}
	if err := r.groups.take(int64(grown)); err != nil {
		return err
	}
	extend(&r.extended, b, r.vectors...).Rows = r.good
	result, faults := r.after.Apply(&r.extended)
	r.faults = append(r.faults, faults...)
	return emitSifted(out, b, result, r.faults.Sorted())
}

// advance adds a row to all of its group's tallies or, if one would overflow, to none. It
// returns how many bytes they have grown by.
func (r *runner) advance(group int, row int32) (grown int) {
	width := len(r.tallies)
	for len(r.cells) < (group+1)*width {
		r.cells = append(r.cells, cell{})
	}
	cells := r.cells[group*width:]
	for k, t := range r.tallies {
		if !t.prepare(&cells[k], row) {
			r.faults = append(r.faults, vec.Fault{
				Row: row, Column: t.column, Code: vec.CodeOverflow,
				Message: fmt.Sprintf("the running value does not fit %s; convert the values to a wider type", t.result.Type.NotNull()),
			})
			return 0
		}
	}
	for k, t := range r.tallies {
		held := cap(cells[k].text)
		t.commit(&cells[k], row)
		grown += cap(cells[k].text) - held
	}
	r.good = append(r.good, row)
	return grown
}
