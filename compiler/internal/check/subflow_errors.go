package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

const errorLimitProperty = "max_error_rows"

func (comp *component) readErrorLimit(line *syntax.Statement) {
	b := comp.body
	comp.MaxErrorRows = b.value(&spec.Property{Name: errorLimitProperty, Type: types.Of(types.Int)}, line.Value).Expr
	if limit, ok := b.c.constant(comp.MaxErrorRows); ok && limit.Int < 0 {
		b.Errorf(errorLimitProperty, "write 0 or more", "max_error_rows cannot be negative")
	}
}

// shareErrorLimit puts a use's max_error_rows on the components that its bad rows come from, so
// that the dataflow fails at the row which is one too many.
func (comp *component) shareErrorLimit(bad []end) {
	for _, from := range bad {
		if from.inner == nil {
			comp.rejecting = append(comp.rejecting, from.component)
		}
		comp.rejecting = append(comp.rejecting, from.rejecting...)
	}
	if comp.MaxErrorRows == nil {
		return
	}
	for _, inner := range comp.rejecting {
		inner.SharedLimits = append(inner.SharedLimits, ir.SharedLimit{Use: comp.Name, MaxErrorRows: comp.MaxErrorRows})
	}
}

// gatherErrors makes the one `.errors` of a subflow's use from those that it does not read itself.
func (f *flow) gatherErrors(use *component) {
	defer f.c.within(f.uses)()
	wanted := errorPort(use.body.inputs, nil).Columns
	var bad []end
	for _, comp := range f.members {
		if !comp.readFrom[ir.Errors] {
			if comp.reach(ir.Errors); comp.port(ir.Errors) != nil {
				bad = append(bad, end{comp, ir.Errors})
			}
		}
	}
	use.shareErrorLimit(bad)
	for _, from := range bad {
		for _, column := range from.port(ir.Errors).Columns {
			if i := types.Index(wanted, column.Name); i >= 0 && from.onMainPath && wanted[i].Type.Kind != column.Type.Kind {
				wanted = slices.Delete(wanted, i, i+1)
			}
		}
	}
	at := syntax.Node{At: use.stmt.Kind.Span}
	for i, from := range bad {
		keep, drop := wanted, &syntax.List{Node: at}
		if !from.onMainPath {
			keep = ir.ErrorColumns
		}
		for _, name := range readable(from.port(ir.Errors).Columns) {
			if types.Index(keep, name) < 0 {
				drop.Items = append(drop.Items, &syntax.Member{Node: at, X: &syntax.Name{Node: at, Text: "row"}, Name: syntax.Ident{Text: name, Span: at.At}})
			}
		}
		if len(drop.Items) > 0 {
			line := &syntax.Statement{Keyword: syntax.Property, Span: at.At, Name: syntax.Ident{Text: "drop", Span: at.At}, Value: drop}
			bad[i] = f.add(use, from.Name+"/bad_rows", "select", []end{from}, line)
		}
	}
	if len(bad) > 1 {
		bad = []end{f.add(use, f.prefix+ir.Errors, "union", bad)}
	}
	if len(bad) == 1 && bad[0].port(bad[0].output) != nil {
		use.ends[ir.Errors] = bad[0]
		f.export(use, ir.Errors)
		use.Outputs = append(use.Outputs, ir.Port{Name: ir.Errors, Columns: bad[0].port(bad[0].output).Columns})
	}
}

// add puts in a transform that nobody wrote.
func (f *flow) add(use *component, name, kind string, inputs []end, body ...*syntax.Statement) end {
	at := use.stmt.Kind.Span
	line := &syntax.Statement{
		Keyword: syntax.Transform, Span: use.stmt.Span, Body: body,
		Name: syntax.Ident{Text: name, Span: at}, Kind: syntax.Ident{Text: kind, Span: at},
	}
	comp := &component{Component: &ir.Component{Class: ir.ClassTransform}, stmt: line, state: done, readFrom: map[string]bool{}}
	comp.Name, comp.body = name, f.c.newBody(f.env(), line, f.c.kindOf(line))
	if comp.body.kind != nil {
		for _, from := range inputs {
			f.read(comp, from.component, ir.Input{Output: from.output}, at)
		}
		f.finish(comp)
		f.step.flow = append(f.step.flow, comp)
	}
	return end{comp, ""}
}
