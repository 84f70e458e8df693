package syntax

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"
)

var baseTen = regexp.MustCompile(`^\d*(\.\d+)?([eE][+-]?\d+)?$`)

// literal returns the expression that is one name, number or string.
func (p *parser) literal(t *token) Expr {
	node := Node{t.span}
	switch {
	case t.kind == numberToken:
		return p.number(t)
	case t.kind == stringToken:
		return p.text(t)
	case t.text == "null" || t.text == "nil":
		return &Null{node}
	case t.text == "true" || t.text == "false":
		return &Bool{node, t.text == "true"}
	}
	return &Name{node, t.text}
}

func hasBasePrefix(text string) bool {
	return len(text) > 1 && text[0] == '0' && strings.IndexByte("xXoObB", text[1]) >= 0
}

func (p *parser) number(t *token) Expr {
	node := Node{t.span}
	text := strings.ReplaceAll(t.text, "_", "")
	if len(text) > maxNumberSize {
		p.report(syntaxLimit, t.span, fmt.Sprintf("this number has more than %d characters", maxNumberSize), "if it is text, put it in quotes")
		return &Bad{node}
	}
	if hasBasePrefix(text) {
		if value, ok := new(big.Int).SetString(text, 0); ok {
			return &Number{node, Integer, value.String()}
		}
	}
	if !baseTen.MatchString(text) {
		p.report(invalidNumber, t.span, t.quoted()+" is not a number",
			`write a number as 12, 0.10 or 1e3; durations and sizes are strings, such as "90s"`)
		return &Bad{node}
	}
	if text = strings.TrimLeft(text, "0"); !digitAt(text, 0) {
		text = "0" + text
	}
	if exponent := strings.IndexAny(text, "eE"); exponent >= 0 {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || value == 0 && strings.ContainsAny(text[:exponent], "123456789") {
			p.report(invalidNumber, t.span, t.quoted()+" does not fit a float", "keep it between 1e-323 and 1e308")
			return &Bad{node}
		}
		return &Number{node, Float, text}
	}
	if strings.Contains(text, ".") {
		return &Number{node, Decimal, text}
	}
	return &Number{node, Integer, text}
}

func isBytes(t *token) bool { return t.text[0] == 'b' || t.text[0] == 'B' }

func (p *parser) text(t *token) Expr {
	node, inner := Node{t.span}, t.text[1:len(t.text)-1]
	if t.text[0] == '`' {
		return &String{node, strings.ReplaceAll(inner, "``", "`")}
	}
	if !isBytes(t) && !strings.Contains(inner, `\`) {
		return &String{node, inner}
	}
	read, err := lexer.Lex(file.NewSource(t.text))
	switch {
	case err == nil && isBytes(t):
		return &Bytes{node, []byte(read[0].Value)}
	case err == nil && utf8.ValidString(read[0].Value):
		return &String{node, read[0].Value}
	}
	p.report(invalidEscape, t.span, "a backslash in this string starts no valid escape",
		"write paths and patterns in backticks, as in `C:\\data`, or double each backslash")
	return &Bad{node}
}
