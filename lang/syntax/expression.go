package syntax

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/expr-lang/expr/file"
	exprparser "github.com/expr-lang/expr/parser"
)

// predicateArity is the most arguments that each function with a predicate takes.
var predicateArity = map[string]int{
	"all": 2, "any": 2, "none": 2, "one": 2, "filter": 2, "map": 2, "count": 2, "sum": 2, "groupBy": 2,
	"find": 2, "findIndex": 2, "findLast": 2, "findLastIndex": 2, "sortBy": 3, "reduce": 3,
}

// exprReader has expr parse one expression. expr sees only an outline, in which
// every name is x, every number 0 and every string "". So it rounds no literal
// and takes no name for one of its built-ins; its locations lead back to the
// tokens, which have the real text.
type exprReader struct {
	*parser
	words   []token
	offsets []int // of each token in the outline
	partner []int // of each opening bracket, the token that closes it

	nesting, nodes int
	tooLarge       bool
}

// expression parses tokens, which are valid and not empty.
func (p *parser) expression(tokens []token) Expr {
	if t := &tokens[0]; len(tokens) == 1 && t.kind != elementToken && t.kind != signToken && !t.wantsOperand() && t.text != "let" {
		return p.literal(t)
	}
	places := make([]int, 2*len(tokens))
	r := exprReader{parser: p, words: tokens, offsets: places[:len(tokens)], partner: places[len(tokens):]}
	bad := &Bad{Node{spanOf(tokens)}}
	if !r.screen() {
		return bad
	}
	outline := r.outline()
	tree, err := exprparser.ParseWithConfig(outline, p.exprConfig)
	if err != nil {
		r.explain(err, len(outline))
		return bad
	}
	reported := len(p.found)
	result := r.convert(tree.Node)
	if r.tooLarge {
		p.found = p.found[:reported]
		r.reportDepth()
		return bad
	}
	return result.Expr
}

func (r *exprReader) reportDepth() {
	r.report(syntaxLimit, spanOf(r.words), fmt.Sprintf("this expression is too intricate; operations nest at most %d deep", maxExprDepth),
		"give its parts names with let or func")
}

// textAt returns the text of token i, or "" outside the expression.
func (r *exprReader) textAt(i int) string {
	if i < 0 || i >= len(r.words) {
		return ""
	}
	return r.words[i].text
}

// screen pairs the brackets, and reports what this language leaves out of expr's.
func (r *exprReader) screen() bool {
	var open []int
	for i := range r.words {
		t, before := &r.words[i], r.textAt(i-1)
		switch {
		case isOpener(t.text):
			if open = append(open, i); len(open) <= maxExprDepth {
				continue
			}
			r.reportDepth()
		case isCloser(t.text) && len(open) > 0:
			r.partner[open[len(open)-1]], open = i, open[:len(open)-1]
			continue
		case t.text == "let" && before != "." && before != "?.":
			r.report(unsupportedSyntax, t.span, "let is not allowed inside an expression", "declare it on a line of its own: let name = expression")
		case t.text == ";":
			r.report(unsupportedSyntax, t.span, "; is not allowed", oneStatementALine+", with nothing at its end")
		case t.text == ":" && before == "?":
			r.report(unsupportedSyntax, r.words[i-1].span.To(t.span), "?: needs a value between its signs", "to replace a null, use ??")
		case t.text == ">" && before == "<":
			r.report(unsupportedSyntax, r.words[i-1].span.To(t.span), "<> is not an operator", "use !=")
		default:
			continue
		}
		return false
	}
	return true
}

func (r *exprReader) outline() string {
	var text strings.Builder
	text.Grow(3 * len(r.words))
	for i := range r.words {
		r.offsets[i] = text.Len()
		text.WriteString(r.standIn(i))
		text.WriteByte(' ')
	}
	return text.String()
}

func (r *exprReader) standIn(i int) string {
	t := &r.words[i]
	switch {
	case t.kind == numberToken:
		return "0"
	case t.kind == stringToken:
		return `""`
	case t.kind == elementToken:
		return "#"
	case t.kind == signToken || isOperatorWord(t.text) || r.takesPredicate(i):
		return t.text
	}
	return "x"
}

