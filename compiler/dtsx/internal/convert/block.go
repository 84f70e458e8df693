package convert

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
)

// block is a statement that is being written.
type block struct {
	comment []string
	head    string
	body    []*block
	// braced gives it braces even if it is empty.
	braced bool
	// origin is what to give up on if the statement does not compile.
	origin *model.Node
}

func line(format string, args ...any) *block { return &block{head: fmt.Sprintf(format, args...)} }

func braces(format string, args ...any) *block {
	b := line(format, args...)
	b.braced = true
	return b
}

func (b *block) add(format string, args ...any) *block {
	added := line(format, args...)
	b.body = append(b.body, added)
	return added
}

func (b *block) set(property, value string) { b.add("%s = %s", property, value) }

func (b *block) setIf(wanted bool, property, value string) {
	if wanted {
		b.set(property, value)
	}
}

// setText writes a string property, unless it has its default.
func (b *block) setText(property, value, byDefault string) {
	b.setIf(value != byDefault, property, quote(value))
}

func quote(text string) string { return expression.Quote(text) }

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func quotedList(texts []string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = quote(text)
	}
	return list(items)
}

// commentLines makes free text fit for a comment.
func commentLines(text string) (lines []string) {
	for _, l := range strings.FieldsFunc(model.MaskProse(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if l = strings.Join(strings.Fields(l), " "); strings.HasPrefix(l, "pkgc:") { // it would be a directive
			lines = append(lines, `"`+l+`"`)
		} else if l != "" {
			lines = append(lines, l)
		}
	}
	return lines
}

// page is the text of a file, before it is formatted.
type page struct {
	lines []string
	// origins has one for each line.
	origins []*model.Node
}

func (p *page) put(text string, origin *model.Node) {
	for l := range strings.SplitSeq(text, "\n") {
		p.lines, p.origins = append(p.lines, l), append(p.origins, origin)
	}
}

func (p *page) text() []byte { return []byte(strings.Join(p.lines, "\n") + "\n") }

func (b *block) keyword() string {
	word, rest, _ := strings.Cut(b.head, " ")
	if strings.HasPrefix(rest, "=") {
		return ""
	}
	return word
}

func (b *block) isStep() bool {
	return slices.Contains([]string{"task", "dataflow", "group", "sequence", "foreach", "while", "on"}, b.keyword())
}

// standsApart says whether a blank line goes between two statements.
func standsApart(above, below *block, top bool) bool {
	if above.isStep() || below.isStep() {
		return true
	}
	return top && (above.keyword() != below.keyword() || len(above.body) > 1 || len(above.comment)+len(below.comment) > 0)
}

func (p *page) write(blocks []*block, origin *model.Node, top bool) {
	const longestLine = 90
	for i, b := range blocks {
		own := origin
		if b.origin != nil {
			own = b.origin
		}
		if i > 0 && standsApart(blocks[i-1], b, top) {
			p.put("", own)
		}
		for _, comment := range b.comment {
			p.put("// "+comment, own)
		}
		switch {
		case len(b.body) == 0 && !b.braced:
			p.put(b.head, own)
		case len(b.body) == 0:
			p.put(b.head+" {}", own)
		case len(b.body) == 1 && b.body[0].isPlain() && len(b.head+b.body[0].head) < longestLine:
			p.put(b.head+" { "+b.body[0].head+" }", own)
		default:
			p.put(b.head+" {", own)
			p.write(b.body, own, false)
			p.put("}", own)
		}
	}
}

func (b *block) isPlain() bool {
	return !b.braced && len(b.body)+len(b.comment) == 0 && b.origin == nil && !strings.Contains(b.head, "\n")
}
