package picture

import (
	"math"
	"strings"
	"unicode"
)

// line is one line of a label. Its role is also its class in the SVG.
type line struct {
	role role
	text string
}

type role string

const (
	title   role = "title"
	caption role = "caption"
	note    role = "note"
	label   role = "label"
)

const (
	lineHeight = 15
	// A text that needs more lines ends in "…". The tooltip has it whole.
	mostLines = 4
)

func (n *Node) lines() []line {
	width := 30
	if n.isGroup() {
		width = 52
	}
	what := n.Caption
	if n.State != "" {
		what = strings.TrimPrefix(what+" · "+n.State, " · ")
	}
	lines := wrap(nil, title, n.Title, 60)
	lines = wrap(lines, caption, what, width)
	return wrap(lines, note, n.Note, width+4)
}

func (e *Edge) lines() (lines []line) {
	for _, text := range e.Labels {
		lines = wrap(lines, label, text, 34)
	}
	return lines
}

func (n *Node) tooltip() string { return tooltip(n.Title, n.Caption, n.State, n.Note) }

func tooltip(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, printable(part))
		}
	}
	return strings.Join(kept, "\n")
}

// printable makes one line of a text, without characters that XML forbids or a terminal obeys.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xFFFE || r == 0xFFFF {
			return unicode.ReplacementChar
		}
		return r
	}, strings.Join(strings.Fields(text), " "))
}

// wrap adds a text to lines, broken at spaces where it has them.
func wrap(lines []line, r role, text string, width int) []line {
	rest := []rune(printable(text))
	for count := 1; len(rest) > 0; count++ {
		end := min(width, len(rest))
		for i := end; len(rest) > width && i > width/3; i-- {
			if rest[i] == ' ' {
				end = i
				break
			}
		}
		if count == mostLines && end < len(rest) {
			return append(lines, line{r, string(rest[:end]) + "…"})
		}
		lines = append(lines, line{r, string(rest[:end])})
		if rest = rest[end:]; len(rest) > 0 && rest[0] == ' ' {
			rest = rest[1:]
		}
	}
	return lines
}

// measure estimates the room for some lines. It errs on the wide side, since the viewer picks the font.
func measure(lines []line) (size point) {
	for _, l := range lines {
		ems, fontSize := 0.0, 11.0
		if l.role == title {
			fontSize = 13 * 1.1 // bold
		}
		for _, r := range l.text {
			ems += advance(r)
		}
		size.x = max(size.x, math.Ceil(ems*fontSize))
	}
	size.y = float64(lineHeight * len(lines))
	return size
}

func advance(r rune) float64 {
	switch {
	case strings.ContainsRune(" .,:;'!|()[]/ijlftrI", r):
		return 0.33
	case r >= 0x1100 || strings.ContainsRune("MW@%", r):
		return 1
	case r == 'm' || r == 'w':
		return 0.84
	case unicode.IsUpper(r):
		return 0.75
	}
	return 0.58
}
