package picture

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// ErrTooTangled refuses a picture whose layout would take too long, and could not be read.
var ErrTooTangled = errors.New("the picture has too many long arrows to lay out")

const (
	mostBends = 200_000 // places where an edge passes a layer
	padding   = 16.0    // inside a group
	spacing   = 24.0    // between boxes
	pageWidth = 1100.0  // unconnected parts start a new row past this
)

type point struct{ x, y float64 }

func (p point) plus(q point) point { return point{p.x + q.x, p.y + q.y} }

// box is a node with its place, which is measured from its group's corner.
type box struct {
	*Node
	at, size point
	children []*box
	// arrows are the edges between this box's children, or what they hold.
	arrows []*arrow
	// part leads to the one box that stands for all that are connected to this one.
	part *box
}

// arrow is an edge with its course, which is measured from its group's corner.
type arrow struct {
	*Edge
	from, to *box
	// tail and head lead from those boxes down to the edge's own ends.
	tail, head []*box
	course     []point
	labelAt    point // its centre
	reversed   bool
}

// layOut places each group's content, from the innermost out.
func layOut(p *Picture) (*box, error) {
	x, err := p.index()
	if err != nil {
		return nil, err
	}
	boxes := map[*Node]*box{}
	var build func(*Node) *box
	build = func(n *Node) *box {
		b := &box{Node: n}
		b.part, boxes[n] = b, b
		for _, child := range n.Children {
			b.children = append(b.children, build(child))
		}
		return b
	}
	root := build(p.Root)
	below := func(outer, end *Node) (chain []*box) {
		for _, n := range x.chain[end][len(x.chain[outer]):] {
			chain = append(chain, boxes[n])
		}
		return chain
	}
	for _, e := range p.Edges {
		group, from, to := x.siblings(e)
		a := &arrow{Edge: e, from: boxes[from], to: boxes[to], tail: below(from, e.From), head: below(to, e.To)}
		boxes[group].arrows = append(boxes[group].arrows, a)
		a.from.leader().part = a.to.leader()
	}
	bendsLeft := mostBends
	return root, root.arrange(&bendsLeft)
}

func (b *box) leader() *box {
	for b.part != b {
		b, b.part = b.part, b.part.part
	}
	return b
}

// part is some connected siblings.
type part struct {
	boxes  []*box
	arrows []*arrow
	size   point
}

func (b *box) arrange(bendsLeft *int) error {
	text := measure(b.lines())
	if !b.isGroup() {
		b.size = point{max(text.x+2*padding, 96), text.y + 14}
		return nil
	}
	var parts []*part
	partOf := map[*box]*part{}
	for _, child := range b.children {
		if err := child.arrange(bendsLeft); err != nil {
			return err
		}
		leader := child.leader()
		if partOf[leader] == nil {
			partOf[leader] = &part{}
			parts = append(parts, partOf[leader])
		}
		partOf[leader].boxes = append(partOf[leader].boxes, child)
	}
	for _, a := range b.arrows {
		p := partOf[a.from.leader()]
		p.arrows = append(p.arrows, a)
	}
	for _, p := range parts {
		if err := p.layer(bendsLeft); err != nil {
			return err
		}
	}
	b.pack(parts, text)
	return nil
}

// pack sets the parts of a group in centred rows, below its heading.
func (b *box) pack(parts []*part, heading point) {
	area, limit := 0.0, pageWidth
	for _, p := range parts {
		area, limit = area+p.size.x*p.size.y, max(limit, p.size.x)
	}
	limit = max(limit, 1.4*math.Sqrt(area))
	slices.SortStableFunc(parts, func(p, q *part) int { return cmp.Compare(p.tier(), q.tier()) })
	type row struct {
		parts []*part
		size  point
	}
	var rows []*row
	width := heading.x
	for i, p := range parts {
		if i == 0 || p.tier() != parts[i-1].tier() || rows[len(rows)-1].size.x+spacing+p.size.x > limit {
			rows = append(rows, &row{size: point{x: -spacing}})
		}
		r := rows[len(rows)-1]
		r.parts, r.size = append(r.parts, p), point{r.size.x + spacing + p.size.x, max(r.size.y, p.size.y)}
		width = max(width, r.size.x)
	}
	b.size = point{width + 2*padding, heading.y + 20}
	for _, r := range rows {
		at := point{padding + (width-r.size.x)/2, b.size.y}
		for _, p := range r.parts {
			p.move(at)
			at.x += p.size.x + spacing
		}
		b.size.y += r.size.y + spacing
	}
	if len(rows) > 0 {
		b.size.y += padding - spacing
	}
}

func (p *part) tier() int {
	if p.boxes[0].Shape == Aside {
		return 1
	}
	return 0
}

func (p *part) move(by point) {
	for _, b := range p.boxes {
		b.at = b.at.plus(by)
	}
	for _, a := range p.arrows {
		a.labelAt = a.labelAt.plus(by)
		for i := range a.course {
			a.course[i] = a.course[i].plus(by)
		}
	}
}
