package picture

import (
	"fmt"
	"strings"
	"unicode"
)

// Mermaid returns the picture as a Mermaid flowchart.
func (p *Picture) Mermaid() (string, error) {
	x, err := p.index()
	if err != nil {
		return "", err
	}
	var b strings.Builder
	b.WriteString("flowchart TB\n")
	x.mermaidNode(&b, p.Root, "  ")
	for i, e := range p.Edges {
		arrow := "-->"
		colour, _, dashes := e.Stroke.look()
		if dashes != "0" {
			arrow = "-.->"
		}
		if lines := e.lines(); len(lines) > 0 {
			arrow += "|" + mermaidLabel(lines, "<br>") + "|"
		}
		fmt.Fprintf(&b, "  n%d %s n%d\n", x.number[e.From], arrow, x.number[e.To])
		fmt.Fprintf(&b, "  linkStyle %d stroke:%s,stroke-dasharray:%s\n", i, colour, dashes)
	}
	return b.String(), nil
}

func (x index) mermaidNode(b *strings.Builder, n *Node, indent string) {
	if !n.isGroup() {
		left, right := "(", ")"
		switch n.Shape {
		case Inlet:
			left, right = "([", "])"
		case Outlet:
			left, right = "[", "]"
		}
		fmt.Fprintf(b, "%sn%d%s%s%s\n", indent, x.number[n], left, mermaidLabel(n.lines(), "<br>"), right)
		return
	}
	// Mermaid leaves room for one line above a group's content.
	heading := wrap(nil, title, n.Title, 60)
	heading = wrap(heading, caption, n.Caption, 200)
	heading = wrap(heading, caption, n.State, 60)
	fmt.Fprintf(b, "%ssubgraph n%d[%s]\n%[1]s  direction TB\n", indent, x.number[n], mermaidLabel(heading, " · "))
	for _, child := range n.Children {
		x.mermaidNode(b, child, indent+"  ")
	}
	b.WriteString(indent + "end\n")
	if n.Shape == Aside {
		fmt.Fprintf(b, "%sstyle n%d stroke-dasharray:6 4\n", indent, x.number[n])
	}
}

// mermaidLabel writes signs as entities, since a label may hold HTML, Markdown, formulas and icons.
func mermaidLabel(lines []line, between string) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		var b strings.Builder
		runes := []rune(l.text)
		isWord := func(i int) bool {
			return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
		}
		for j, r := range runes {
			// A line "direction TB" counts even inside quotes.
			breaksKeyword := r == ' ' && strings.HasSuffix(b.String(), "direction")
			if !breaksKeyword && (isWord(j) || r > unicode.MaxASCII || strings.ContainsRune(" ,/=?'", r) ||
				strings.ContainsRune("_.", r) && isWord(j-1) && isWord(j+1)) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
		texts[i] = b.String()
	}
	if len(texts) == 0 {
		return `" "`
	}
	return `"` + strings.Join(texts, between) + `"`
}
