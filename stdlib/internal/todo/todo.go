// Package todo is the kind that stands where an import found something that it could not convert.
// It keeps the place's edges and columns, so that all around it can be checked, and never runs.
package todo

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// note is what every todo says.
type note struct {
	Reason   string  `is:"literal" doc:"What is left to do."`
	Original *string `is:"literal" doc:"The text that it stands for."`
}

type rowProperties struct {
	note
	Outputs []string                `is:"literal" doc:"The names of further outputs, which have the same columns."`
	Columns spec.Declared[struct{}] `doc:"The columns that it gives, beside those of its first input."`
}

// Extensions returns the task, the source, the transform and the destination.
func Extensions() []plugin.Extension {
	about := spec.About{Name: "todo", Doc: "Stands for work that is left to do. While it is enabled, its package does not start.", Unfinished: true}
	reading := about
	reading.MinInputs, reading.MaxInputs = 1, -1
	return []plugin.Extension{
		plugin.NewTask(spec.Def[note]{About: about}, func(_ plugin.TaskContext, p *note) error { return p.refusal() }),
		plugin.NewSource(spec.Def[rowProperties]{About: about, Outputs: outputs},
			func(_ plugin.Flow, p *rowProperties) (plugin.Source, error) { return nil, p.refusal() }),
		plugin.NewTransform(spec.Def[rowProperties]{About: reading, Outputs: outputs},
			func(_ plugin.Flow, p *rowProperties) (plugin.Transform, error) { return nil, p.refusal() }),
		plugin.NewDestination(spec.Def[note]{About: reading},
			func(_ plugin.Flow, p *note) (plugin.Transform, error) { return nil, p.refusal() }),
	}
}

func (n *note) refusal() error { return plugin.Errorf("todo", "this is left to do: %s", n.Reason) }

func outputs(p *rowProperties, c spec.Checker) []spec.Output {
	var columns []types.Column
	if inputs := c.Inputs(); len(inputs) > 0 {
		columns = inputs[0].Columns
	}
	lines := make(spec.Computed, len(p.Columns))
	for i, column := range p.Columns {
		lines[i].Name, lines[i].Type = column.Name, column.Type
	}
	all := []spec.Output{{Columns: lines.AddTo(columns)}}
	for i, name := range p.Outputs {
		if name == "" || name == ir.Errors || name == "rows" || slices.Contains(p.Outputs[:i], name) {
			c.Errorf("outputs", "give each a name of its own, other than errors and rows", "%q cannot name an output", name)
		}
		all = append(all, spec.Output{Name: name, Columns: all[0].Columns})
	}
	return all
}
