package picture

import (
	"fmt"
	"strings"
)

// look gives a stroke's colour, and its dashes as DOT and as CSS name them.
func (s Stroke) look() (colour, style, dashes string) {
	switch s {
	case Good:
		return "#1a7f37", "solid", "0"
	case Bad:
		return "#cf222e", "dashed", "7 4"
	case Either:
		return "#0969da", "dotted", "2 3"
	case Side:
		return "#8250df", "bold", "9 3 2 3"
	}
	return "#59636e", "solid", "0"
}

func (s Shape) fill() string {
	switch s {
	case Inlet:
		return "#dcebfb"
	case Outlet:
		return "#fcf1d3"
	case Tray:
		return "#f3f7fc"
	case Box:
		return "#f6f8fa"
	}
	return "#ffffff"
}

// DOT returns the picture in Graphviz's language.
func (p *Picture) DOT() (string, error) {
	x, err := p.index()
	if err != nil {
		return "", err
	}
	var b strings.Builder
	b.WriteString("digraph {\n  graph [compound=true, labeljust=l, fontname=Helvetica, fontsize=12]\n")
	b.WriteString("  node [shape=box, fontname=Helvetica, fontsize=11]\n  edge [fontname=Helvetica, fontsize=10]\n")
	x.dotNode(&b, p.Root, "  ")
	for _, e := range p.Edges {
		colour, style, _ := e.Stroke.look()
		fmt.Fprintf(&b, `  n%d -> n%d [color="%s", fontcolor="%[3]s", style=%s`, x.number[anchor(e.From, true)], x.number[anchor(e.To, false)], colour, style)
		if lines := e.lines(); len(lines) > 0 {
			fmt.Fprintf(&b, ", label=%s", dotLabel(lines, `\n`))
		}
		if e.From.isGroup() {
			fmt.Fprintf(&b, ", ltail=cluster%d", x.number[e.From])
		}
		if e.To.isGroup() {
			fmt.Fprintf(&b, ", lhead=cluster%d, minlen=2", x.number[e.To])
		}
		b.WriteString("]\n")
	}
	b.WriteString("}\n")
	return b.String(), nil
}

// anchor returns the first or last node inside a group, since an edge of DOT cannot end at a cluster.
func anchor(n *Node, last bool) *Node {
	found := n
	for _, child := range n.Children {
		if found == n || last && child.Shape != Aside {
			found = child
		}
	}
	if found == n {
		return n
	}
	return anchor(found, last)
}

func (x index) dotNode(b *strings.Builder, n *Node, indent string) {
	style := "rounded,filled"
	switch n.Shape {
	case Outlet:
		style = "filled"
	case Aside:
		style += ",dashed"
	case Stacked:
		style += ",bold"
	}
	look := fmt.Sprintf(`style="%s", fillcolor="%s", color="#6e7781"`, style, n.Shape.fill())
	if !n.isGroup() {
		fmt.Fprintf(b, "%sn%d [label=%s, %s]\n", indent, x.number[n], dotLabel(n.lines(), `\n`), look)
		return
	}
	fmt.Fprintf(b, "%ssubgraph cluster%d {\n%[1]s  graph [label=%[3]s, %s]\n", indent, x.number[n], dotLabel(n.lines(), `\l`), look)
	if len(n.Children) == 0 {
		fmt.Fprintf(b, "%s  n%d [shape=point, style=invis]\n", indent, x.number[n])
	}
	for _, child := range n.Children {
		x.dotNode(b, child, indent+"  ")
	}
	b.WriteString(indent + "}\n")
}

// dotLabel escapes & too, since Graphviz reads entities in any label.
func dotLabel(lines []line, lineEnd string) string {
	var b strings.Builder
	for _, l := range lines {
		for _, r := range l.text {
			switch r {
			case '"', '\\':
				b.WriteString(`\` + string(r))
			case '&':
				b.WriteString("&amp;")
			default:
				b.WriteRune(r)
			}
		}
		b.WriteString(lineEnd)
	}
	return `"` + b.String() + `"`
}
