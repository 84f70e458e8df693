package graph

import (
	"strconv"
	"strings"

	"pkgflow/cmd/internal/picture"
	"pkgflow/compiler/ir"
)

func (d *drawing) components(s *ir.Step, flow *picture.Node) {
	nodes := map[string]*picture.Node{}
	for _, c := range s.Components {
		n := &picture.Node{
			Shape: picture.Box, Title: c.Name, Caption: c.Kind, Note: c.Description, State: ask(d.State, Place{Step: s.Path, Component: c.Name}),
			Marks: picture.Marks{
				Classes: []string{"component", string(c.Class)},
				Data:    map[string]string{"step": s.Path, "component": c.Name, "file": c.Pos.File, "line": strconv.Itoa(c.Pos.Line)},
			},
		}
		switch c.Class {
		case ir.ClassSource:
			n.Shape = picture.Inlet
		case ir.ClassDestination:
			n.Shape = picture.Outlet
		}
		if table := literal(c.Properties, "table"); table != nil && !table.Type.Secret {
			n.Caption = strings.TrimSpace(n.Caption + " " + table.Value.Str)
		}
		nodes[c.Name], flow.Children = n, append(flow.Children, n)
		for _, input := range c.Inputs {
			d.path(Place{s.Path, input.Component, input.Output}, input, nodes[input.Component], n)
		}
	}
}

func (d *drawing) path(start Place, input ir.Input, from, to *picture.Node) {
	e := &picture.Edge{From: from, To: to, Stroke: picture.Plain, Marks: picture.Marks{
		Classes: []string{"path"},
		Data:    map[string]string{"step": start.Step, "component": start.Component, "output": start.Output, "to": to.Title},
	}}
	if input.Output != "" {
		e.Labels = append(e.Labels, input.Output)
	}
	if input.Reference {
		e.Stroke, e.Labels, e.Marks.Classes = picture.Side, append(e.Labels, "reference"), append(e.Marks.Classes, "reference")
	}
	if input.Output == ir.Errors {
		e.Stroke, e.Marks.Classes = picture.Bad, append(e.Marks.Classes, "errors")
	}
	if label := ask(d.Label, start); label != "" {
		e.Labels = append(e.Labels, label)
	}
	d.edges = append(d.edges, e)
}
