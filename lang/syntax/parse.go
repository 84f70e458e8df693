package syntax

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/conf"

	"pkgflow/lang/diag"
)

// tokenRoom lends Parse the memory for tokens, which no tree refers to.
var tokenRoom = sync.Pool{New: func() any { return new([]token) }}

// Parse reads a package or library. It returns a tree even for broken text,
// with the mistakes in order. A file that is not text, or that passes a limit
// of the whole file, has no statements. Parse is safe for concurrent use.
func Parse(name string, data []byte) (*File, diag.List) {
	var scanned reporter
	file := &File{Source: decode(name, data, &scanned)}
	if len(scanned.found) > 0 {
		return file, scanned.found
	}
	room := tokenRoom.Get().(*[]token)
	defer tokenRoom.Put(room)
	tokens, comments := scan(file.Source, &scanned, *room)
	*room = tokens
	for _, comment := range comments {
		file.Comments = append(file.Comments, comment.span)
	}
	start := parser{
		reporter:   reporter{slices.Clip(scanned.found), scanned.halted},
		tokens:     tokens,
		comments:   comments,
		exprConfig: new(conf.Config),
	}
	p := start
	file.Statements = p.statements(nil)
	if !p.halted && p.unclosed+p.unopened > 0 {
		// The braces do not pair up. Read again, and let indentation say where.
		start.closersToFind, start.openersToFind = p.unclosed, p.unopened
		p = start
		file.Statements = p.statements(nil)
	}
	if p.halted {
		file.Statements = nil
	}
	p.found.Sort()
	return file, p.found
}

type parser struct {
	reporter
	tokens     []token
	comments   []token // those not yet passed
	at         int
	depth      int
	inSubflow  bool
	exprConfig *conf.Config

	unclosed, unopened           int // braces found missing
	closersToFind, openersToFind int // missing braces that indentation may still place
}

// peek returns the token n places ahead, or the endToken.
func (p *parser) peek(n int) *token { return &p.tokens[max(0, min(p.at+n, len(p.tokens)-1))] }

// statements reads up to the end of the body of the statement that starts with
// owner, or of the file if that is nil.
func (p *parser) statements(owner *token) []*Statement {
	var list []*Statement
	indented := owner != nil && p.peek(0).column() > owner.column()
	for !p.halted && p.peek(0).kind != endToken {
		t := p.peek(0)
		switch {
		case t.text == "}" && owner != nil:
			return list
		case t.text == "}":
			p.unopened++
			p.report(unmatchedBrace, t.span, "this } closes nothing", "remove it, or add the { that it should close")
			p.at++
		case p.closersToFind > 0 && indented && t.startsLine && t.column() <= owner.column():
			return list
		default:
			list = append(list, p.statement())
		}
	}
	return list
}

func (p *parser) statement() *Statement {
	first := p.peek(0)
	s := &Statement{KeywordSpan: first.span, Description: p.description(first)}
	shape := p.classify(s)
	if first.text != "{" {
		p.fill(s, shape, p.cut(shape))
	}
	p.optionalBody(s, shape, first)
	s.Span = first.span.To(p.peek(-1).span)
	return s
}

// DirectivePrefix starts a comment that speaks to the tools, and so is no part of a description.
const DirectivePrefix = "pkgc:"

// description returns the comment lines directly above first.
func (p *parser) description(first *token) string {
	end := 0
	for end < len(p.comments) && p.comments[end].span.Start.Offset < first.span.Start.Offset {
		end++
	}
	above := p.comments[:end]
	p.comments = p.comments[end:]
	var lines []string
	for _, comment := range slices.Backward(above) {
		if !comment.startsLine || comment.span.Start.Line != first.span.Start.Line-len(lines)-1 {
			break
		}
		lines = append(lines, strings.TrimSpace(strings.TrimLeft(comment.text, "/")))
	}
	slices.Reverse(lines)
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, DirectivePrefix) })
	return strings.Join(lines, "\n")
}

func (p *parser) optionalBody(s *Statement, shape form, first *token) {
	next, last := p.peek(0), p.peek(-1)
	complain := func(at diag.Span, message, remedy string) {
		if !s.Broken {
			p.report(invalidStatement, at, message, remedy)
		}
	}
	switch {
	case next.text == "{":
		if shape.body == never {
			complain(next.span, fmt.Sprintf("this %s statement takes no body", s.Keyword), shape.remedy())
			s.Broken = true
		} else if next.startsLine {
			complain(next.span, "a body's { must be on its statement's line", "move it to the end of the line above")
		}
		p.at++
		p.body(s, first, next.span)
	case p.openersToFind > 0 && shape.body != never && next.startsLine && next.column() > first.column():
		p.openersToFind--
		complain(last.behind(), "the body below has no opening {", "end this line with {")
		p.body(s, first, last.behind())
	case shape.body == always:
		complain(last.behind(), fmt.Sprintf("this %s statement has no body", s.Keyword), shape.remedy())
		s.Broken = true
	}
}

func (p *parser) body(s *Statement, first *token, opening diag.Span) {
	if p.depth == maxBodyDepth {
		p.report(syntaxLimit, opening, fmt.Sprintf("bodies are nested more than %d deep", maxBodyDepth),
			"move the inner steps into a child package")
		p.halted = true
		return
	}
	p.depth++
	around := p.inSubflow
	p.inSubflow = s.Keyword == Subflow
	s.Body = p.statements(first)
	p.inSubflow = around
	p.depth--

	closer := p.peek(0)
	outdented := p.closersToFind > 0 && closer.startsLine && closer.column() < first.column()
	if closer.text != "}" || outdented {
		p.unclosed++
		p.closersToFind--
		p.report(unclosedBody, opening, "this { is never closed", fmt.Sprintf("add } after line %d", p.peek(-1).span.End.Line))
	} else {
		p.at++
		if next := p.peek(0); !next.startsLine && next.text != "}" {
			p.report(invalidStatement, next.span, "unexpected "+next.quoted()+" after a body", oneStatementALine)
			if next.text == "," || next.text == ";" {
				p.at++
			}
		}
	}
	s.BodySpan = opening.To(p.peek(-1).span)
}
