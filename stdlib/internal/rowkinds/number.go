package rowkinds

import (
	"errors"
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/transforms"
)

type numberProperties struct {
	NumberColumn string    `default:"row_number" is:"literal" doc:"The name of the new column."`
	Start        int64     `default:"1" doc:"The first number."`
	Step         int64     `default:"1" doc:"What is added for each further row."`
	By           spec.Keys `doc:"The rows of each value of these columns are numbered on their own."`
}

var errZeroStep = errors.New("step is 0, so the numbers would never change; use a positive or a negative one")

func checkStep(c spec.Checker, step int64) {
	if step == 0 {
		c.Errorf("step", "use a positive or a negative one", "step is 0, so the numbers would never change")
	}
}

var numberKind = plugin.NewTransform(spec.Def[numberProperties]{
	About: spec.About{
		Name: "number", Doc: "Adds a row number or a surrogate key.",
		Holds: []spec.Holding{{What: "a number for each key", With: "by", Past: spec.Fails}},
	},
	Outputs: func(p *numberProperties, c spec.Checker) []spec.Output {
		checkKeys(c, "by", p.By)
		checkStep(c, p.Step)
		return []spec.Output{{Columns: addColumn(c, c.Inputs()[0].Columns, "number_column", p.NumberColumn, types.Of(types.Int))}}
	},
}, func(flow plugin.Flow, p *numberProperties) (plugin.Transform, error) {
	if p.Step == 0 {
		return nil, errZeroStep
	}
	n := &numberer{numberProperties: p, groups: newGroups(flow, p.By, 8), output: transforms.NewExtender(flow, 1)}
	return inOrder{flow.Inputs()[0], n.step}, nil
})

type numberer struct {
	*numberProperties
	groups *groups
	last   []int64 // by group
	output *transforms.Extender
	faults vec.Faults
}

func (n *numberer) step(b *vec.Batch, out plugin.Output) error {
	found, err := n.groups.find(b, b.Rows)
	if err != nil {
		return err
	}
	numbers := n.output.Added.Cols[0]
	numbers.Reset(b.Len)
	n.faults = n.faults[:0]
	for k, i := range b.Rows {
		group := found[k]
		if int(group) == len(n.last) {
			n.last = append(n.last, n.Start)
		} else if next, fits := decimal.Add64(n.last[group], n.Step); fits {
			n.last[group] = next
		} else {
			n.faults.Add(i, vec.CodeOverflow, fmt.Sprintf("the number after %d does not fit an int; use a smaller start or step", n.last[group]))
		}
		numbers.Ints[i] = n.last[group]
	}
	n.faults.Blame(n.NumberColumn)
	return emitSifted(out, b, n.output.Extend(b, b.Rows), n.faults)
}
