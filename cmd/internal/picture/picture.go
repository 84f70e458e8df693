// Package picture draws boxes within boxes, joined by arrows, as SVG, DOT or Mermaid. It knows
// nothing of packages: see package graph for that.
//
// The SVG is laid out here, in layers from the top down. Graphviz would do it well, but its
// port without cgo compiles 1.5 MB of WebAssembly in an init function, which every start of
// both commands would pay for.
package picture

import (
	"fmt"
	"slices"
)

// Picture is what to draw. Any text may stand in it: each writer keeps it text.
type Picture struct {
	Root  *Node
	Edges []*Edge
}

// Shape is the outline of a node.
type Shape string

// The shapes. The last four are for groups, which hold other nodes.
const (
	Box     Shape = "box"
	Inlet   Shape = "inlet"  // where something comes from
	Outlet  Shape = "outlet" // where something ends
	Frame   Shape = "frame"
	Tray    Shape = "tray"    // a tinted frame
	Stacked Shape = "stacked" // a frame that repeats
	Aside   Shape = "aside"   // a dashed frame, set below its siblings
)

// Node is a box or, with children, a group.
type Node struct {
	Shape Shape
	// Title is the node's name, Caption says what it is, and Note describes it.
	Title, Caption, Note string
	// State is shown after the caption, and gives the class "state-" + State. The SVG has colours
	// for running, succeeded, restored, failed, cancelled, undone, skipped and disabled.
	State    string
	Marks    Marks
	Children []*Node
}

// Stroke is the look of an edge. Each differs from the others of its picture in its dashes too.
type Stroke string

// The strokes.
const (
	Plain  Stroke = "plain"  // grey and solid
	Good   Stroke = "good"   // green and solid
	Bad    Stroke = "bad"    // red and dashed
	Either Stroke = "either" // blue and dotted
	Side   Stroke = "side"   // purple, of dashes and dots
)

// Edge is an arrow. Its ends may lie in different groups, but neither may hold the other.
type Edge struct {
	From, To *Node
	Stroke   Stroke
	// Labels each start a line.
	Labels []string
	Marks  Marks
}

// Marks let a page find an element of the SVG.
type Marks struct {
	Classes []string
	// Data become the attributes data-KEY. A key is made of lower-case letters and hyphens.
	Data map[string]string
}

func (n *Node) isGroup() bool {
	return len(n.Children) > 0 || slices.Contains([]Shape{Frame, Tray, Stacked, Aside}, n.Shape)
}

// index numbers the nodes of a picture, and knows the way down to each.
type index struct {
	number map[*Node]int
	chain  map[*Node][]*Node // from the root to the node itself
}

func (p *Picture) index() (index, error) {
	x := index{map[*Node]int{}, map[*Node][]*Node{}}
	var add func(n *Node, above []*Node)
	add = func(n *Node, above []*Node) {
		x.number[n], x.chain[n] = len(x.number), append(slices.Clip(above), n)
		for _, child := range n.Children {
			add(child, x.chain[n])
		}
	}
	add(p.Root, nil)
	for _, e := range p.Edges {
		from, to := x.chain[e.From], x.chain[e.To]
		if from == nil || to == nil || slices.Contains(from, e.To) || slices.Contains(to, e.From) {
			return x, fmt.Errorf("the edge from %q to %q does not join two separate nodes of the picture", e.From.Title, e.To.Title)
		}
	}
	return x, nil
}

// siblings returns the innermost group that holds both ends of an edge, and its children that do.
func (x index) siblings(e *Edge) (group, from, to *Node) {
	a, b := x.chain[e.From], x.chain[e.To]
	i := 1
	for a[i] == b[i] {
		i++
	}
	return a[i-1], a[i], b[i]
}
