package format

import "strings"

const indentation = "  "

// bracket is an open bracket of the current statement.
type bracket struct {
	sign      string
	indent    int  // of the line that opened it
	block     bool // a brace of if or else, and not of a map
	questions int  // the conditionals that wait for their colon
}

// printer writes tokens one by one. It keeps the author's line breaks.
type printer struct {
	out    strings.Builder
	depth  int       // of bodies
	indent int       // of the current line
	open   []bracket // the first stands for the statement itself

	afterOperand bool // the last token ends an operand
	afterDot     bool
	glued        bool // the last token takes no space after it
}

func layOut(tokens []token) string {
	p := printer{open: []bracket{{}}}
	code := 0 // the next token that is no comment
	for i := range tokens {
		t := &tokens[i]
		for code = max(code, i); code < len(tokens) && tokens[code].Comment; {
			code++
		}
		between := code == len(tokens) || tokens[code].role == leadsStatement || tokens[code].role == closesBody
		if t.role == closesBody {
			p.depth--
		}
		breaks := 0
		if i > 0 {
			breaks = lineBreaks(&tokens[i-1], t, between)
		}
		if breaks > 0 {
			p.indent = p.indentOf(t, between)
			p.out.WriteString(strings.Repeat("\n", breaks) + strings.Repeat(indentation, p.indent))
		}
		if spaced := t.Comment || p.take(t); spaced && breaks == 0 && i > 0 && !isEmptyBody(&tokens[i-1], t) {
			p.out.WriteByte(' ')
		}
		p.out.WriteString(t.Text)
	}
	if len(tokens) > 0 {
		p.out.WriteByte('\n')
	}
	return p.out.String()
}

func isEmptyBody(last, t *token) bool { return last.role == opensBody && t.role == closesBody }

// lineBreaks returns 2 for a blank line. between says that t is outside any statement's line.
func lineBreaks(last, t *token, between bool) int {
	written := t.Span.Start.Line - last.Span.End.Line
	switch {
	case t.Comment && written == 0:
		return 0
	case last.role == opensBody && last.spread, t.role == closesBody && t.spread:
		return 1
	case !between && (isOpener(last.Text) || isCloser(t.Text)):
		return min(written, 1)
	}
	return min(written, 2)
}

func (p *printer) indentOf(t *token, between bool) int {
	inner := p.open[len(p.open)-1]
	switch {
	case between:
		return p.depth
	case isCloser(t.Text):
		return inner.indent
	}
	return inner.indent + 1
}

// take notes a token that is no comment, and reports whether a space goes before it.
func (p *printer) take(t *token) bool {
	before, after := true, true
	operand := !t.WantsOperand || t.Word && p.afterDot
	switch t.role {
	case leadsStatement:
		p.open, operand = append(p.open[:0], bracket{indent: p.depth}), false
	case opensBody:
		p.depth++
	case closesBody:
	case leadsValue:
		p.afterOperand, p.glued = false, false
		before, after = p.sign(t)
	default:
		before, after = p.sign(t)
	}
	before = before && !p.glued && t.role != inType
	p.afterDot = t.Text == "." || t.Text == "?."
	// The brace after else opens a block, as one after a condition does.
	p.afterOperand, p.glued = operand || t.Text == "else", !after
	return before
}

// sign reports whether a token inside a statement wants a space before it, and after it.
func (p *printer) sign(t *token) (before, after bool) {
	inner := &p.open[len(p.open)-1]
	value := t.role == leadsValue || t.role == inValue
	switch t.Text {
	case "(", "[", "{":
		block := t.Text == "{" && p.afterOperand
		p.open = append(p.open, bracket{sign: t.Text, indent: p.indent, block: block})
		return block || !p.afterOperand, block
	case ")", "]", "}":
		p.open = p.open[:max(len(p.open)-1, 1)]
		return inner.block, true
	case ",":
		return false, true
	case ".", "?.":
		return !p.afterOperand, false
	case "..":
		return false, false
	case "-", "+", "!":
		return true, p.afterOperand
	case "/": // in a head, it joins the names of a path
		return value, value
	case "?":
		if value {
			inner.questions++
		}
	case ":":
		if inner.questions == 0 {
			return false, inner.sign != "["
		}
		inner.questions--
	}
	return true, true
}

func isOpener(text string) bool { return text == "(" || text == "[" || text == "{" }
func isCloser(text string) bool { return text == ")" || text == "]" || text == "}" }
