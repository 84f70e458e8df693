package matching

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

type deltaProperties struct {
	Reference spec.Input    `doc:"The rows as they were. They are read whole before anything is written."`
	Key       spec.Keys     `is:"required" doc:"The columns that tell one row from another, named alike in both."`
	Compare   spec.Keys     `doc:"The columns that make a row changed; by default all the others that both have."`
	Columns   spec.Computed `doc:"Columns to add to changed and unchanged rows, such as the reference's surrogate key."`
}

// The outputs of a delta.
const (
	newRows = iota
	changedRows
	unchangedRows
	deletedRows
)

var deltaKind = plugin.NewTransform(spec.Def[deltaProperties]{
	About: spec.About{
		Name: "delta", Doc: "Sorts rows against a reference, by key, into .new, .changed, .unchanged and .deleted.",
		Holds: []spec.Holding{
			{What: "its reference", Waits: true, Past: spec.Fails},
			{What: "the new keys", Past: spec.Fails},
		},
	},
	Check: checkDelta,
	Outputs: func(p *deltaProperties, c spec.Checker) []spec.Output {
		input := c.Inputs()[0].Columns
		return []spec.Output{
			newRows:       {Name: "new", Columns: input, MustRead: true},
			changedRows:   {Name: "changed", Columns: p.Columns.AddTo(input), MustRead: true},
			unchangedRows: {Name: "unchanged", Columns: p.Columns.AddTo(input), MustRead: true},
			deletedRows:   {Name: "deleted", Columns: c.Inputs()[1].Columns, MustRead: true},
		}
	},
}, openDelta)

func (p *deltaProperties) compared(input, reference []types.Column) spec.Keys {
	if len(p.Compare) > 0 {
		return p.Compare
	}
	var shared spec.Keys
	for _, column := range input {
		if key := (ir.Key{Name: column.Name}); types.Index(reference, column.Name) >= 0 && !slices.Contains(p.Key, key) {
			shared = append(shared, key)
		}
	}
	return shared
}

func checkDelta(p *deltaProperties, c spec.Checker) {
	input, reference := c.Inputs()[0].Columns, c.Inputs()[1]
	check := func(property string, columns spec.Keys) {
		for _, column := range columns {
			at := types.Index(reference.Columns, column.Name)
			if at < 0 {
				c.Errorf(property, "give the column the same name in both", "%s has no column %s", reference.Name, column.Name)
			} else if e := sameIn(input, reference.Columns, column.Name); !new(condition).addEquality(e) {
				c.Errorf(property, "convert one of them, or list the columns to compare without it",
					"column %s is %s here and %s in %s, which cannot be compared", column.Name, e.Args[0].Type, e.Args[1].Type, reference.Name)
			}
		}
	}
	check("key", p.Key)
	check("compare", p.compared(input, reference.Columns))
	if len(p.Key) == 0 {
		c.Errorf("key", "name a column", "the key is empty")
	}
	if c.Given("compare") {
		return
	}
	// A column that is spelled otherwise in the reference would be passed over unseen.
	for _, column := range input {
		if types.Index(reference.Columns, column.Name) < 0 {
			c.Warnf("reference", "add it there, or list the columns in `compare`", "%s has no column %s, so a change in that is not seen", reference.Name, column.Name)
		}
	}
}

// sameIn returns same(name, reference.name).
func sameIn(input, reference []types.Column, name string) *ir.Expr {
	e := &ir.Expr{Op: ir.Same, Type: types.Of(types.Bool)}
	for i, columns := range [][]types.Column{input, reference} {
		e.Args = append(e.Args, &ir.Expr{Op: ir.Column, Input: i, Name: name, Type: columns[types.Index(columns, name)].Type})
	}
	return e
}

func openDelta(flow plugin.Flow, p *deltaProperties) (plugin.Transform, error) {
	input, reference := flow.Inputs()[0], flow.Inputs()[1]
	d := &delta{deltaProperties: p, flow: flow, condition: &condition{}}
	for _, key := range p.Key {
		d.condition.addEquality(sameIn(input, reference, key.Name))
	}
	d.unchanged = &ir.Expr{Op: ir.Literal, Type: types.Of(types.Bool), Value: types.BoolValue(true)}
	for _, column := range p.compared(input, reference) {
		same := sameIn(input, reference, column.Name)
		sides, _ := sidesOf(same)
		same.Args = sides[:]
		d.unchanged = &ir.Expr{Op: ir.And, Type: same.Type, Args: []*ir.Expr{d.unchanged, same}}
	}
	all := make([]int, len(reference))
	for i := range all {
		all[i] = i
	}
	d.index = newIndex(d.condition, reference, all)
	return d, nil
}
