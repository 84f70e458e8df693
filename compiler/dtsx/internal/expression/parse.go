package expression

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// These limits are far above any real expression.
const (
	maxDepth  = 200
	maxTokens = 20_000
)

type form int

const (
	formEnd form = iota
	formNumber
	formString
	formVariable
	formLineage
	formName
	formSign
	// The rest are made by the parser.
	formColumn
	formCall
	formOperator
	formCast
	formNull
)

// node is a token, or a part of an expression.
type node struct {
	form form
	text string
	args []*node
	to   model.Type
}

var tokenForms = []form{formNumber, formString, formVariable, formLineage, formName, formSign}

var token = regexp.MustCompile(`^(?:` +
	`((?i:0x[0-9a-f]+[ul]*|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?[ulf]*))|` +
	`("(?:[^"\\]|\\(?s:.))*")|` +
	`(@\[[^\]]+\]|@[\pL_$][\pL\pN_$#@]*(?:::[\pL\pN_$#@]+)?)|` +
	`(#\d+|#\{[^}]*\})|` +
	`(\[[^\]]+\]|[\pL_][\pL\pN_$#@]*)|` +
	`(&&|\|\||[=!<>:]=|[-+*/%<>!~&|^?:(),.=]))`)

func tokens(text string) ([]node, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("it is not UTF-8")
	}
	var all []node
	for {
		if text = strings.TrimSpace(text); text == "" {
			return append(all, node{}), nil
		}
		match := token.FindStringSubmatch(text)
		if match == nil {
			return nil, fmt.Errorf("%.1q cannot stand there, or is not closed", text)
		}
		if len(all) == maxTokens {
			return nil, fmt.Errorf("it has more than %d tokens, the limit", maxTokens)
		}
		form := tokenForms[slices.IndexFunc(match[1:], func(group string) bool { return group != "" })]
		all, text = append(all, node{form: form, text: match[0]}), text[len(match[0]):]
	}
}

// parser keeps its first mistake, and sees only the end after it.
type parser struct {
	rest  []node
	depth int
	err   error
}

func newParser(text string) *parser {
	all, err := tokens(text)
	if err != nil {
		all = []node{{}}
	}
	return &parser{rest: all, err: err}
}

func (p *parser) fail(err error) *node {
	if p.err == nil {
		p.err = err
	}
	p.rest = p.rest[len(p.rest)-1:]
	return &node{}
}

func (p *parser) next() node {
	first := p.rest[0]
	if first.form != formEnd {
		p.rest = p.rest[1:]
	}
	return first
}

func (p *parser) accept(signs ...string) (string, bool) {
	if first := p.rest[0]; first.form != formSign || !slices.Contains(signs, first.text) {
		return "", false
	}
	return p.next().text, true
}

func (p *parser) expect(sign string) {
	if _, ok := p.accept(sign); !ok {
		p.fail(fmt.Errorf("a %q is missing", sign))
	}
}

// whole parses all that is left.
func (p *parser) whole() (*node, error) {
	tree := p.conditional()
	if p.rest[0].form != formEnd {
		p.fail(errors.New("more follows its end"))
	}
	return tree, p.err
}

func (p *parser) conditional() *node {
	condition := p.binary(0)
	if _, ok := p.accept("?"); !ok {
		return condition
	}
	yes := p.nested(p.conditional)
	p.expect(":")
	return &node{form: formOperator, text: "?", args: []*node{condition, yes, p.nested(p.conditional)}}
}

func (p *parser) nested(parse func() *node) *node {
	if p.depth++; p.depth > maxDepth {
		return p.fail(fmt.Errorf("it nests deeper than %d, the limit", maxDepth))
	}
	defer func() { p.depth-- }()
	return parse()
}

