package control

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
)

// The body of a queued step, or of one iteration, runs on a worker. All around it stays with the
// submitter: its start, its retries and its end, the handlers, and the variables. The worker is
// given a brief, from which it makes stand-ins for the frames that lead to that body. The two talk
// through notes in the state store, so neither loses anything when the other dies.

// briefVersion numbers the stored form of briefs, notes and answers.
const briefVersion = 1

// brief holds no secret.
type brief struct {
	Version int `json:"version"`
	// Sender names the submitter's process, whose answers a worker may keep.
	Sender    string `json:"sender"`
	Queue     string `json:"queue"`
	Folder    string `json:"folder"`
	Machine   string `json:"machine"`
	User      string `json:"user"`
	Force     bool   `json:"force,omitempty"`
	BatchRows int    `json:"batch_rows,omitempty"`
	// Frames leads from the package that was started to the frame whose body is to run.
	Frames []briefFrame `json:"frames"`
	surroundings
}

type briefFrame struct {
	Key  string `json:"key"`
	Step string `json:"step"`
	// File and Hash are set at the root of a package, and Given names the secrets that it was given.
	File      string        `json:"file,omitempty"`
	Hash      string        `json:"hash,omitempty"`
	Given     []string      `json:"given,omitempty"`
	Iteration int           `json:"iteration,omitempty"`
	Attempt   int           `json:"attempt"`
	Threshold event.Level   `json:"threshold,omitempty"`
	Options   *spec.Options `json:"options"`
	// Opened has the values that its connections and its secrets read, as they were when it started.
	Opened []journal.Assignment `json:"opened,omitempty"`
}

// surroundings are the variables and the outcomes around the body, at one moment.
type surroundings struct {
	Moment   journal.Moment            `json:"moment"`
	Values   []journal.Assignment      `json:"values,omitempty"`
	Outcomes map[string]journal.Record `json:"outcomes,omitempty"`
}

// chain returns the frames from the package that was started down to f.
func (f *frame) chain() (frames []*frame) {
	for ; f != nil; f = f.parent {
		frames = append(frames, f)
	}
	slices.Reverse(frames)
	return frames
}

func (f *frame) describe() briefFrame {
	b := briefFrame{Key: f.node.Key(), Step: f.step.Path, Iteration: f.iteration, Attempt: f.attempt, Threshold: f.threshold, Options: f.options}
	if !f.scoped {
		return b
	}
	read := map[ir.Ref]bool{}
	for _, v := range f.step.Variables {
		if _, given := f.unit.arguments[v.Name]; journal.HoldsSecret(v.Type) && v.Role == ir.Param && given {
			b.Given = append(b.Given, v.Name)
		} else if journal.HoldsSecret(v.Type) {
			noteReads(read, v.Value)
		}
	}
	for _, c := range f.step.Connections {
		noteInstanceReads(read, c)
	}
	for ref := range read {
		if v, err := f.variable(ref); err == nil && !journal.HoldsSecret(v.At(f.openedAt).Type) {
			b.Opened = append(b.Opened, journal.Set{Variable: v, Value: v.At(f.openedAt).Value}.Assignment())
		}
	}
	return b
}

// surroundings has every value that SQL could name, but only the lists that the body reads: the
// list of a long loop would otherwise go with each of its iterations.
func (f *frame) surroundings() surroundings {
	s := surroundings{Moment: f.runner.Journal.Moment(), Outcomes: map[string]journal.Record{}}
	for _, at := range f.chain() {
		if !at.scoped {
			continue
		}
		for _, declared := range at.step.Variables {
			v := at.node.Variable(declared.Name)
			needed := declared.Type.Kind != types.List || at.unit == f.unit && f.reach().reads[ir.Ref{Scope: at.step.Path, Name: declared.Name}]
			if v != nil && needed && !journal.HoldsSecret(declared.Type) {
				s.Values = append(s.Values, v.Beside(f.node))
			}
		}
		for i := 0; i < len(at.step.Steps) && at.unit == f.unit && at != f; i++ {
			sibling := at.node.Child(at.step.Steps[i].Name)
			if record := sibling.Record(); record.Result != "" {
				s.Outcomes[sibling.Key()] = journal.Record{Result: record.Result, Effects: journal.Effects{Parts: record.Parts}}
			}
		}
	}
	return s
}

// reach is the variables of its own package that a queued step may use on a worker.
type reach struct {
	reads map[ir.Ref]bool
	// assigned are those outside it that its `assign` tasks change.
	assigned []ir.Ref
}

func (f *frame) reach() *reach {
	if known, ok := f.runner.reaches.Load(f.step); ok {
		return known.(*reach)
	}
	r := &reach{reads: map[ir.Ref]bool{}}
	body := *f.step
	body.Handlers = nil // they run on the submitter
	body.Walk(func(step *ir.Step) {
		if step != &body {
			noteReads(r.reads, step.Loop)
			noteInstanceReads(r.reads, &ir.Instance{Properties: step.Options})
			for _, constraint := range step.After {
				noteReads(r.reads, constraint.When)
			}
		}
		for _, v := range step.Variables {
			if step != &body || v.Role == ir.Let {
				noteReads(r.reads, v.Value)
			}
		}
		for _, instance := range slices.Concat(instancesOf(step), step.Connections) {
			noteInstanceReads(r.reads, instance)
		}
		for _, c := range step.Components {
			noteReads(r.reads, c.MaxErrorRows)
			for _, limit := range c.SharedLimits {
				noteReads(r.reads, limit.MaxErrorRows)
			}
		}
		for _, ref := range targetsOf(step) {
			r.reads[ref] = r.reads[ref] || ref.Name != ""
			outside := ref.Name != "" && len(ref.Scope) < len(f.step.Path)
			if outside && step.Task != nil && f.takes(step.Task, spec.FormAssignments) && !slices.Contains(r.assigned, ref) {
				r.assigned = append(r.assigned, ref)
			}
		}
	})
	for at := f; at != nil; at = at.around() {
		for _, v := range at.step.Variables {
			if v.Role == ir.Let { // SQL may name it
				noteReads(r.reads, v.Value)
			}
		}
		for _, handler := range at.step.Handlers { // the worker decides which of them hear an event
			noteInstanceReads(r.reads, &ir.Instance{Properties: handler.Options})
			r.reads[handler.Watched] = true
		}
	}
	f.runner.reaches.Store(f.step, r)
	return r
}

func noteReads(read map[ir.Ref]bool, e *ir.Expr) {
	e.Walk(func(part *ir.Expr) {
		if part.Op == ir.Read {
			read[part.Ref] = true
		}
	})
}

func noteInstanceReads(read map[ir.Ref]bool, instance *ir.Instance) {
	for _, p := range instance.Properties {
		noteReads(read, p.Value)
	}
	for _, line := range slices.Concat(instance.Columns, instance.Cases, instance.Sets) {
		noteReads(read, line.Value)
		noteInstanceReads(read, &ir.Instance{Properties: line.Properties})
	}
}
