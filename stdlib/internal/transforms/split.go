package transforms

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type filterProperties struct {
	Where spec.Condition `doc:"The rows for which this is true are passed on."`
}

func (*filterProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: true}
}

var filterKind = plugin.NewTransform(spec.Def[filterProperties]{
	About: spec.About{Name: "filter", Doc: "Passes on only some rows."},
	Outputs: func(p *filterProperties, c spec.Checker) []spec.Output {
		return []spec.Output{{Columns: c.Inputs()[0].Columns, Holds: p.Where.Expr}}
	},
}, func(flow plugin.Flow, p *filterProperties) (plugin.Transform, error) {
	return route(flow, []*ir.Expr{p.Where.Expr}, dropRest), nil
})

type splitProperties struct {
	Cases spec.Cases `is:"required" doc:"Each row goes to the first case that is true of it."`
}

func (*splitProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: true}
}

var splitKind = plugin.NewTransform(spec.Def[splitProperties]{
	About:   spec.About{Name: "split", Doc: "Sends each row to one of several outputs; a row that fits no case goes to .default, or is a row error."},
	Outputs: splitOutputs,
}, func(flow plugin.Flow, p *splitProperties) (plugin.Transform, error) {
	conditions := make([]*ir.Expr, len(p.Cases))
	for i, c := range p.Cases {
		conditions[i] = c.Value
	}
	if flow.Reads(len(conditions)) {
		return route(flow, conditions, emitRest), nil
	}
	return route(flow, conditions, rejectRest), nil
})

func splitOutputs(p *splitProperties, c spec.Checker) []spec.Output {
	columns := c.Inputs()[0].Columns
	var outputs []spec.Output
	var noneAbove *ir.Expr
	for _, line := range p.Cases {
		outputs = append(outputs, spec.Output{Name: line.Name, Columns: columns, MustRead: true, Holds: both(noneAbove, line.Value)})
		// A row also passes a case that is null, so only one that never is tells anything.
		if !line.Value.Type.Nullable {
			noneAbove = both(noneAbove, &ir.Expr{Op: ir.Not, Type: line.Value.Type, Args: []*ir.Expr{line.Value}})
		}
	}
	return append(outputs, spec.Output{Name: "default", Columns: columns, Holds: noneAbove})
}

func both(a, b *ir.Expr) *ir.Expr {
	if a == nil {
		return b
	}
	return &ir.Expr{Op: ir.And, Type: types.Of(types.Bool).OrNull(), Args: []*ir.Expr{a, b}}
}

// rest says what becomes of the rows that meet no condition.
type rest uint8

const (
	dropRest rest = iota
	emitRest
	rejectRest
)

// router sends each row to the output of the first condition that is true of it.
type router struct {
	out        plugin.Output
	conditions []plugin.Expression
	rest       rest
	chosen     [][]int32
	left       [2][]int32 // used in turn, since Eval may return the rows that it was given
	view       vec.Batch
	faults     vec.Faults
}

func route(flow plugin.Flow, conditions []*ir.Expr, rest rest) plugin.Transform {
	return workers(func(_ int, out plugin.Output) (plugin.Worker, error) {
		r := &router{out: out, rest: rest, chosen: make([][]int32, len(conditions))}
		for _, condition := range conditions {
			e, err := flow.Compile(condition, plugin.SideBySide(flow.Inputs()))
			if err != nil {
				return nil, err
			}
			r.conditions = append(r.conditions, e)
		}
		return r, nil
	})
}

func (r *router) Process(b *vec.Batch) error {
	r.view, r.faults = *b, r.faults[:0]
	for c, condition := range r.conditions {
		verdict, good := condition.Eval(&r.view, &r.faults)
		r.chosen[c], r.left[c%2] = verdict.Partition(r.chosen[c], r.left[c%2], good)
		r.view.Rows = r.left[c%2]
	}
	left := r.view.Rows
	if r.rest == rejectRest {
		for _, i := range left {
			r.faults.Add(i, vec.CodeNoMatch, "no case is true of the row; add one, or read the split's .default")
		}
	}
	if err := r.out.Reject(b, r.faults.Sorted()); err != nil {
		return err
	}
	for c, rows := range r.chosen {
		r.view.Rows = rows
		if err := r.out.Emit(c, &r.view); err != nil {
			return err
		}
	}
	if r.rest != emitRest {
		return nil
	}
	r.view.Rows = left
	return r.out.Emit(len(r.chosen), &r.view)
}
