package picture

import (
	_ "embed"
	"fmt"
	"html"
	"maps"
	"math"
	"slices"
	"strings"
)

//go:embed style.css
var styleSheet string

const (
	margin     = 8
	headLength = 7
)

// SVG returns the picture as a document that can also stand inside a page: it has no script, no
// ID and no link, and its style applies only under the class "picture". It follows the viewer's
// choice of light or dark.
//
// A node is a g of the classes "node" or "group", its shape, its state and its marks. An edge is
// a g of the classes "edge", its stroke and its marks.
func (p *Picture) SVG() (string, error) {
	root, err := layOut(p)
	if err != nil {
		return "", err
	}
	var s svg
	width, height := math.Ceil(root.size.x)+2*margin, math.Ceil(root.size.y)+2*margin
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" class="picture" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f">`, width, height)
	s.printf("<title>%s</title>\n<style>\n%s</style>", html.EscapeString(printable(root.Title)), styleSheet)
	s.printf(`<rect class="paper" width="%.0f" height="%.0f"/>`, width, height)
	s.box(root, point{margin, margin})
	s.printf("</svg>")
	return s.String(), nil
}

type svg struct{ strings.Builder }

func (s *svg) printf(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

func (s *svg) open(marks Marks, tooltip string, classes ...string) {
	fmt.Fprintf(s, `<g class="%s"`, html.EscapeString(printable(strings.Join(append(classes, marks.Classes...), " "))))
	for _, key := range slices.Sorted(maps.Keys(marks.Data)) {
		fmt.Fprintf(s, ` data-%s="%s"`, key, html.EscapeString(printable(marks.Data[key])))
	}
	s.printf("><title>%s</title>", html.EscapeString(tooltip))
}

func (s *svg) box(b *box, origin point) {
	at := origin.plus(b.at)
	classes := []string{"node", string(b.Shape)}
	if b.isGroup() {
		classes[0] = "group"
	}
	if b.State != "" {
		classes = append(classes, "state-"+b.State)
	}
	s.open(b.Marks, b.tooltip(), classes...)
	radius := 6.0
	switch b.Shape {
	case Inlet:
		radius = min(b.size.y/2, 22)
	case Outlet:
		radius = 0
	case Stacked:
		s.rect("outline", at.plus(point{4, 4}), b.size, radius)
	}
	s.rect("outline", at, b.size, radius)
	if b.isGroup() {
		s.text(b.lines(), at.plus(point{padding, 9}), "start")
	} else {
		s.text(b.lines(), at.plus(point{b.size.x / 2, 7}), "middle")
	}
	for _, child := range b.children {
		s.box(child, at)
	}
	for _, a := range b.arrows {
		s.arrow(a, at)
	}
	s.printf("</g>")
}

func (s *svg) rect(class string, at, size point, radius float64) {
	s.printf(`<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%.0f"/>`, class, at.x, at.y, size.x, size.y, radius)
}

func (s *svg) text(lines []line, top point, anchor string) {
	for i, l := range lines {
		s.printf(`<text class="%s" x="%.1f" y="%.1f" text-anchor="%s">%s</text>`,
			l.role, top.x, top.y+11.5+float64(i*lineHeight), anchor, html.EscapeString(l.text))
	}
}

func (s *svg) arrow(a *arrow, origin point) {
	s.open(a.Marks, tooltip(append([]string{a.From.Title + " → " + a.To.Title}, a.Labels...)...), "edge", string(a.Stroke))
	course := make([]point, len(a.course))
	for i, p := range a.course {
		course[i] = origin.plus(p)
	}
	back := -float64(headLength)
	if a.reversed {
		slices.Reverse(course)
		back = -back
	}
	// The line stops at the back of the head, and so arrives straight.
	end := len(course) - 1
	tip := course[end]
	if course[end].y += back; math.Abs(course[end-1].y-tip.y) < headLength {
		course[end-1].y = course[end].y
	}
	fmt.Fprintf(s, `<path class="course" d="M%.1f %.1f`, course[0].x, course[0].y)
	for i, to := range course[1:] {
		switch from := course[i]; {
		case math.Abs(from.x-to.x) > 0.05:
			fmt.Fprintf(s, "C%.1f %.1f %.1f %.1[2]f %.1[3]f %.1[4]f", from.x, (from.y+to.y)/2, to.x, to.y)
		case from.y != to.y:
			fmt.Fprintf(s, "V%.1f", to.y)
		}
	}
	s.printf(`"/>`)
	s.printf(`<path class="head" d="M%.1f %.1fl-4 %.0fh8z"/>`, tip.x, tip.y, back)
	if lines := a.lines(); len(lines) > 0 {
		size, centre := labelSize(lines), origin.plus(a.labelAt)
		s.rect("plate", centre.plus(point{-size.x / 2, -size.y / 2}), size, 4)
		s.text(lines, centre.plus(point{y: 1 - size.y/2}), "middle")
	}
	s.printf("</g>")
}
