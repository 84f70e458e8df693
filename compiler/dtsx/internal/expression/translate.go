package expression

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// maxText bounds a translation, in which a condition may stand twice.
const maxText = 1 << 20

// translator keeps its first mistake.
type translator struct {
	Scope
	err error
	// present holds the values that are known not to be null in the branch at hand.
	present []string
}

func (t *translator) failf(format string, args ...any) Value {
	return t.keep(Value{}, fmt.Errorf(format, args...))
}

func (t *translator) keep(v Value, err error) Value {
	if t.err == nil {
		t.err = err
	}
	return v
}

// Translate returns an expression in our spelling.
func Translate(text string, s Scope) (Value, error) { return Rewritten(text, s, nil) }

// Rewritten is Translate for a string whose literal pieces pass through a function, in order.
func Rewritten(text string, s Scope, rewrite func(string) string) (Value, error) {
	tree, err := newParser(text).whole()
	if err != nil {
		return Value{}, err
	}
	if model.JoinsPassword(text) {
		return Value{}, model.ErrPassword
	}
	if rewrite != nil {
		tree.rewritePieces(rewrite)
	}
	t := &translator{Scope: s}
	return t.value(tree), t.err
}

func (n *node) rewritePieces(rewrite func(string) string) {
	switch {
	case n.form == formString:
		n.text = rewrite(n.text)
	case n.form == formOperator && n.text == "+":
		n.args[0].rewritePieces(rewrite)
		n.args[1].rewritePieces(rewrite)
	}
}

// Assignment translates `@variable = value`.
func Assignment(text string, s Scope) (variable string, v Value, err error) {
	p := newParser(text)
	target := p.operand()
	if _, ok := p.accept("=", ":="); !ok || target.form != formVariable {
		p.fail(errors.New("it does not assign a variable"))
	}
	tree, err := p.whole()
	if err != nil {
		return "", v, err
	}
	t := &translator{Scope: s}
	return target.text, t.value(tree), t.err
}

// Variables lists those that an expression names.
func Variables(text string) (names []string) {
	for _, token := range newParser(text).rest {
		if token.form == formVariable {
			names = append(names, unbracketed(token.text[1:]))
		}
	}
	return names
}

// LoneVariable returns the name of a variable that is the whole of an expression.
func LoneVariable(text string) (string, bool) {
	tree, err := newParser(text).whole()
	if err != nil || tree.form != formVariable {
		return "", false
	}
	return tree.text, true
}

func (t *translator) value(n *node) Value {
	if t.err != nil {
		return Value{}
	}
	v := t.translate(n)
	if len(v.Text) > maxText {
		return t.failf("its translation is longer than %d MiB, the limit", maxText>>20)
	}
	if slices.Contains(t.present, v.Text) {
		v.Type.Nullable = false
	}
	return v
}

func (t *translator) translate(n *node) Value {
	switch n.form {
	case formNumber:
		return t.number(strings.ToLower(n.text))
	case formString:
		if model.HoldsPassword(n.text) {
			return t.keep(Value{}, model.ErrPassword)
		}
		return String(n.text)
	case formVariable:
		return t.keep(t.Variable(n.text))
	case formLineage:
		return t.keep(t.Lineage(n.text))
	case formColumn:
		if word := strings.ToLower(n.text); word == "true" || word == "false" {
			return Value{Text: word, Type: boolType}
		}
		return t.keep(t.Column(n.text))
	case formNull:
		return Null(n.to)
	case formCast:
		return t.cast(t.value(n.args[0]), n.to)
	case formCall:
		return t.call(n)
	}
	switch len(n.args) {
	case 1:
		return t.unary(n.text, n.args[0])
	case 2:
		return t.binary(n)
	}
	return t.conditional(n.args[0], n.args[1], n.args[2])
}

func (t *translator) number(text string) Value {
	if digits := strings.TrimRight(text, "ul"); strings.HasPrefix(text, "0x") || !strings.ContainsAny(text, ".ef") {
		base := 10
		if hexadecimal, ok := strings.CutPrefix(digits, "0x"); ok {
			digits, base = hexadecimal, 16
		}
		n, err := strconv.ParseInt(digits, base, 64)
		if err != nil {
			return t.failf("%.40s is past the largest int", text)
		}
		return Int(n)
	}
	if strings.ContainsAny(text, "efl") {
		f, err := strconv.ParseFloat(strings.TrimRight(text, "fl"), 64)
		if err != nil || math.IsInf(f, 0) {
			return t.failf("%.40s is not a float", text)
		}
		return Value{Text: strconv.FormatFloat(f, 'e', -1, 64), Type: floatType}
	}
	whole, fraction, _ := strings.Cut(strings.TrimRight(text, "u"), ".")
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if fraction == "" {
		fraction = "0"
	}
	return Value{Text: whole + "." + fraction, Type: types.DecimalOf(len(whole+fraction), len(fraction))}
}

