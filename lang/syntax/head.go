package syntax

import (
	"fmt"
	"strconv"

	"github.com/alecthomas/participle/v2/lexer"
)

// headReader fills a statement from the tokens before its value.
type headReader struct {
	*parser
	s     *Statement
	shape form
	words []token
}

func (p *parser) head(s *Statement, shape form, head []token) {
	h := headReader{p, s, shape, head}
	// The name is kept however wrong the rest is, so that its uses draw no errors.
	if len(head) > 1 && shape.head != references {
		h.name(&head[1])
	}
	if h.tooLarge() {
		return
	}
	switch wrong := h.match(); {
	case wrong >= len(head):
		p.breakHead(s, shape, head[len(head)-1].behind(), fmt.Sprintf("this %s statement ends too early", s.Keyword))
	case wrong > 0:
		p.breakHead(s, shape, head[wrong].span, fmt.Sprintf("unexpected %s in this %s statement", head[wrong].quoted(), s.Keyword))
	case shape.typ == always && s.Type == nil:
		p.breakHead(s, shape, head[1].span, fmt.Sprintf("this %s statement has no type", s.Keyword))
	case s.Keyword == Keep && s.Kind.Text != "":
		p.breakHead(s, shape, s.Kind.Span, "keep takes no kind")
	case s.Keyword == After && len(s.Refs) > 1:
		p.report(invalidStatement, s.Refs[1].Span, "after takes one step", "write one after line for each step")
	}
}

func (h headReader) tooLarge() bool {
	depth := 0
	for i := range h.words {
		switch h.words[i].text {
		case "<":
			depth++
		case ">":
			depth--
		}
		if depth > maxExprDepth || i > maxExprTokens {
			if !h.s.Broken {
				h.report(syntaxLimit, h.words[i].span, fmt.Sprintf("types are nested more than %d deep", maxExprDepth), "use a flatter type")
			}
			h.s.Broken = true
			return true
		}
	}
	return false
}

func (h headReader) match() int {
	s := h.s
	switch h.shape.head {
	case twoNames:
		return match(twoNamesGrammar, h.words, func(g *twoNamesSyntax) {
			if s.Keyword == Foreach {
				s.Item = h.declared(h.ident(g.Second))
			} else {
				s.Kind = h.ident(g.Second)
			}
		})
	case typedName:
		return match(typedNameGrammar, h.words, func(g *typedNameSyntax) { s.Type = h.typeOf(g.Type) })
	case signature:
		return match(signatureGrammar, h.words, func(g *signatureSyntax) {
			for _, param := range g.Params {
				s.Params = append(s.Params, Parameter{h.declared(h.ident(param.Name)), h.typeOf(param.Type)})
			}
			s.Type = h.typeOf(g.Result)
		})
	case eventName:
		return match(eventGrammar, h.words, func(g *eventSyntax) { s.Item = h.ident(g.Variable) })
	case references:
		return match(referencesGrammar, h.words, func(g *referencesSyntax) {
			for _, ref := range g.Refs {
				last := max(ref.Name.Pos.Offset, ref.Member.Pos.Offset)
				s.Refs = append(s.Refs, Ref{h.ident(ref.Name), h.ident(ref.Member), spanOf(h.words[ref.Name.Pos.Offset : last+1])})
			}
		})
	case stepPath:
		return match(stepPathGrammar, h.words, func(g *stepPathSyntax) {
			s.Name, s.Kind = h.ident(g.Parts[0].Name), h.ident(g.Kind)
			for _, part := range g.Parts[1:] {
				next := h.ident(part.Name)
				s.Name = Ident{s.Name.Text + "/" + next.Text, s.Name.Span.To(next.Span)}
			}
		})
	default:
		return match(nameGrammar, h.words, func(*nameSyntax) {})
	}
}

func (h headReader) name(t *token) {
	s := h.s
	switch {
	case t.kind == stringToken:
		text, ok := h.literal(t).(*String)
		if ok {
			s.Name = Ident{text.Value, t.span}
		}
		if s.Keyword != Column {
			h.breakHead(s, h.shape, t.span, "only a column's name can be in quotes")
		} else if isBytes(t) || ok && text.Value == "" {
			h.breakHead(s, h.shape, t.span, "a column's name must be text, and not empty")
		}
		s.Broken = s.Broken || !ok
	case t.kind != wordToken:
	case s.Keyword == Package || s.Keyword == On || s.Keyword == Set || s.Keyword == Case || s.Keyword == Test || h.shape.head == stepPath:
		s.Name = t.ident() // never a bare name in an expression
	default:
		s.Name = h.declared(t.ident())
	}
}

// declared checks a name that expressions will read.
func (h headReader) declared(name Ident) Ident {
	if IsReserved(name.Text) {
		remedy := "choose another name"
		if h.s.Keyword == Column {
			remedy = fmt.Sprintf("declare it as column %q and read it as row[%[1]q]", name.Text)
		}
		h.report(reservedWord, name.Span, fmt.Sprintf("%q is reserved in expressions", name.Text), remedy)
	}
	return name
}

func (h headReader) ident(t lexer.Token) Ident {
	if t.Value == "" {
		return Ident{}
	}
	return h.words[t.Pos.Offset].ident()
}

// typeOf returns nil for a type that is absent or has a reported mistake.
func (h headReader) typeOf(g *typeSyntax) *Type {
	if g == nil {
		return nil
	}
	first := g.Tokens[0].Pos.Offset
	words := h.words[first : first+len(g.Tokens)]
	t := &Type{Name: words[0].ident(), Elem: h.typeOf(g.Elem), Nullable: g.Nullable, Span: spanOf(words)}
	if g.Elem != nil && t.Elem == nil {
		return nil
	}
	for _, arg := range g.Args {
		number := &h.words[arg.Number.Pos.Offset]
		value, err := strconv.ParseInt(number.text, 10, 32)
		if err != nil {
			h.report(invalidNumber, number.span, number.quoted()+" is not a length, precision or scale",
				"write a whole number, as in string(50) or decimal(9,2)")
			h.s.Broken = true
			return nil
		}
		t.Args = append(t.Args, TypeArg{int(value), number.span})
	}
	return t
}
