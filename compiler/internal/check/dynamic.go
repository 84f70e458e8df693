package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

const dynamicProperty = "dynamic"

func (f *flow) readDynamic(comp *component, line *syntax.Statement) {
	b := comp.body
	given := b.value(&spec.Property{Name: dynamicProperty, Type: types.Of(types.Bool)}, line.Value)
	value, known := f.c.constant(given.Expr)
	if !known && !given.invalid() {
		b.Errorf(dynamicProperty, "write true or false", "dynamic shapes the columns, so it must be a literal")
	}
	comp.Dynamic, b.dynamic = value.True(), value.True() || !known
}

// checkCarried refuses a dynamic source whose undeclared columns every path drops.
func (f *flow) checkCarried(source *component) {
	for _, comp := range f.step.flow {
		if !comp.known || comp.Class == ir.ClassDestination && len(comp.Columns) == 0 &&
			slices.Contains(types.Names(comp.body.inputs[0].Columns), ir.Undeclared(source.Name).Name) {
			return
		}
	}
	source.body.Errorf(dynamicProperty, "take it out, or write the rows with a destination that has no column lines",
		"the undeclared columns of %s reach no destination", source.Name)
}

// readable leaves out what stands for the undeclared columns of a dynamic source.
func readable(columns []types.Column) []string {
	return slices.DeleteFunc(types.Names(columns), ir.IsUndeclared)
}
