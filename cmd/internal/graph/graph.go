// Package graph turns a compiled package into a picture of its control flow and its dataflows.
//
// In the SVG, a step has the classes "step" and "form-FORM", and data-step with its path. A
// component has "component" and its class, with data-step and data-component. An `after` line has
// "constraint" and its result, with data-step for the step that it is in and data-from for the
// other. A path of rows has "path", with data-step, data-component and data-output for where it
// starts, and data-to. Steps and components also have data-file and data-line.
package graph

import (
	"strconv"
	"strings"

	"pkgflow/cmd/internal/picture"
	"pkgflow/compiler/ir"
)

// Place is a step, by its path; a component of that step; or an output of that component.
type Place struct{ Step, Component, Output string }

// Options add to a picture what the IR does not hold. Each may be nil.
type Options struct {
	// Written gives the expression of the `after`, `foreach` or `while` line at a place. See Sources.
	Written func(ir.Pos) string
	// State gives the picture.Node.State of a step or a component.
	State func(Place) string
	// Label gives one more label, such as a count of rows, for the paths from an output.
	Label func(Place) string
}

// Draw returns the picture of a step and all that it holds.
func Draw(step *ir.Step, options Options) *picture.Picture {
	d := drawing{Options: options}
	root := d.step(step)
	return &picture.Picture{Root: root, Edges: d.edges}
}

type drawing struct {
	Options
	edges []*picture.Edge
}

func ask[T any](f func(T) string, about T) string {
	if f == nil {
		return ""
	}
	return f(about)
}

func (d *drawing) expression(pos ir.Pos) string {
	if text := ask(d.Written, pos); text != "" {
		return text
	}
	return "the expression at " + pos.String()
}

func (d *drawing) step(s *ir.Step) *picture.Node {
	n := &picture.Node{
		Shape: picture.Frame, Title: s.Name, Caption: string(s.Form), Note: s.Description, State: ask(d.State, Place{Step: s.Path}),
		Marks: picture.Marks{
			Classes: []string{"step", "form-" + string(s.Form)},
			Data:    map[string]string{"step": s.Path, "file": s.Pos.File, "line": strconv.Itoa(s.Pos.Line)},
		},
	}
	switch s.Form {
	case ir.Task:
		n.Caption = s.Task.Kind
		if len(s.Handlers) == 0 {
			n.Shape = picture.Box
		}
		if path := literal(s.Task.Properties, "path"); s.Task.Kind == "package" && path != nil {
			n.Caption += " " + path.Value.Str
		}
	case ir.Dataflow:
		n.Shape = picture.Tray
		d.components(s, n)
	case ir.Foreach:
		n.Shape = picture.Stacked
		for _, v := range s.Variables {
			if v.Role == ir.Item {
				n.Caption += " " + v.Name + " in " + d.expression(s.Pos)
			}
		}
	case ir.While:
		n.Shape, n.Caption = picture.Stacked, "while "+d.expression(s.Pos)
	case ir.Handler:
		n.Shape, n.Caption = picture.Aside, ""
	}
	n.Caption = strings.Join(append([]string{n.Caption}, remarks(s)...), " · ")
	n.Caption = strings.TrimPrefix(n.Caption, " · ")

	nodes := map[string]*picture.Node{}
	for _, child := range s.Steps {
		nodes[child.Name] = d.step(child)
		n.Children = append(n.Children, nodes[child.Name])
	}
	for _, child := range s.Steps {
		for _, after := range child.After {
			d.constraint(after, nodes[after.Step], nodes[child.Name])
		}
	}
	for _, handler := range s.Handlers {
		n.Children = append(n.Children, d.step(handler))
	}
	return n
}

// remarks are the options that change how a step's arrows are to be read.
func remarks(s *ir.Step) (said []string) {
	if start := literal(s.Options, "start"); start != nil && start.Value.Str == "any" {
		said = append(said, "after any")
	}
	if enabled := literal(s.Options, "enabled"); enabled != nil && !enabled.Value.True() {
		said = append(said, "disabled")
	} else if enabled == nil && ir.Find(s.Options, "enabled") != nil {
		said = append(said, "if enabled")
	}
	if p := ir.Find(s.Options, "transaction"); p != nil && p.Value != nil && p.Value.Op == ir.Connect {
		said = append(said, "transaction on "+p.Value.Ref.Name)
	}
	if queue := literal(s.Options, "queue"); queue != nil && !queue.Value.Null {
		said = append(said, "queue "+queue.Value.Str)
	} else if queue == nil && ir.Find(s.Options, "queue") != nil {
		said = append(said, "queued")
	}
	if ir.Find(s.Options, "waits_for") != nil {
		said = append(said, "ordered by waits_for")
	}
	return said
}

// literal returns a property's value if that is written out, or nil.
func literal(properties []ir.Property, name string) *ir.Expr {
	p := ir.Find(properties, name)
	if p == nil {
		return nil
	}
	e := p.Value
	for e != nil && e.Op == ir.Convert {
		e = e.Args[0]
	}
	if e == nil || e.Op != ir.Literal {
		return nil
	}
	return e
}

func (d *drawing) constraint(after ir.Constraint, from, to *picture.Node) {
	e := &picture.Edge{From: from, To: to, Stroke: picture.Good, Marks: picture.Marks{
		Classes: []string{"constraint", string(after.Result)},
		Data:    map[string]string{"step": to.Marks.Data["step"], "from": from.Marks.Data["step"]},
	}}
	switch after.Result {
	case ir.Failure:
		e.Stroke, e.Labels = picture.Bad, []string{"failure"}
	case ir.Completion:
		e.Stroke, e.Labels = picture.Either, []string{"completion"}
	}
	if after.When != nil {
		e.Labels = append(e.Labels, "when "+d.expression(after.Pos))
	}
	d.edges = append(d.edges, e)
}
