package ui

import (
	"fmt"
	"html/template"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/graph"
	"pkgflow/cmd/internal/picture"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

const (
	mostBoxes = 1500
	// halfWidth is the widest picture, in pixels, that shares a row of the page.
	halfWidth = 800
)

// figure is a picture for a page, or the reason why there is none.
type figure struct {
	ID, Title, Refusal string
	SVG                template.HTML
	Wide               bool
}

// figureOf draws a picture whose boxes lead where their data say.
func figureOf(id, title string, p *picture.Picture, leadsTo func(data map[string]string) string) figure {
	f := figure{ID: id, Title: title}
	boxes := 0
	var mark func(*picture.Node)
	mark = func(n *picture.Node) {
		if boxes++; n != p.Root && n.Marks.Data != nil {
			if address := leadsTo(n.Marks.Data); address != "" {
				n.Marks.Data["href"] = address
			}
		}
		for _, child := range n.Children {
			mark(child)
		}
	}
	if mark(p.Root); boxes > mostBoxes {
		f.Refusal = fmt.Sprintf("the picture has %d boxes, and this page draws up to %d", boxes, mostBoxes)
		return f
	}
	svg, err := p.SVG()
	if err != nil {
		f.Refusal = err.Error()
		return f
	}
	svg, _ = splitStyle(svg)
	_, size, _ := strings.Cut(svg, ` width="`)
	var width int
	_, _ = fmt.Sscanf(size, "%d", &width) // without one, it counts as narrow
	// Package picture has escaped every text.
	f.SVG, f.Wide = template.HTML(svg), width > halfWidth
	return f
}

// scene is one package as it took part in a run.
type scene struct {
	*source
	run *runFacts
	// caller is the path of the task that called it, if one did.
	caller string
}

// pathOf returns the path that a step of the package has in the run.
func (s scene) pathOf(step string) string { return strings.Trim(s.caller+"/"+step, "/") }

func (s scene) draw(step *ir.Step, title string) figure {
	drawn := graph.Draw(step, graph.Options{Written: s.expressionAt, State: s.state, Label: s.rows})
	return figureOf("graph:"+s.caller, title, drawn, func(data map[string]string) string {
		if step, ran := s.run.byPath[s.pathOf(data["step"])]; ran {
			return stepLink(s.run.Lineage, step.Step)
		}
		return ""
	})
}

func (s scene) state(at graph.Place) string {
	step := s.run.byPath[s.pathOf(at.Step)]
	if at.Component == "" || step.Result == event.Succeeded || step.Result == catalog.Running {
		return string(step.Result)
	}
	for _, m := range s.run.errors {
		if step.Result == event.Failed && m.Step == step.Step && m.Version == s.hash && s.placeOf(m) == at {
			return string(event.Failed)
		}
	}
	return ""
}

// placeOf returns the step or component that is declared last before an error's line.
func (s scene) placeOf(m catalog.Message) (place graph.Place) {
	var best ir.Pos
	consider := func(pos ir.Pos, at graph.Place) {
		precedes := pos.Line < m.Line || pos.Line == m.Line && pos.Column <= m.Column
		if pos.File == m.File && precedes && (pos.Line > best.Line || pos.Line == best.Line && pos.Column > best.Column) {
			best, place = pos, at
		}
	}
	s.root().Walk(func(step *ir.Step) {
		consider(step.Pos, graph.Place{Step: step.Path})
		for _, c := range step.Components {
			consider(c.Pos, graph.Place{Step: step.Path, Component: c.Name})
		}
	})
	return place
}

func (s scene) rows(from graph.Place) string {
	for _, c := range s.run.byPath[s.pathOf(from.Step)].Components {
		if c.Name != from.Component {
			continue
		}
		if from.Output == "" {
			return console.Counted(c.Rows, "row")
		}
		for _, output := range c.Outputs {
			if output.Name == from.Output {
				return console.Counted(output.Value, "row")
			}
		}
	}
	return ""
}