// levels has the binary operators, the loosest first.
var levels = [][]string{{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="}, {"+", "-"}, {"*", "/", "%"}}

func (p *parser) binary(level int) *node {
	if level == len(levels) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for {
		sign, ok := p.accept(levels[level]...)
		if !ok {
			return left
		}
		left = &node{form: formOperator, text: sign, args: []*node{left, p.binary(level + 1)}}
	}
}

func (p *parser) unary() *node {
	if sign, ok := p.accept("-", "!", "~"); ok {
		return &node{form: formOperator, text: sign, args: []*node{p.nested(p.unary)}}
	}
	if _, ok := p.accept("("); !ok {
		return p.operand()
	}
	if first := p.rest[0]; first.form == formName && strings.HasPrefix(strings.ToUpper(unbracketed(first.text)), "DT_") && model.TypeNamed(unbracketed(first.text)).Ours().Kind != types.Invalid {
		to := p.typeAndClose()
		return &node{form: formCast, to: to, args: []*node{p.nested(p.unary)}}
	}
	inner := p.nested(p.conditional)
	p.expect(")")
	return inner
}

// typeAndClose reads the rest of (DT_STR, 10, 1252).
func (p *parser) typeAndClose() model.Type {
	t := model.TypeNamed(unbracketed(p.next().text))
	sizes := map[string][]*int{
		"str": {&t.Length, &t.CodePage}, "wstr": {&t.Length}, "bytes": {&t.Length}, "text": {&t.CodePage},
		"numeric": {&t.Precision, &t.Scale}, "decimal": {&t.Scale}, "dbtime2": {&t.Scale}, "dbtimestamp2": {&t.Scale}, "dbtimestampoffset": {&t.Scale},
	}
	for _, size := range sizes[t.Name] {
		p.expect(",")
		number, err := strconv.Atoi(p.next().text)
		if *size = number; err != nil {
			p.fail(errors.New("a type's size is not a number"))
		}
	}
	if t.Ours().Kind == types.Invalid {
		p.fail(errors.New("a type is unknown"))
	}
	p.expect(")")
	return t
}

func (p *parser) operand() *node {
	first := p.next()
	switch first.form {
	case formNumber:
	case formString:
		first.text = unquoted(first.text)
	case formVariable:
		first.text = unbracketed(first.text[1:])
	case formLineage:
		first.text = strings.TrimSuffix(strings.TrimPrefix(first.text[1:], "{"), "}")
	case formName:
		return p.named(unbracketed(first.text))
	default:
		return p.fail(errors.New("a value is missing"))
	}
	return &first
}

// named reads a column, or a call. The stored form of a dataflow's expression has functions in brackets.
func (p *parser) named(name string) *node {
	if _, qualified := p.accept("."); qualified {
		return &node{form: formColumn, text: name + "." + unbracketed(p.next().text)}
	}
	if _, called := p.accept("("); !called {
		return &node{form: formColumn, text: name}
	}
	call := &node{form: formCall, text: strings.ToUpper(name)}
	if call.text == "NULL" {
		return &node{form: formNull, to: p.typeAndClose()}
	}
	if _, closed := p.accept(")"); closed {
		return call
	}
	for more := true; more; _, more = p.accept(",") {
		call.args = append(call.args, p.nested(p.conditional))
	}
	p.expect(")")
	return call
}

func unbracketed(name string) string { return strings.TrimSuffix(strings.TrimPrefix(name, "["), "]") }

var escape = regexp.MustCompile(`(?:\\x[0-9A-Fa-f]{4})+|\\[abfnrtv"\\]`)

func unquoted(literal string) string {
	return escape.ReplaceAllStringFunc(literal[1:len(literal)-1], func(code string) string {
		if code[1] != 'x' {
			char, _, _, _ := strconv.UnquoteChar(code, '"') // the pattern has checked it
			return string(char)
		}
		var units []uint16
		for digits := range strings.SplitSeq(code[2:], `\x`) {
			unit, _ := strconv.ParseUint(digits, 16, 16) // likewise
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
