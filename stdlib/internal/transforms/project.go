package transforms

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type deriveProperties struct {
	Columns spec.Computed `is:"chained,required" doc:"The columns to add or replace. A line sees those above it."`
}

func (*deriveProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: true}
}

var deriveKind = plugin.NewTransform(spec.Def[deriveProperties]{
	About: spec.About{Name: "derive", Doc: "Adds or replaces columns."},
	Outputs: func(p *deriveProperties, c spec.Checker) []spec.Output {
		return []spec.Output{{Columns: p.Columns.AddTo(c.Inputs()[0].Columns)}}
	},
}, func(flow plugin.Flow, p *deriveProperties) (plugin.Transform, error) {
	return project(flow, p.Columns), nil
})

type selectProperties struct {
	Columns spec.Computed `doc:"The only columns to pass on."`
	Drop    spec.Keys     `doc:"The columns to leave out; the others are passed on."`
}

func (*selectProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: true}
}

var selectKind = plugin.NewTransform(spec.Def[selectProperties]{
	About:   spec.About{Name: "select", Doc: "Passes on only some columns."},
	Outputs: selectOutputs,
}, func(flow plugin.Flow, p *selectProperties) (plugin.Transform, error) {
	return project(flow, p.Columns), nil
})

func selectOutputs(p *selectProperties, c spec.Checker) []spec.Output {
	const remedy = "write `column` lines for the columns to keep, or `drop = [a, b]` for those to leave out"
	if len(p.Columns) > 0 {
		if c.Given("drop") {
			c.Errorf("drop", remedy, "a select cannot have both `column` lines and `drop`")
		}
		return []spec.Output{{Columns: p.Columns.Columns()}}
	}
	kept := slices.DeleteFunc(slices.Clone(c.Inputs()[0].Columns), func(column types.Column) bool {
		return slices.Contains(p.Drop, ir.Key{Name: column.Name})
	})
	if !c.Given("drop") {
		c.Errorf("", remedy, "the select names no columns")
	} else if len(kept) == 0 {
		c.Errorf("drop", "keep at least one", "every column is dropped")
	}
	return []spec.Output{{Columns: kept}}
}

func project(flow plugin.Flow, lines spec.Computed) plugin.Transform {
	return workers(func(_ int, out plugin.Output) (plugin.Worker, error) {
		projection, err := plugin.NewProjection(flow, flow.Inputs(), lines, flow.Outputs()[0])
		return process(func(b *vec.Batch) error {
			result, faults := projection.Apply(b)
			if err := out.Reject(b, faults); err != nil {
				return err
			}
			return out.Emit(0, result)
		}), err
	})
}
