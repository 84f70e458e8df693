package syntax

import (
	"fmt"
	"slices"
)

// line is the tokens of one statement, without its body.
type line struct {
	head      []token // from the leading word up to the separator
	separator *token  // nil if there is no value
	value     []token

	badHead, badValue bool // a mistake there has been reported
}

// cut takes the current statement's tokens. A statement runs on while a bracket
// is open or its line ends in an operator, but never into what is plainly
// another statement, so that one missing bracket stays one mistake.
func (p *parser) cut(shape form) line {
	start, separator := p.at, -1
	var open []*token
	ifs := 0 // those that still wait for their {
	for ; p.peek(0).kind != endToken; p.at++ {
		t, inValue := p.peek(0), separator >= 0
		if p.at > start && t.startsLine && !p.runsOn(start, separator, open) {
			break
		}
		if t.text == "{" {
			endsLoopHeader := shape.body == always && len(open) == 0 && p.peek(1).startsLine
			if !inValue || endsLoopHeader || ifs == 0 && !p.wantsOperand(separator) {
				break
			}
			ifs = max(ifs-1, 0)
		}
		if t.text == "}" && !innermostIsBrace(open) {
			break
		}
		switch {
		case isOpener(t.text):
			open = append(open, t)
		case isCloser(t.text) && len(open) > 0:
			open = open[:len(open)-1]
		case inValue && t.text == "if" && p.peek(-1).text != ".":
			ifs++
		case !inValue && p.at > start && p.separates(shape, start):
			separator = p.at
		}
	}
	return p.split(start, separator, open)
}

func innermostIsBrace(open []*token) bool { return len(open) > 0 && open[len(open)-1].text == "{" }

// separates reports whether the current token is the one before the value.
func (p *parser) separates(shape form, start int) bool {
	t := p.peek(0)
	if t.kind == wordToken {
		return t.text == shape.separator && p.at > start+1 && p.peek(-1).text != "."
	}
	// The second case is list<int>= value.
	return t.text == shape.separator || t.text == ">=" && shape.separator == "="
}

// wantsOperand reports whether the value cannot end before the current token.
func (p *parser) wantsOperand(separator int) bool {
	last := p.peek(-1)
	if last.kind == wordToken && p.at-1 > separator && p.peek(-2).text == "." {
		return false
	}
	return p.at-1 == separator || last.wantsOperand()
}

// runsOn reports whether the current token, the first of its line, continues
// the statement that begins at start.
func (p *parser) runsOn(start, separator int, open []*token) bool {
	unfinished := len(open) > 0 || p.peek(-1).text == "," || separator >= 0 && p.wantsOperand(separator)
	if !unfinished {
		return false
	}
	t, next := p.peek(0), p.peek(1)
	if t.kind != wordToken || next.startsLine {
		return true
	}
	if next.text == "=" {
		return t.column() > p.tokens[start].column()
	}
	_, isKeyword := forms[Keyword(t.text)]
	return !isKeyword || next.kind != stringToken && (next.kind != wordToken || isOperatorWord(next.text))
}

func (p *parser) split(start, separator int, open []*token) line {
	l := line{head: p.tokens[start:p.at]}
	if separator >= 0 {
		l = line{head: p.tokens[start:separator], separator: &p.tokens[separator], value: p.tokens[separator+1 : p.at]}
		if l.separator.text == ">=" {
			angle := *l.separator
			angle.text = ">"
			angle.span.End.Offset--
			angle.span.End.Column--
			l.head = append(slices.Clip(l.head), angle)
		}
	}
	invalid := func(t token) bool { return t.kind == invalidToken }
	l.badHead, l.badValue = slices.ContainsFunc(l.head, invalid), slices.ContainsFunc(l.value, invalid)
	switch {
	case p.at-start > maxExprTokens:
		p.report(syntaxLimit, p.tokens[start].span, fmt.Sprintf("this statement has more than %d names, literals and signs", maxExprTokens),
			"split it with let, or keep long lists in a file or table")
		l.badHead, l.badValue = l.badHead || len(l.head) > maxExprTokens/2, true
	case len(open) > 0 && !l.badHead && !l.badValue:
		bracket := open[len(open)-1]
		p.report(unclosedBracket, bracket.span, "this "+bracket.text+" is never closed", "add the matching "+closerOf[bracket.text])
		l.badHead = separator < 0 || bracket.span.Start.Offset < l.separator.span.Start.Offset
		l.badValue = !l.badHead
	}
	return l
}

var closerOf = map[string]string{"(": ")", "[": "]", "{": "}"}
