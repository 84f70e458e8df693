package control

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/turns"
)

// unit is one package of a run: the one that was started, or one call of another.
type unit struct {
	pkg       *ir.Package
	file, dir string
	// prefix is the path of the calling task.
	prefix    string
	arguments map[string]argument
}

// argument is a parameter's value. With an origin, a resumed run restores it.
type argument struct {
	compute func() (types.Value, error)
	origin  string
}

// frame is a step, an iteration of a loop or a handler, while it runs.
type frame struct {
	runner *Runner
	unit   *unit
	step   *ir.Step
	node   *journal.Node
	// parent is the frame around this one. At the root of a called package it is the calling
	// task's, whose names are not seen from here.
	parent *frame
	owner  *turns.Owner
	// number is event.Event's Frame, unless the frame is quiet.
	number int64

	// scoped is set if the step's declarations live in this frame. A loop's live in its
	// iterations, which have their number and item.
	scoped     bool
	iteration  int
	item       types.Value
	iterations []int

	// declared is set once the step's variables have their first values.
	declared    bool
	openedAt    journal.Moment
	options     *spec.Options
	attempt     int
	threshold   event.Level
	connections map[string]*connection
	logs        []*logTarget
	// joined holds the transactions that steps here take part in; enclosing, all that are open
	// around them.
	joined, enclosing []*transaction

	// standsIn is set on a worker for a frame of the submitter's. lacking says why it has no value for
	// a secret, or has not opened a connection.
	standsIn bool
	lacking  map[string]error
	// lentTurns are those of the queued work whose event a handler hears.
	lentTurns []turns.Need

	// heard is the event of the handler around the frame, and hearing the handlers that led here.
	heard   *heard
	hearing []*ir.Step

	// sets and parts are what the latest attempt leaves behind; counts are its dataflow's.
	sets   []journal.Set
	parts  map[string]journal.Value
	counts []event.Component
	// assigning gives up the turn of an `assign`, once its assignments have been made.
	assigning func()
}

// below returns a frame inside f.
func (f *frame) below(step *ir.Step, node *journal.Node) *frame {
	c := &frame{
		runner: f.runner, unit: f.unit, step: step, node: node, parent: f, number: f.runner.frames.Add(1),
		scoped: step.Form != ir.Foreach && step.Form != ir.While, iterations: f.iterations, attempt: f.attempt,
		threshold: f.threshold, joined: f.joined, enclosing: f.enclosing, heard: f.heard, hearing: f.hearing, lentTurns: f.lentTurns,
	}
	c.owner = &turns.Owner{Parent: f.owner, Name: c.path()}
	return c
}

// around returns the frame whose names f sees, or nil at the root of a package.
func (f *frame) around() *frame {
	if f.step.Form == ir.Root {
		return nil
	}
	return f.parent
}

// scope finds the frame that holds what is declared at a path.
func (f *frame) scope(path string) *frame {
	for ; f != nil; f = f.around() {
		if f.scoped && f.step.Path == path {
			return f
		}
	}
	return nil
}

// path is the step's, going on from those of the calling tasks.
func (f *frame) path() string { return strings.Trim(f.unit.prefix+"/"+f.step.Path, "/") }

func (f *frame) started() bool { return f.parent == nil }
func (f *frame) called() bool  { return f.step.Form == ir.Root && f.parent != nil }

// quiet is set for a frame that another one speaks for.
func (f *frame) quiet() bool { return f.iteration > 0 || f.called() }

func (f *frame) emit(e event.Event) {
	e.Package, e.Step, e.Form = f.unit.pkg.Name, f.path(), string(f.step.Form)
	e.Iterations, e.Attempt, e.Threshold = slices.Clone(f.iterations), f.attempt, f.threshold
	speaker := f.speaker()
	if e.Frame = speaker.number; speaker.parent != nil {
		e.Parent = speaker.parent.speaker().number
	}
	f.runner.emit(e)
}

func (f *frame) speaker() *frame {
	for f.quiet() {
		f = f.parent
	}
	return f
}

// place spells a position as it is reached from the folder of the package that was started.
func (f *frame) place(pos ir.Pos) string {
	if pos.File == "" {
		return ""
	}
	file := filepath.Join(f.unit.dir, filepath.FromSlash(pos.File))
	return fmt.Sprintf("%s:%d:%d", shown(filepath.Dir(f.runner.File), file), pos.Line, pos.Column)
}

func shown(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}
