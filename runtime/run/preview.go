package run

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/control"
	"pkgflow/runtime/internal/tap"
)

type (
	// Sample is the first rows at a Point.
	Sample = control.Sample
	// Cell is a value of a Sample.
	Cell = control.Cell
)

// Point is a place in a dataflow where rows pass.
type Point struct {
	name string
	// Route leads from the package to the dataflow.
	Route  []*ir.Step
	output ir.Input
	// destination is set if the point is its input.
	destination *ir.Component
}

// FindPoint finds STEP/COMPONENT or STEP/COMPONENT.OUTPUT. Its error is a UsageError.
func FindPoint(pkg *ir.Package, name string) (Point, error) {
	var names []string
	for _, route := range routes([]*ir.Step{pkg.Root}) {
		for _, point := range pointsOf(route) {
			if names = append(names, point.name); point.name == name {
				return point, nil
			}
		}
	}
	return Point{}, unknown(pkg, "dataflow output", name, names)
}

func pointsOf(route []*ir.Step) (points []Point) {
	step := route[len(route)-1]
	add := func(name string, output ir.Input, destination *ir.Component) {
		points = append(points, Point{step.Path + "/" + strings.TrimSuffix(name, "."), route, output, destination})
	}
	for _, c := range step.Components {
		if c.Class == ir.ClassDestination {
			add(c.Name, c.Inputs[0], c)
		}
		for _, port := range c.Outputs {
			add(c.Name+"."+port.Name, ir.Input{Component: c.Name, Output: port.Name}, nil)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(step.Exports)) {
		add(name, step.Exports[name], nil)
	}
	return points
}

// Preview reads the first rows at a point, and changes nothing: it runs only the components that
// feed the point, on read-only sessions, and opens neither a log target nor the state store.
// Failures come as events, and the sample then has the rows before them; an error says that the
// preview could not start.
func Preview(ctx context.Context, pkg *ir.Package, o Options, at Point, rows int) (Sample, event.Result, error) {
	file, err := filepath.Abs(o.File)
	if err != nil {
		return Sample{}, event.Failed, err
	}
	if rows < 1 {
		return Sample{}, event.Failed, usagef("a preview of %d rows shows nothing; ask for 1 or more", rows)
	}
	t, err := tap.New(o.Registry.Catalog(), at.Route[len(at.Route)-1].Components, at.output, rows)
	if err != nil {
		return Sample{}, event.Failed, usagef("cannot preview %s: %w", at.name, err)
	}
	config := control.Config{
		Registry: o.Registry, Package: pkg, File: file, Parameters: o.Parameters, Subscribers: o.Subscribers,
		BatchRows: o.BatchRows, Memory: cmp.Or(o.Memory, defaultMemory), Route: at.Route, Variables: o.Variables,
	}
	config.Machine, config.User = identity()
	sample, result := control.Preview(ctx, config, t)
	if d := at.destination; d != nil && len(d.Columns) > 0 {
		sample.Notes = append(sample.Notes, "these are the rows that reach "+d.Name+", before its column lines")
	}
	return sample, result, nil
}
