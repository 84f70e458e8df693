package lineage

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pkgflow/cmd/internal/picture"
	"pkgflow/compiler/spec"
)

// Picture draws the trace, with sources at the top. Reads, writes and rows have no box of their own.
//
// Each box has its Kind as a class. A column also has data-dataset with its Dataset.ID, and
// data-column; the start of the trace has the class "start". Any other box has data-package,
// data-step, data-component and data-line, and data-file with the file's last name. An edge has the
// class "direct" or "indirect".
func (t *Trace) Picture() *picture.Picture {
	p := &picture.Picture{Root: &picture.Node{Shape: picture.Frame, Title: "column lineage"}}
	if t.Start != nil {
		p.Root.Title, p.Root.Caption = t.Start.label(), "where it comes from"
		if t.Forward {
			p.Root.Caption = "what it feeds"
		}
	}
	boxes := map[*Node]*picture.Node{}
	nodes := slices.Clone(t.Nodes)
	for _, warning := range t.Warnings {
		nodes = append(nodes, warning.Unknown)
	}
	for _, n := range nodes {
		if boxes[n] == nil && n.isDrawn() {
			boxes[n] = t.box(n)
			p.Root.Children = append(p.Root.Children, boxes[n])
		}
	}
	// What chose a dataset's rows mostly has an arrow to its columns already. It gets one to the
	// dataset's readers only if it would else stand apart.
	joined, crossed := map[*Node]bool{}, map[*Node]bool{}
	for _, crossing := range []bool{false, true} {
		crosses := func(rows *Node) bool {
			first := crossing && !crossed[rows]
			crossed[rows] = crossing
			return first
		}
		for _, n := range t.Nodes {
			if boxes[n] == nil {
				continue
			}
			for _, next := range t.nextDrawn(n, crosses) {
				if !crossing || !joined[next.Node] {
					joined[next.Node], p.Edges = true, append(p.Edges, t.arrow(boxes[n], boxes[next.Node], inOrder(next.Roles)))
				}
			}
		}
	}
	for _, warning := range t.Warnings {
		if warning.Column != nil {
			p.Edges = append(p.Edges, t.arrow(boxes[warning.Column], boxes[warning.Unknown], []spec.Role{spec.Possible}))
		}
	}
	return p
}

func (n *Node) isDrawn() bool {
	switch n.Kind {
	case Rows, Write:
		return false
	case Read: // one that nothing feeds makes its values itself
		return len(n.In) == 0
	default:
		return true
	}
}

func (n *Node) label() string {
	if n.Dataset.Kind == File {
		return filepath.Base(n.Dataset.Name) + "." + n.Name
	}
	return n.Dataset.Name + "." + n.Name
}

func (t *Trace) box(n *Node) *picture.Node {
	box := &picture.Node{Shape: picture.Box, Marks: picture.Marks{Classes: []string{string(n.Kind)}}}
	if n == t.Start {
		box.Marks.Classes = append(box.Marks.Classes, "start")
	}
	if d := n.Dataset; d != nil {
		box.Title, box.Caption, box.Shape = n.label(), string(d.Kind), picture.Inlet
		if len(n.In) > 0 {
			box.Shape = picture.Outlet
		}
		if d.Database != nil {
			box.Caption += " in " + d.Database.Connection
		}
		box.Marks.Data = map[string]string{"dataset": d.ID, "column": n.Name}
		return box
	}
	at := n.Place
	box.Title, box.Caption = cmp.Or(n.Name, string(n.Kind)), strings.Join(strings.Fields(n.Text), " ")
	if n.Kind == Value && n.Name == "" {
		box.Title = "SQL"
	}
	if box.Caption == "" {
		box.Caption = cmp.Or(at.Component, string(n.Kind))
	}
	if at.File != "" {
		at.File = filepath.Base(at.File)
		box.Note = at.String()
		box.Marks.Data = map[string]string{"package": at.Package, "step": at.Step, "component": at.Component, "file": at.File, "line": strconv.Itoa(at.Line)}
	}
	return box
}

// nextDrawn looks past the nodes that are not drawn, and past a dataset's rows if crosses says so.
func (t *Trace) nextDrawn(from *Node, crosses func(rows *Node) bool) (next []Reach) {
	at := map[*Node]int{}
	walk(from, t.Forward, func(n *Node, role spec.Role) bool {
		if n == from || !n.isDrawn() {
			return n.Kind != Rows || n.Dataset == nil || crosses(n)
		}
		if _, known := at[n]; !known {
			at[n], next = len(next), append(next, Reach{Node: n})
		}
		next[at[n]].Roles = append(next[at[n]].Roles, role)
		return false
	})
	return next
}

// arrow takes its ends in the order of the trace.
func (t *Trace) arrow(near, far *picture.Node, roles []spec.Role) *picture.Edge {
	e := &picture.Edge{From: far, To: near, Stroke: picture.Plain, Marks: picture.Marks{Classes: []string{"direct"}}}
	if t.Forward {
		e.From, e.To = near, far
	}
	if !roles[0].Direct() {
		e.Stroke, e.Marks.Classes = picture.Side, []string{"indirect"}
	}
	if roles[0] == spec.Possible {
		e.Stroke = picture.Either
	}
	for _, role := range roles {
		if !role.Direct() {
			e.Labels = append(e.Labels, string(role))
		}
	}
	if roles[0].Direct() && len(e.Labels) > 0 {
		e.Labels = slices.Insert(e.Labels, 0, "value")
	}
	return e
}
