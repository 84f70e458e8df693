package plugin

import (
	"errors"
	"fmt"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// Describer is the properties struct of a source that takes `dynamic = true`.
type Describer interface {
	// Undeclared returns the columns that are there beside the declared ones, and changes
	// nothing. The source is then opened as if they were declared too.
	Undeclared(Context) ([]types.Column, error)
}

func registerDescriber[P any](r *Registry, def *spec.Def[P]) {
	if _, def.Dynamic = any(new(P)).(Describer); !def.Dynamic {
		return
	}
	r.describers[def.Name] = func(c Context, instance *ir.Instance, eval spec.Evaluator) ([]types.Column, error) {
		p, err := spec.Fill[P](instance, eval)
		if err != nil {
			return nil, err
		}
		return any(p).(Describer).Undeclared(c)
	}
}

// Undeclared returns the columns that a dynamic source carries beside those that it declares.
func (r *Registry) Undeclared(c Context, source *ir.Component) ([]types.Column, error) {
	columns, err := open(r.describers, c, &source.Instance)
	for i, column := range columns {
		switch first := types.Index(columns, column.Name); {
		case column.Name == "":
			return nil, errors.New("a column has no name, so dynamic = true cannot carry it; name it, or declare the columns that are wanted")
		case first < i:
			return nil, fmt.Errorf("two columns are named %q, so dynamic = true cannot carry them; rename one", column.Name)
		}
	}
	return columns, err
}
