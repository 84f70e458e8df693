package grouping

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

type aggregateProperties struct {
	By      spec.Keys     `is:"optional" doc:"Rows that agree in these columns form a group. Without it, all rows form one."`
	Columns spec.Computed `is:"aggregates" doc:"What to compute for each group. Without any, the result is the distinct keys, or the distinct rows."`
}

var aggregateKind = plugin.NewTransform(spec.Def[aggregateProperties]{
	About: spec.About{
		Name: "aggregate", Doc: "Gives one row for each group of rows, in order of first appearance.", Blocking: true,
		Holds: []spec.Holding{{What: "its groups", Past: spec.Spills}},
	},
	Check: checkAggregate,
	Outputs: func(p *aggregateProperties, c spec.Checker) []spec.Output {
		return []spec.Output{{Columns: p.Columns.AddTo(p.keys(c.Inputs()[0].Columns))}}
	},
}, openAggregate)

func (p *aggregateProperties) keys(input []types.Column) []types.Column {
	if len(p.By) == 0 && len(p.Columns) == 0 {
		return slices.Clone(input)
	}
	return named(input, p.By)
}

func checkAggregate(p *aggregateProperties, c spec.Checker) {
	by := p.keys(c.Inputs()[0].Columns)
	checkScalars(c, "by", by)
	for _, line := range p.Columns {
		place := "column " + line.Name
		if name := runningFunction(line.Value); name != "" {
			c.Errorf(place, "compute it in a running transform", "%s gives a value for each row, and not one for a group", name)
			continue
		}
		outer := replaceAggregates(line.Value, func(call *ir.Expr) *ir.Expr {
			if readsItem(call) {
				c.Errorf(place, "compute the list's values with derive first", "%s works on rows, so it cannot read the item #", call.Name)
			}
			return &ir.Expr{Op: ir.Literal}
		})
		loose := ""
		outer.Walk(func(e *ir.Expr) {
			if e.Op == ir.Column && types.Index(by, e.Name) < 0 && loose == "" {
				loose = e.Name
			}
		})
		if loose != "" {
			c.Errorf(place, fmt.Sprintf("add it to `by`, or choose one as in max(%s)", loose), "%q may have several values in a group", loose)
		}
	}
}

// runningFunction names a function in e that only the running transform computes, if there is one.
func runningFunction(e *ir.Expr) (name string) {
	e.Walk(func(e *ir.Expr) {
		if e.Op == ir.Call && (e.Name == "previous" || e.Name == "latest") {
			name = e.Name
		}
	})
	return name
}

// readsItem reports whether e reads the # of a list function around it.
func readsItem(e *ir.Expr) bool {
	if e.Op == ir.Each {
		return readsItem(e.Args[0])
	}
	return e.Op == ir.Local && e.Name == "#" || slices.ContainsFunc(e.Args, readsItem)
}

// replaceAggregates returns a copy of e with something else for each aggregate call.
func replaceAggregates(e *ir.Expr, replace func(*ir.Expr) *ir.Expr) *ir.Expr {
	if isAggregate(e) {
		return replace(e)
	}
	changed := *e
	changed.Args = make([]*ir.Expr, len(e.Args))
	for i, arg := range e.Args {
		changed.Args[i] = replaceAggregates(arg, replace)
	}
	return &changed
}

func openAggregate(flow plugin.Flow, p *aggregateProperties) (plugin.Transform, error) {
	by := p.keys(flow.Inputs()[0])
	layout := &plan{flow: flow, folded: by, keys: len(by)}
	var arguments, outer spec.Computed
	blamed := map[string]string{}
	for _, line := range p.Columns {
		line.Value = replaceAggregates(line.Value, func(call *ir.Expr) *ir.Expr {
			name := fmt.Sprint("\x00", len(layout.results)) // no column has such a name
			m := measure{function: call.Name, column: line.Name, place: noArgument, result: call.Type}
			if len(call.Args) > 0 {
				m.place, m.argument, blamed[name] = len(layout.folded), call.Args[0].Type, line.Name
				layout.folded = append(layout.folded, types.Column{Name: name, Type: m.argument})
				arguments = append(arguments, ir.Line{Name: name, Type: m.argument, Value: call.Args[0]})
			}
			layout.addMeasure(name, m)
			return &ir.Expr{Op: ir.Column, Name: name, Type: call.Type, Pos: call.Pos}
		})
		outer = append(outer, line)
	}
	return &operator{collector{newGroups(layout, 0), projecting(layout, arguments, blamed)}, outer}, nil
}

func (p *aggregateProperties) Traits(func(string) bool) spec.Traits {
	traits := spec.Traits{ReadsNamed: len(p.By)+len(p.Columns) > 0}
	if !slices.ContainsFunc(p.Columns, beyondSQL) {
		traits.Clause = "group by"
	}
	return traits
}

// beyondSQL is false of a line that every database could compute.
func beyondSQL(line ir.Line) bool {
	call := line.Value
	return call.Op != ir.Call || !slices.Contains([]string{"count", "countDistinct", "sum", "avg", "min", "max"}, call.Name) ||
		slices.ContainsFunc(call.Args, func(arg *ir.Expr) bool { return arg.Op != ir.Column })
}
