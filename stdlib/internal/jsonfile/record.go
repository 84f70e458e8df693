package jsonfile

import (
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textcells"
)

// maxDepth is how deep arrays and objects may nest.
const maxDepth = 256

var tooDeep = fmt.Sprintf("arrays and objects nest deeper than %d levels, which is the limit; flatten the data", maxDepth)

// recordParser checks all of a record's syntax, and picks its columns' values on the way.
type recordParser struct {
	lexer
	*schema
	rows  *textcells.Rows
	cells []textcells.Cell
	seen  []bool // by node
}

// parse adds a row. If the text is no JSON value it reports false, and the lexer says why.
func (p *recordParser) parse(text string, line int64) bool {
	p.text, p.at, p.cells = text, 0, p.rows.Add(line, text)
	clear(p.seen)
	if !p.value(&p.paths.root, 0) {
		return false
	}
	if p.peek(); p.at < len(text) {
		return p.expected("the end of the line")
	}
	return true
}

// value passes a value, in which nothing is wanted if n is nil.
func (p *recordParser) value(n *node, depth int) bool {
	first := p.peek()
	start := p.at
	var text string
	var ok, needsRespelling bool
	switch {
	case first == '"':
		text, needsRespelling, ok = p.quoted()
	case first == '-' || first-'0' <= 9:
		needsRespelling, ok = p.number()
	case first == 't':
		ok = p.word("true")
	case first == 'f':
		ok = p.word("false")
	case first == 'n':
		ok = p.word("null")
	case first != '{' && first != '[':
		return p.expected("a value")
	case depth == maxDepth:
		return p.fail(tooDeep)
	case first == '{':
		ok = p.object(n, depth+1)
	default:
		ok = p.array(n, depth+1)
	}
	if !ok || n == nil {
		return ok
	}
	if first != '"' {
		text = p.text[start:p.at]
	}
	if len(n.children) > 0 {
		p.checkShape(n, first)
	}
	for _, column := range n.columns {
		p.pick(column, first, text, needsRespelling)
	}
	return true
}

// checkShape refuses a value that a path cannot go through, which would else be a silent null.
func (p *recordParser) checkShape(n *node, first byte) {
	isRecord := n == &p.paths.root
	if first == '{' && n.keys != nil || first == '[' && n.indexed || first == 'n' && !isRecord {
		return
	}
	wanted := "an object"
	if n.keys == nil {
		wanted = "an array"
	}
	if isRecord {
		p.rows.Fail("", vec.CodeMalformed, fmt.Sprintf("the record is %s, not %s; check `records`, `lines` and the columns' paths", describe(first), wanted))
		return
	}
	column := &p.columns[n.children[0].firstColumn()]
	p.rows.Fail(column.Name, vec.CodeMalformed, fmt.Sprintf("the path %q meets %s where it needs %s; change the path", column.Path, describe(first), wanted))
}

func describe(first byte) string {
	switch first {
	case '{':
		return "an object"
	case '[':
		return "an array"
	case '"':
		return "a string"
	case 'n':
		return "null"
	case 't', 'f':
		return "a bool"
	}
	return "a number"
}

func (p *recordParser) pick(i int, first byte, text string, needsRespelling bool) {
	var ok bool
	column := &p.columns[i]
	switch kind := column.Type.Kind; {
	case first == 'n':
		p.cells[i].State = textcells.Null
		return
	case first == '{' || first == '[':
		if kind != types.String && !textcells.Nested(column.Type) {
			p.rows.Fail(column.Name, vec.CodeConversion, fmt.Sprintf(
				"the value is %s, which is no %s; set the column's path to a value inside it, or declare a string for its JSON", describe(first), kind))
		}
	case !needsRespelling:
	case first == '"':
		if text, ok = p.unescape(text); !ok {
			p.rows.Fail(column.Name, vec.CodeEncoding, `the string has half of a surrogate pair, such as a lone \ud83d, which is no character; correct it where it is written`)
		}
	case kind == types.Int || kind == types.Decimal:
		if text, ok = p.withoutExponent(text); !ok {
			p.rows.Fail(column.Name, vec.CodeOverflow, fmt.Sprintf("the number's exponent is beyond any %s; declare the column as a string", kind))
		}
	}
	p.cells[i] = textcells.Cell{State: textcells.Present, Text: text}
}

func (p *recordParser) object(n *node, depth int) bool {
	if p.at++; p.peek() == '}' {
		p.at++
		return true
	}
	for place := 0; ; place++ {
		if p.peek() != '"' {
			return p.expected("a key in double quotes")
		}
		key, escaped, ok := p.quoted()
		if !ok {
			return false
		}
		if p.peek() != ':' {
			return p.expected("a colon")
		}
		p.at++
		var child *node
		if n != nil && escaped {
			key, ok = p.unescape(key)
		}
		if n != nil && ok {
			child = p.visit(n.member(key, place))
		}
		if !p.value(child, depth) {
			return false
		}
		if p.peek(); !p.take(',', ',') {
			return p.take('}', '}') || p.expected("a comma or }")
		}
	}
}

// visit applies `duplicate_keys`, and returns the node if its value is to be read.
func (p *recordParser) visit(n *node) *node {
	switch {
	case n == nil:
		return nil
	case !p.seen[n.id]:
	case p.duplicates == "last":
		p.forget(n)
	case p.duplicates == "first":
		return nil
	default:
		p.rows.Fail(p.columns[n.firstColumn()].Name, vec.CodeMalformed,
			fmt.Sprintf(`the key %q comes twice in one object; set duplicate_keys to "first" or "last"`, n.key))
		return nil
	}
	p.seen[n.id] = true
	return n
}

func (p *recordParser) forget(n *node) {
	p.seen[n.id] = false
	for _, column := range n.columns {
		p.cells[column] = textcells.Cell{}
	}
	for _, child := range n.children {
		p.forget(child)
	}
}

func (p *recordParser) array(n *node, depth int) bool {
	if p.at++; p.peek() == ']' {
		p.at++
		return true
	}
	for index := 0; ; index++ {
		var child *node
		if n != nil && n.indexed {
			child = n.item(index)
		}
		if !p.value(child, depth) {
			return false
		}
		if p.peek(); !p.take(',', ',') {
			return p.take(']', ']') || p.expected("a comma or ]")
		}
	}
}
