package syntax

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pkgflow/lang/diag"
)

const oneStatementALine = "write one statement a line"

type presence uint8

const (
	never presence = iota
	maybe
	always
)

// form is the shape of one keyword's statements.
type form struct {
	head             headGrammar
	separator        string // the token before the value
	typ, value, body presence
	usage            string
}

func (f form) remedy() string { return "the form is: " + f.usage }

var forms = map[Keyword]form{
	Package:     {head: nameOnly, usage: "package name"},
	Import:      {head: noHead, usage: `import "library.pkg"`},
	Param:       {typedName, "=", always, maybe, maybe, "param name: type = default"},
	Var:         {typedName, "=", always, maybe, never, "var name: type = value"},
	Output:      {typedName, "=", always, maybe, never, "output name: type = value"},
	Let:         {typedName, "=", maybe, always, never, "let name = expression"},
	Column:      {typedName, "=", maybe, maybe, maybe, `column name: type, column name = expression or column "Any Name": type`},
	Func:        {signature, "=", always, always, never, "func name(parameter: type): type = expression"},
	Set:         {nameOnly, "=", never, always, never, "set name = expression"},
	Case:        {nameOnly, "=", never, always, maybe, "case name = condition"},
	Foreach:     {twoNames, "in", never, always, always, "foreach name: item in list { ... }"},
	While:       {nameOnly, ":", never, always, always, "while name: condition { ... }"},
	After:       {references, "when", never, maybe, never, "after step, after step.failure or after step when condition"},
	From:        {head: references, usage: "from component, from component.output or from a, b"},
	On:          {head: eventName, body: always, usage: "on event { ... } or on change(variable) { ... }"},
	Connection:  {head: twoNames, body: maybe, usage: "connection name: kind { ... }"},
	Log:         {head: twoNames, body: maybe, usage: "log name: kind { ... }"},
	Task:        {head: twoNames, body: maybe, usage: "task name: kind { ... }"},
	Source:      {head: twoNames, body: maybe, usage: "source name: kind { ... }"},
	Transform:   {head: twoNames, body: maybe, usage: "transform name: kind { ... }"},
	Destination: {head: twoNames, body: maybe, usage: "destination name: kind { ... }"},
	Schema:      {head: nameOnly, body: always, usage: "schema Name { ... }"},
	Dataflow:    {head: nameOnly, body: always, usage: "dataflow name { ... }"},
	Subflow:     {head: nameOnly, body: always, usage: "subflow name { ... }"},
	Input:       {head: nameOnly, body: maybe, usage: "input name { ... }"},
	Group:       {head: nameOnly, body: always, usage: "group name { ... }"},
	Sequence:    {head: nameOnly, body: always, usage: "sequence name { ... }"},
	Test:        {head: nameOnly, body: always, usage: "test name { ... }"},
	Replace:     {head: stepPath, body: maybe, usage: "replace step/name, replace step/name { ... } or replace step/name: kind { ... }"},
	Keep:        {head: stepPath, usage: "keep step/name"},
	Expect:      {stepPath, "=", never, maybe, maybe, "expect variable = value or expect step/name: kind { ... }"},
}

var (
	propertyForm = form{separator: "=", value: always, usage: "name = expression"}
	exportForm   = form{nameOnly, "=", never, always, never, "output name = component.output"}
	unknownForm  = form{separator: "=", body: maybe}
	keywords     = func() (words []string) {
		for _, keyword := range slices.Sorted(maps.Keys(forms)) {
			words = append(words, string(keyword))
		}
		return words
	}()
)

