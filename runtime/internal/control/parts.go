package control

import (
	"errors"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// RunDataflow is plugin.TaskContext's.
func (a *attempt) RunDataflow(source, destination plugin.Part) (int64, error) {
	components := a.frame.assemble(source, destination)
	for _, c := range components {
		a.uses = append(a.uses, a.frame.usesBy(c.Class, &c.Instance, c)...)
	}
	if _, err := a.runComponents(components); err != nil {
		return 0, err
	}
	return a.frame.counts[1].Rows, nil
}

// ValidateDataflow is plugin.Validation's.
func (p *validation) ValidateDataflow(source, destination plugin.Part) error {
	components := p.frame.assemble(source, destination)
	_, readErr := p.validate(ir.ClassSource, &components[0].Instance)
	p.inputs = [][]types.Column{components[0].Outputs[0].Columns}
	_, writeErr := p.validate(ir.ClassDestination, &components[1].Instance)
	if len(source.Columns) == 0 {
		return readErr
	}
	return errors.Join(readErr, writeErr)
}

func (a *attempt) Describe(source plugin.Part) ([]types.Column, error) {
	return a.frame.runner.Registry.Undeclared(a, a.frame.component(ir.ClassSource, source))
}

func (p *validation) Describe(source plugin.Part) ([]types.Column, error) {
	return p.validator.Registry.Undeclared(p, p.frame.component(ir.ClassSource, source))
}

// assemble makes the two components of a task's dataflow.
func (f *frame) assemble(source, destination plugin.Part) []*ir.Component {
	from, to := f.component(ir.ClassSource, source), f.component(ir.ClassDestination, destination)
	var columns []types.Column
	for _, column := range source.Columns {
		line := ir.Line{Name: column.Name, Type: column.Type}
		if i := slices.IndexFunc(f.step.Task.Columns, func(l ir.Line) bool { return l.Name == column.Name }); i >= 0 {
			line = f.step.Task.Columns[i]
		}
		from.Columns, columns = append(from.Columns, line), append(columns, types.Column{Name: line.Name, Type: line.Type})
	}
	from.Outputs, to.Inputs = []ir.Port{{Columns: columns}}, []ir.Input{{Component: from.Name}}
	return []*ir.Component{from, to}
}

func (f *frame) component(class ir.Class, part plugin.Part) *ir.Component {
	c := &ir.Component{Class: class, Instance: ir.Instance{Name: part.Name, Kind: part.Kind, Pos: f.step.Task.Pos}}
	declared := f.propertiesOf(class, &c.Instance)
	for _, given := range f.step.Task.Properties {
		if spec.Find(declared, given.Name) != nil {
			c.Properties = append(c.Properties, given)
		}
	}
	return c
}
