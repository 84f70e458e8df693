package control

import (
	"context"
	"errors"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

// Scan describes the tables of one of a package's connections, through a read-only session.
func Scan(ctx context.Context, config Config, given map[string]Setting, connection *ir.Instance) (*scan.Database, error) {
	v, root := newValidator(ctx, config)
	v.report = func(Finding) {} // a value that the connection needs and lacks is its own failure
	root.unit.take(given)
	for _, p := range root.step.Variables {
		if _, set := given[p.Name]; p.Role == ir.Param && !set && p.Value == nil && !p.Type.Nullable {
			v.unknown[declaration{root, p.Name}] = plugin.NotChecked("the parameter %s has no value; give one with --set, the environment or --config", p.Name)
		}
	}
	found, err := v.scan(ctx, v.enter(root, connection), connection)
	if err != nil {
		return nil, errors.New(v.secrets.Hide(err.Error()))
	}
	return found, nil
}

// enter declares the variables from f down to the step that has a connection, and returns that one's frame.
func (v *validator) enter(f *frame, connection *ir.Instance) *frame {
	f.scoped = true
	for _, item := range f.step.Variables {
		if item.Role == ir.Item {
			v.unknown[declaration{f, item.Name}] = plugin.NotChecked("it depends on %s, which only a run gives", item.Name)
		}
	}
	v.declare(f, nil)
	for _, step := range slices.Concat(f.step.Steps, f.step.Handlers) {
		within := false
		step.Walk(func(s *ir.Step) { within = within || slices.Contains(s.Connections, connection) })
		if within {
			return v.enter(f.below(step, f.node.Child(step.Name)), connection)
		}
	}
	return f
}

func (v *validator) scan(ctx context.Context, f *frame, connection *ir.Instance) (*scan.Database, error) {
	p, done := v.newValidation(f)
	defer v.closeConnections(f)
	defer done()
	if err := p.connect(connection); err != nil {
		return nil, err
	}
	if _, err := p.validate(ir.ClassConnection, connection); err != nil {
		return nil, err
	}
	db, session, err := p.Session(spec.Connection{Ref: ir.Ref{Scope: f.step.Path, Name: connection.Name}})
	if err != nil {
		return nil, err
	}
	return dialect.Scan(ctx, connection.Kind, db, session)
}

// withoutScans returns connections without the property that no run reads.
func withoutScans(connections []*ir.Instance) (plain []*ir.Instance) {
	for _, connection := range connections {
		copied := *connection
		copied.Properties = slices.DeleteFunc(slices.Clone(copied.Properties), func(p ir.Property) bool { return p.Name == scan.Property })
		plain = append(plain, &copied)
	}
	return plain
}
