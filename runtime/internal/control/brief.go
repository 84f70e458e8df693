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
	// Fetched names its secrets that have been assigned since, whose values a worker cannot know.
	Fetched []string `json:"fetched,omitempty"`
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
	read, readByCaller := map[ir.Ref]bool{}, map[ir.Ref]bool{}
	for _, v := range f.step.Variables {
		if !journal.HoldsSecret(v.Type) {
			continue
		}
		if _, given := f.unit.arguments[v.Name]; v.Role == ir.Param && given {
			b.Given = append(b.Given, v.Name)
		} else {
			noteReads(read, v.Value)
		}
		if line := f.passed(v); line != nil {
			noteReads(readByCaller, line.Value)
		}
		if variable := f.node.Variable(v.Name); variable != nil && variable.Assigned() {
			b.Fetched = append(b.Fetched, v.Name)
		}
	}
	for _, c := range f.step.Connections {
		noteInstanceReads(read, c)
	}
	b.Opened = slices.Concat(f.plainValues(read, f.openedAt), f.parent.plainValues(readByCaller, f.openedAt))
	return b
}

// passed returns the line with which the calling task sets a parameter, or nil.
func (f *frame) passed(v *ir.Variable) *ir.Line {
	if !f.called() || v.Role != ir.Param {
		return nil
	}
	lines := f.parent.step.Task.Sets
	if i := slices.IndexFunc(lines, func(line ir.Line) bool { return line.Name == v.Name }); i >= 0 {
		return &lines[i]
	}
	return nil
}

func (f *frame) plainValues(refs map[ir.Ref]bool, moment journal.Moment) (values []journal.Assignment) {
	for ref := range refs {
		if v, err := f.variable(ref); err == nil && !journal.HoldsSecret(v.At(moment).Type) {
			values = append(values, journal.Set{Variable: v, Value: v.At(moment).Value}.Assignment())
		}
	}
	return values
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
		for i := 0; i < len(at.step.Steps) && at != f; i++ {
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
	// held are those whose turns it needs: above all, those outside it that its `assign` tasks change.
	held []ir.Ref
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
			if outside && step.Task != nil && f.takes(step.Task, spec.FormAssignments) && !slices.Contains(r.held, ref) {
				r.held = append(r.held, ref)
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
	r.held = f.withHandlers(r.held)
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
