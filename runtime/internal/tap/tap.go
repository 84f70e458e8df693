// Package tap cuts a dataflow down to what feeds one point, and keeps the first rows that arrive there.
package tap

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// The names of the destinations that a tap adds, which no package can spell.
const (
	keeperKind = "(preview)"
	drainKind  = "(drain)"
)

// Tap is one look at a point. Its rows are touched only in a chunk's turn, and after the dataflow.
type Tap struct {
	// Components are those to run, with a registry that has the Extensions.
	Components []*ir.Component

	most    int
	columns []types.Column
	rows    [][]types.Value
	stop    context.CancelCauseFunc
}

// New taps an output for some rows. It refuses one whose rows come through a component that writes.
func New(catalog *spec.Catalog, components []*ir.Component, point ir.Input, rows int) (*Tap, error) {
	feeding := map[string]bool{point.Component: true}
	for _, c := range slices.Backward(components) {
		for _, input := range c.Inputs {
			feeding[input.Component] = feeding[input.Component] || feeding[c.Name]
		}
	}
	t := &Tap{most: rows}
	for _, c := range components {
		if !feeding[c.Name] {
			continue
		}
		if effect := effectOf(catalog, c); effect != "" {
			return nil, fmt.Errorf("its rows come from %s, which %s, and a preview must change nothing; "+
				"preview a point above %[1]s, or run the dataflow with --only", c.Name, effect)
		}
		t.Components = append(t.Components, c)
	}
	t.add(keeperKind, point)
	// An output with no reader would turn its rows into errors, as .errors and .no_match do.
	for _, c := range components {
		for _, input := range c.Inputs {
			if !feeding[c.Name] && feeding[input.Component] {
				t.add(drainKind, input)
			}
		}
	}
	return t, nil
}

func effectOf(catalog *spec.Catalog, c *ir.Component) string {
	kind := catalog.Kind(c.Class, c.Kind)
	switch {
	case c.Class == ir.ClassDestination:
		return "finds its bad rows by writing"
	case kind == nil:
		return "" // opening it fails, and says why
	case slices.ContainsFunc(kind.Properties, func(p spec.Property) bool { return p.Writes }):
		return "runs SQL that may write"
	}
	return kind.Effect
}

func (t *Tap) add(kind string, from ir.Input) {
	t.Components = append(t.Components, &ir.Component{
		Instance: ir.Instance{Name: kind, Kind: kind}, Class: ir.ClassDestination,
		Inputs: []ir.Input{{Component: from.Component, Output: from.Output}},
	})
}

// Extensions returns the kinds of the destinations that the tap has added.
func (t *Tap) Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewDestination(spec.Def[struct{}]{About: spec.About{Name: keeperKind}}, func(flow plugin.Flow, _ *struct{}) (plugin.Transform, error) {
			t.columns = flow.Inputs()[0]
			return t, nil
		}),
		plugin.NewDestination(spec.Def[struct{}]{About: spec.About{Name: drainKind}}, func(plugin.Flow, *struct{}) (plugin.Transform, error) {
			return drain{}, nil
		}),
	}
}

// UntilFull returns the context to run the components in. Its end stops a database's query too.
func (t *Tap) UntilFull(ctx context.Context) (_ context.Context, release func()) {
	ctx, t.stop = context.WithCancelCause(ctx)
	return ctx, func() { t.stop(nil) }
}

// Columns returns those at the point, once the dataflow has come so far as to know them.
func (t *Tap) Columns() []types.Column { return t.columns }

// Rows returns those that have arrived.
func (t *Tap) Rows() [][]types.Value { return t.rows }

// Full reports whether the tap has all its rows. The dataflow's error then says nothing about them.
func (t *Tap) Full() bool { return len(t.rows) == t.most }

// NewWorker is plugin.Transform's.
func (t *Tap) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	return &keeper{t, out}, nil
}

var errFull = errors.New("the preview has its rows")

type keeper struct {
	*Tap
	out plugin.Output
}

func (k *keeper) Process(b *vec.Batch) error {
	if err := k.out.AwaitTurn(); err != nil {
		return err
	}
	for _, i := range b.Rows[:min(len(b.Rows), k.most-len(k.rows))] {
		row := make([]types.Value, len(k.columns))
		for c := range row {
			row[c] = b.Cols[c].Value(i)
		}
		k.rows = append(k.rows, row)
	}
	if !k.Full() {
		return nil
	}
	k.stop(errFull)
	return errFull
}

type drain struct{}

func (d drain) NewWorker(int, plugin.Output) (plugin.Worker, error) { return d, nil }
func (drain) Process(*vec.Batch) error                              { return nil }