func (n *node) isNullTest() bool { return n.form == formCall && n.text == "ISNULL" && len(n.args) == 1 }

func (t *translator) unary(sign string, operand *node) Value {
	if sign == "!" && operand.isNullTest() {
		return isNull(t.value(operand.args[0]), "!=")
	}
	v := t.value(operand)
	if n, ok := v.intLiteral(); ok && sign == "-" {
		return Int(-n)
	}
	switch sign {
	case "!":
		return Not(v)
	case "~":
		return Call("bitnot", intType, v)
	}
	return Value{Text: "-" + v.within(rankAtom), Type: v.Type, rank: rankUnary}
}

// given translates a branch that is taken only where a condition has a truth.
func (t *translator) given(condition *node, truth bool, branch *node) Value {
	before := len(t.present)
	t.assume(condition, truth)
	defer func() { t.present = t.present[:before] }()
	return t.value(branch)
}

func (t *translator) assume(condition *node, truth bool) {
	switch {
	case condition.isNullTest() && !truth && len(condition.args[0].args) == 0:
		t.present = append(t.present, t.value(condition.args[0]).Text)
	case condition.form != formOperator:
	case condition.text == "!":
		t.assume(condition.args[0], !truth)
	case condition.text == "&&" && truth, condition.text == "||" && !truth:
		t.assume(condition.args[1], truth)
		if len(t.present) < maxDepth { // a longer chain would be walked again for each link
			t.assume(condition.args[0], truth)
		}
	}
}

func (t *translator) conditional(condition, yes, no *node) Value {
	test := t.value(condition)
	if condition.isNullTest() && len(no.args) == 0 {
		if kept := t.value(no); test.Text == isNull(kept, "==").Text {
			return Otherwise(kept, t.value(yes))
		}
	}
	if test.Type.Kind != types.Bool {
		return t.failf("its condition is not true or false")
	}
	return choose(test, t.given(condition, true, yes), t.given(condition, false, no))
}

func (t *translator) binary(n *node) Value {
	a := t.value(n.args[0])
	switch n.text {
	case "&&":
		return infix(a, "and", t.given(n.args[0], true, n.args[1]), rankAnd, boolType)
	case "||":
		return Or(a, t.given(n.args[0], false, n.args[1]))
	}
	b := t.value(n.args[1])
	switch n.text {
	case "&", "|", "^":
		return Call(map[string]string{"&": "bitand", "|": "bitor", "^": "bitxor"}[n.text], intType, a, b)
	case "+", "-", "*", "/", "%":
		return t.arithmetic(a, n.text, b)
	}
	if (a.Type.Kind == types.DateTimeOffset) != (b.Type.Kind == types.DateTimeOffset) {
		a, b = t.cast(a, timestamp), t.cast(b, timestamp)
	}
	if isText(a) && n.text != "==" && n.text != "!=" {
		t.Differs(OrderNote)
	}
	return infix(a, n.text, b, rankComparison, boolType)
}

// OrderNote is the difference wherever strings are put in order.
const OrderNote = "Strings are ordered by code point, and not by a Windows collation: capitals come before small letters."

func isText(v Value) bool { return v.Type.Kind == types.String || v.Type.Kind == types.Path }

func isNumber(v Value) bool { return v.Type.Kind.Numeric() }

func (t *translator) arithmetic(a Value, sign string, b Value) Value {
	r := rankProduct
	if sign == "+" || sign == "-" {
		r = rankSum
	}
	if n, isLiteral := b.intLiteral(); isLiteral && a.base != nil && r == rankSum && n > 0 && n < 1<<31 {
		return shifted(a, map[string]int64{"+": n, "-": -n}[sign])
	}
	switch {
	case sign == "+" && isText(a) && isText(b):
		return Join(a, b)
	case !isNumber(a) || !isNumber(b):
		return t.failf("%s does not apply to a %s and a %s", sign, a.Type.Kind, b.Type.Kind)
	case a.Type.Kind == types.Float || b.Type.Kind == types.Float:
		return infix(a, sign, b, r, floatType)
	case a.Type.Kind == types.Int && b.Type.Kind == types.Int && sign == "/":
		return Call("div", intType, a, b)
	case a.Type.Kind == types.Int && b.Type.Kind == types.Int:
		return infix(a, sign, b, r, intType)
	}
	scale := max(a.Type.Scale, b.Type.Scale)
	switch sign {
	case "*":
		scale = a.Type.Scale + b.Type.Scale
	case "/":
		scale = max(scale, 10)
	}
	return infix(a, sign, b, r, types.DecimalOf(types.MaxDigits, scale))
}