// classify sets the keyword of the statement that starts here, guessing what
// was meant if its first words are wrong.
func (p *parser) classify(s *Statement) form {
	first, second := p.peek(0), p.peek(1)
	if second.startsLine {
		second = &token{}
	}
	shape, isKeyword := forms[Keyword(first.text)]
	endsAfter := func(n int) bool { return p.peek(n).startsLine || p.peek(n).text == "}" }
	alsoProperty := (first.text == string(Connection) || first.text == string(Schema)) && endsAfter(3)
	switch {
	case first.kind != wordToken || isOperatorWord(first.text) && second.text != "=":
		p.reportStart(first)
		s.Keyword, s.Broken = Unknown, true
		return unknownForm
	case second.text == "=":
		s.Keyword = Property
		return propertyForm
	case second.text == "==" || second.text == ":" && (!isKeyword || alsoProperty):
		p.report(misplacedEquals, second.span, "a property is given its value with =, not "+second.text, "write "+first.text+" = ...")
		p.offerFix(second.span, "=")
		s.Keyword, shape = Property, propertyForm
		shape.separator = second.text
		return shape
	case p.inSubflow && first.text == string(Output):
		s.Keyword = Output
		return exportForm
	case isKeyword:
		s.Keyword = Keyword(first.text)
		return shape
	}
	s.Broken = true
	message, keywords := "unknown keyword "+first.quoted(), keywordsOf(first.span.File())
	declares := second.kind == wordToken && slices.Contains([]string{":", "=", "{"}, p.peek(2).text)
	if meant := diag.Nearest(first.text, keywords); meant != "" && (second.kind == wordToken || Keyword(meant) == Import || Keyword(meant) == Column) {
		p.report(unknownKeyword, first.span, message, fmt.Sprintf("did you mean %q?", meant))
		p.offerFix(first.span, meant)
		s.Keyword = Keyword(meant)
		return forms[s.Keyword]
	}
	if declares || second.text == "{" {
		p.report(unknownKeyword, first.span, message, "the keywords are "+strings.Join(keywords, ", "))
		s.Keyword = Unknown
		return unknownForm
	}
	p.report(unknownKeyword, first.span, message, "if it is a property, write "+first.text+" = value")
	s.Keyword = Property
	return propertyForm
}

func (p *parser) reportStart(first *token) {
	remedy := "start with a keyword, or with a property's name and ="
	switch {
	case first.kind == invalidToken:
		return
	case first.kind == elementToken || first.text == "-" && p.peek(1).text == "-":
		remedy = "a comment starts with //"
	case first.text == "if" || first.text == "else":
		remedy = "make a step conditional with enabled = condition, or with after step when condition"
	case first.wantsOperand() && !isOpener(first.text):
		remedy = "to continue the line above, move the operator to its end"
	}
	p.report(invalidStatement, first.span, "a statement cannot start with "+first.quoted(), remedy)
}

// fill gives s its head and value.
func (p *parser) fill(s *Statement, shape form, l line) {
	if s.Keyword == Unknown {
		if len(l.head) > 1 && l.head[0].kind == wordToken && l.head[1].kind == wordToken {
			s.Name = l.head[1].ident()
		}
		return
	}
	s.Broken = s.Broken || l.badHead
	last := &l.head[len(l.head)-1]
	switch s.Keyword {
	case Property:
		s.Name = l.head[0].ident()
	case Import:
		p.importPath(s, shape, l.head)
		return
	default:
		p.head(s, shape, l.head)
	}
	switch {
	case l.separator != nil && len(l.value) == 0:
		s.Value = &Bad{Node{l.separator.behind()}}
		p.report(invalidExpression, l.separator.span, "an expression must follow "+l.separator.quoted(), shape.remedy())
	case l.separator != nil && l.badValue:
		s.Value = &Bad{Node{spanOf(l.value)}}
	case l.separator != nil:
		s.Value = p.expression(l.value)
	case shape.value == always:
		s.Value = &Bad{Node{last.behind()}}
		p.breakHead(s, shape, last.behind(), fmt.Sprintf("this %s statement lacks %q and an expression", s.Keyword, shape.separator))
	}
}

func (p *parser) importPath(s *Statement, shape form, head []token) {
	s.Value = &Bad{Node{spanOf(head)}}
	if len(head) != 2 || head[1].kind != stringToken || isBytes(&head[1]) {
		p.breakHead(s, shape, spanOf(head), "import takes one path, in quotes")
		return
	}
	s.Value = p.literal(&head[1])
}

// breakHead reports the first mistake of a statement's head.
func (p *parser) breakHead(s *Statement, shape form, at diag.Span, message string) {
	if !s.Broken {
		p.report(invalidStatement, at, message, shape.remedy())
	}
	s.Broken = true
}

func spanOf(tokens []token) diag.Span { return tokens[0].span.To(tokens[len(tokens)-1].span) }