// takesPredicate tells count(list, # > 0) from the aggregates count() and count(x).
func (r *exprReader) takesPredicate(name int) bool {
	most, ok := predicateArity[r.words[name].text]
	if !ok || r.textAt(name+1) != "(" {
		return false
	}
	args := 0
	if r.textAt(name-1) == "|" {
		args++
	}
	for i := name + 2; i < r.partner[name+1]; i = max(i, r.partner[i]) + 1 {
		if i == name+2 || r.textAt(i-1) == "," {
			args++
		}
	}
	return 2 <= args && args <= most
}

// tokenAt returns the index of the token at an offset of the outline.
func (r *exprReader) tokenAt(offset int) int { return max(sort.SearchInts(r.offsets, offset+1)-1, 0) }

// explain reports expr's error in this language's terms.
func (r *exprReader) explain(err error, outlineSize int) {
	placed, ok := errors.AsType[*file.Error](err)
	if !ok || strings.Contains(placed.Message, "exceeds maximum") {
		r.reportDepth()
		return
	}
	i := r.tokenAt(placed.From)
	t, atEnd := &r.words[i], placed.From >= outlineSize-1
	afterOperand := i > 0 && !r.words[i-1].wantsOperand()
	switch {
	case strings.Contains(placed.Message, "cannot be mixed"):
		r.report(ambiguousOperators, t.span, "?? and "+t.text+" need parentheses to say which comes first",
			fmt.Sprintf("write (a ?? b) %s c or a ?? (b %[1]s c)", t.text))
	case placed.Message == "expected name":
		r.report(invalidExpression, t.span, "a name must follow the dot", `write a.name, or a["Any Name"]`)
	case atEnd && t.text == "}":
		r.report(invalidExpression, t.span, "the expression ends too early", "an if needs its else on the same line: if a { b } else { c }")
	case isOperatorWord(t.text) && (atEnd && len(r.words) == 1 || !atEnd && !afterOperand):
		r.report(reservedWord, t.span, t.quoted()+" is an operator, not a name",
			fmt.Sprintf("put it between its operands; read a column of that name as row[%q]", t.text))
	case atEnd:
		r.report(invalidExpression, t.span, "the expression ends too early, after "+t.quoted(), "complete it, or remove what is left over")
	case t.text == "=":
		r.report(misplacedEquals, t.span, "= does not compare", "use ==")
		r.offerFix(t.span, "==")
	case strings.EqualFold(t.text, "when") || strings.EqualFold(t.text, "then"):
		r.report(invalidExpression, t.span, "unexpected "+t.quoted()+" in this expression", "in place of CASE, write condition ? a : b")
	case i > 0 && r.textAt(i-1) == ")" && slices.ContainsFunc(r.words[:i], func(t token) bool { return strings.HasPrefix(t.text, "DT_") }):
		r.report(invalidExpression, t.span, "unexpected "+t.quoted()+" in this expression", "in place of a cast, call a conversion, such as int(x) or string(x)")
	case t.kind == wordToken && r.textAt(i+1) == "=" || t.text == "," && r.textAt(i+2) == "=":
		r.report(invalidStatement, t.span, "a second statement starts on this line", oneStatementALine)
	case t.text == "," && i >= 3 && r.textAt(i-2) == "(" && r.textAt(i-3) == "in":
		r.report(invalidExpression, t.span, "unexpected "+t.quoted()+" in this expression", "a list has square brackets: x in [a, b]")
	default:
		r.report(invalidExpression, t.span, "unexpected "+t.quoted()+" in this expression", remedyFor(t, afterOperand))
	}
}

// sqlHabits has what to write for the words of SQL's expressions.
var sqlHabits = map[string]string{
	"is":      "test for null with == null or != null",
	"like":    "in place of LIKE, write startsWith, endsWith, contains or matches",
	"between": "in place of BETWEEN, write x >= low and x <= high",
	"as":      "in place of a cast, call a conversion, such as int(x) or string(x); a column's name goes before its =",
}

func remedyFor(t *token, afterOperand bool) string {
	switch lower := strings.ToLower(t.text); {
	case sqlHabits[lower] != "":
		return sqlHabits[lower]
	case lower != t.text && isOperatorWord(lower):
		return "write it in lower case: " + lower
	case t.kind == elementToken && afterOperand:
		return "a comment starts with //"
	case t.kind == elementToken || t.text == "." && !afterOperand:
		return "# and .field stand for an item only in the second argument of map, filter and the like; a path goes in quotes"
	case !afterOperand:
		return "put a value before it; text and paths go in quotes"
	case t.kind == signToken:
		return "remove it, or check the brackets and commas before it"
	}
	return "put an operator or a comma before it; text goes in quotes"
}
