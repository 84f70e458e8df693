package control

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/dataflow"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/tap"
	"pkgflow/runtime/spill"
)

// Sample is the first rows at a point of a dataflow.
type Sample struct {
	// Columns is nil if the dataflow did not get as far as to know them.
	Columns []types.Column
	Rows    [][]Cell
	// Whole is set if there are no more rows.
	Whole bool
	// Notes say what stood in for the values that a whole run would have given.
	Notes []string
}

// Cell is a value as text, without the run's secrets.
type Cell struct {
	Text string
	Null bool
}

// previewer opens the scopes along Route, with only what the previewed components read.
type previewer struct {
	*Runner
	needs *reliance
	notes []string
	// frames are those of Route, so far.
	frames []*frame
}

// Preview runs the tapped components of the dataflow at the end of Route, and changes nothing.
// A failure comes as an event, and the sample then has the rows that came before it.
func Preview(ctx context.Context, config Config, t *tap.Tap) (sample Sample, result event.Result) {
	v, root := newValidator(ctx, config)
	p := &previewer{Runner: v.Runner, needs: config.newReliance(), frames: []*frame{root}}
	for _, c := range t.Components {
		p.needs.addInstance(&c.Instance)
		p.needs.addExpr(c.MaxErrorRows)
		for _, limit := range c.SharedLimits {
			p.needs.addExpr(limit.MaxErrorRows)
		}
	}
	err := p.descend()
	if err == nil {
		p.noteDoubts()
		err = p.read(ctx, t)
	}
	for _, f := range p.frames {
		v.closeConnections(f)
	}
	sample = Sample{Columns: t.Columns(), Whole: err == nil && !t.Full(), Notes: p.notes}
	for _, values := range t.Rows() {
		row := make([]Cell, len(values))
		for i, value := range values {
			row[i] = p.cell(value, sample.Columns[i].Type)
		}
		sample.Rows = append(sample.Rows, row)
	}
	switch f := p.innermost(); {
	case err == nil || t.Full():
		return sample, event.Succeeded
	case ctx.Err() != nil:
		return sample, event.Cancelled
	default:
		f.emit(event.Event{Kind: event.Error, Level: event.Critical, Code: codeOf(err), Message: err.Error(), Place: f.place(positionOf(err, f.step.Pos))})
		return sample, event.Failed
	}
}

func (p *previewer) innermost() *frame { return p.frames[len(p.frames)-1] }

func (p *previewer) cell(value types.Value, t types.Type) Cell {
	switch {
	case value.Null:
		return Cell{Null: true}
	case journal.HoldsSecret(t):
		return Cell{Text: "***"}
	}
	return Cell{Text: p.secrets.Hide(convert.Format(value, t))}
}

func (p *previewer) spell(value types.Value, t types.Type) string {
	switch cell := p.cell(value, t); {
	case cell.Null:
		return "null"
	case t.Kind == types.Path:
		return fmt.Sprintf("%q", shown(filepath.Dir(p.File), cell.Text))
	case t.Kind == types.String:
		return fmt.Sprintf("%q", cell.Text)
	default:
		return cell.Text
	}
}

func (p *previewer) descend() error {
	for i, step := range p.Route {
		f := p.innermost()
		if i > 0 {
			f = f.below(step, f.node.Child(step.Name))
			f.scoped = true // of a loop, it is the first iteration
			p.frames = append(p.frames, f)
		}
		if err := p.takeFirstItem(f); err != nil {
			return err
		}
		if err := p.open(f); err != nil {
			return err
		}
	}
	return nil
}

func (p *previewer) needed(f *frame, name string) bool {
	return p.needs.reads[ir.Ref{Scope: f.step.Path, Name: name}]
}

func (p *previewer) takeFirstItem(f *frame) error {
	item := itemOf(f.step)
	if item == nil || !p.needed(f, item.Name) {
		return nil
	}
	if _, given := f.replacement(item); given {
		return nil
	}
	list, err := f.parent.view().Eval(f.step.Loop)
	switch {
	case err != nil:
		return errorAt(f.step.Loop.Pos, "the loop's list: %w", err)
	case len(list.Items) == 0:
		return errorAt(f.step.Loop.Pos, "the loop's list is empty, so %s has no value; give it one with --var %[1]s=…", item.Name)
	}
	f.item = list.Items[0]
	p.conceal(item.Type, f.item)
	p.notes = append(p.notes, fmt.Sprintf("%s is %s, item 1 of %d in the loop %s; --var %[1]s=… gives another",
		item.Name, p.spell(f.item, item.Type), len(list.Items), f.step.Path))
	return nil
}

// open is openScope, but lets be what fails and is not needed, such as a variable that reads a
// file which an earlier step would have made.
func (p *previewer) open(f *frame) error {
	for _, v := range f.step.Variables {
		if v.Role == ir.Let || v.Role == ir.Item && !p.needed(f, v.Name) {
			continue
		}
		value, err := f.firstValue(v)
		if err == nil {
			p.conceal(v.Type, value)
			err = f.node.Declare(v.Name, types.Typed{Type: v.Type, Value: value})
		}
		if err != nil && p.needed(f, v.Name) {
			return errorAt(v.Pos, "%s %s: %w", v.Role, v.Name, err)
		}
	}
	return f.openEach(slices.DeleteFunc(slices.Clone(f.step.Connections), func(c *ir.Instance) bool { return !p.needed(f, c.Name) }))
}

func (p *previewer) noteDoubts() {
	f := p.innermost()
	p.notes = append(p.notes, p.needs.doubts(func(ref ir.Ref) string {
		variable, err := f.variable(ref)
		if err != nil {
			return ""
		}
		return ", " + p.spell(variable.At(0).Value, variable.At(0).Type)
	})...)
	if slices.ContainsFunc(p.needs.given, func(e *ir.Expr) bool { return e.Op == ir.System && (e.Name == "run_id" || e.Name == "lineage") }) {
		p.notes = append(p.notes, "system.run_id and system.lineage are zero, because a preview is no run")
	}
}

func (p *previewer) read(ctx context.Context, t *tap.Tap) (err error) {
	if p.Registry, err = p.Registry.With(t.Extensions()...); err != nil {
		return err
	}
	// It comes to exist only if rows outgrow the memory.
	folder := filepath.Join(os.TempDir(), "pkgflow-preview-"+uuid.NewString())
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	ctx, stop := t.UntilFull(ctx)
	defer stop()
	scope := &readingScope{componentScope: componentScope{attempt: p.innermost().newAttempt(ctx)}}
	defer scope.close()
	_, err = dataflow.New(t.Components, dataflow.Config{
		Registry: p.Registry, Memory: spill.NewBudget(p.Memory, folder), RunFolder: folder,
		BatchRows: p.BatchRows, Workers: defaultWorkers(),
		Conflict: func(_, _ *ir.Component) bool { return false }, // each has a session of its own
		Saved:    func(*ir.Component) (string, bool) { return "", false },
		Show:     func(path string) string { return scope.Show(spec.Path(path)) },
		Scope:    func(*ir.Component, bool) dataflow.Scope { return scope },
	}).Run(ctx)
	return err
}
