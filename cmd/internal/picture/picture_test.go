package picture

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomPicture nests groups, and joins any two separate nodes: across groups and in circles too.
func randomPicture(seed uint64) *Picture {
	r := rand.New(rand.NewPCG(seed, 1))
	p := &Picture{Root: &Node{Shape: Frame, Title: "root"}}
	groups := []*Node{p.Root}
	var nodes []*Node
	for i := range 2 + r.IntN(40) {
		n := &Node{Shape: Box, Title: fmt.Sprint(strings.Repeat("n", r.IntN(30)), i), Note: strings.Repeat("word ", r.IntN(3)*r.IntN(20))}
		group := groups[r.IntN(len(groups))]
		group.Children, nodes = append(group.Children, n), append(nodes, n)
		if r.IntN(8) == 0 {
			n.Shape, groups = []Shape{Frame, Aside, Stacked}[r.IntN(3)], append(groups, n)
		}
	}
	x, _ := p.index()
	for range r.IntN(2 * len(nodes)) {
		from, to := nodes[r.IntN(len(nodes))], nodes[r.IntN(len(nodes))]
		if !slices.Contains(x.chain[from], to) && !slices.Contains(x.chain[to], from) {
			p.Edges = append(p.Edges, &Edge{From: from, To: to, Stroke: Plain, Labels: []string{strings.Repeat("when ", r.IntN(2)*r.IntN(12))}})
		}
	}
	return p
}

type area struct{ at, size point }

func (a area) overlaps(b area) bool {
	const slack = 0.01
	return a.at.x+slack < b.at.x+b.size.x && b.at.x+slack < a.at.x+a.size.x && a.at.y+slack < b.at.y+b.size.y && b.at.y+slack < a.at.y+a.size.y
}

func checkGroup(t *testing.T, group *box) {
	t.Helper()
	var areas []area
	for _, child := range group.children {
		areas = append(areas, area{child.at, child.size})
		checkGroup(t, child)
	}
	for _, a := range group.arrows {
		if lines := a.lines(); len(lines) > 0 {
			size := labelSize(lines)
			areas = append(areas, area{a.labelAt.plus(point{-size.x / 2, -size.y / 2}), size})
		}
		for i, to := range a.course[1:] {
			from := a.course[i]
			swept := area{point{min(from.x, to.x), from.y}, point{max(from.x, to.x) - min(from.x, to.x), to.y - from.y}}
			for _, child := range group.children {
				if swept.size.y < -0.01 || child != a.from && child != a.to && swept.overlaps(area{child.at, child.size}) {
					t.Errorf("the arrow from %s to %s turns back, or passes through %s", a.From.Title, a.To.Title, child.Title)
				}
			}
		}
	}
	for i, a := range areas {
		if !(a.at.x >= 0 && a.at.y >= measure(group.lines()).y && a.at.x+a.size.x <= group.size.x && a.at.y+a.size.y <= group.size.y) {
			t.Errorf("%v is outside %s, or on its heading", a, group.Title)
		}
		if slices.ContainsFunc(areas[:i], a.overlaps) {
			t.Errorf("%v overlaps a box or a label of %s", a, group.Title)
		}
	}
}

func TestNothingOverlapsAndEachDrawingIsTheSame(t *testing.T) {
	for seed := range uint64(60) {
		p := randomPicture(seed)
		root, err := layOut(p)
		if err != nil {
			t.Fatal(err)
		}
		checkGroup(t, root)
		first, _ := p.SVG()
		if second, _ := p.SVG(); first != second || t.Failed() {
			t.Fatalf("seed %d: same drawing twice: %t", seed, first == second)
		}
	}
}

func TestTextStaysTextInSVG(t *testing.T) {
	const text = `<b a="1">&amp;' ]]>`
	a := &Node{Shape: Box, Title: text, Caption: "\x00\x1b\xff\uffff", State: text, Marks: Marks{Data: map[string]string{"step": text}}}
	b := &Node{Shape: Box, Note: text}
	drawn, err := (&Picture{Root: &Node{Title: text, Children: []*Node{a, b}}, Edges: []*Edge{{From: a, To: b, Labels: []string{text}}}}).SVG()
	if err != nil {
		t.Fatal(err)
	}
	element, shown := "", 0
	for decoder := xml.NewDecoder(strings.NewReader(drawn)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if element = token.Name.Local; !slices.Contains([]string{"svg", "title", "style", "g", "rect", "text", "path"}, element) {
				t.Errorf("the text made an element %s", element)
			}
		case xml.CharData:
			if element == "text" && string(token) == text {
				shown++
			}
		}
	}
	if shown != 4 {
		t.Errorf("the text is shown %d times, want 4:\n%s", shown, drawn)
	}
}

func TestRefusals(t *testing.T) {
	p := &Picture{Root: &Node{}}
	for i := range 1000 {
		n := &Node{Shape: Box}
		if i > 0 {
			p.Edges = append(p.Edges, &Edge{From: p.Root.Children[i-1], To: n}, &Edge{From: p.Root.Children[0], To: n})
		}
		p.Root.Children = append(p.Root.Children, n)
	}
	if _, err := p.SVG(); !errors.Is(err, ErrTooTangled) {
		t.Errorf("half a million bends gave %v", err)
	}
	p.Edges = []*Edge{{From: p.Root, To: p.Root.Children[0]}}
	if _, err := p.DOT(); err == nil {
		t.Error("an edge from a group to its child was drawn")
	}
}
