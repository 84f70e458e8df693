package eval

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
)

// twin draws an expression and its text, of small ints, bools and ASCII: there expr's VM means what we do.
func twin(t *rapid.T, of types.Type, depth int) (*ir.Expr, string) {
	form := func(o ir.Op, pattern string, operands ...types.Type) (*ir.Expr, string) {
		e, texts := op(o, of), []any{}
		for _, operand := range operands {
			arg, text := twin(t, operand, depth-1)
			e.Args, texts = append(e.Args, arg), append(texts, text)
		}
		return e, "(" + fmt.Sprintf(pattern, texts...) + ")"
	}
	infix := func(o ir.Op, operand types.Type) (*ir.Expr, string) {
		return form(o, "%s "+string(o)+" %s", operand, operand)
	}
	switch choice := pick(t, 0, 1, 2, 3, 4, 5); {
	case of.Kind == types.List:
		if choice < 3 {
			return form(ir.Range, "%s..%s", intType, intType)
		}
		return form(ir.List, "[%s, %s]", intType, intType)
	case depth <= 0:
		return twinLiteral(t, of)
	case choice == 0:
		return form(ir.If, "%s ? %s : %s", boolType, of, of)
	case of.Kind == types.Int:
		return infix(pick(t, ir.Add, ir.Subtract, ir.Multiply), of)
	case of.Kind == types.String && choice < 3:
		return form(ir.Slice, "%s[%s:%s]", of, intType, intType)
	case of.Kind == types.String:
		return infix(ir.Add, of)
	case choice == 1:
		return infix(pick(t, ir.And, ir.Or), of)
	case choice == 2:
		return infix(pick(t, ir.Contains, ir.StartsWith, ir.EndsWith, ir.Matches), stringType)
	case choice == 3:
		return form(ir.In, "%s in %s", intType, intsType)
	}
	return infix(pick(t, comparisons...), pick(t, intType, stringType))
}

func twinLiteral(t *rapid.T, of types.Type) (*ir.Expr, string) {
	switch of.Kind {
	case types.Bool:
		b := pick(t, false, true)
		return literal(of, types.BoolValue(b)), strconv.FormatBool(b)
	case types.Int:
		n := rapid.Int64Range(-4, 4).Draw(t, "int")
		return num(n), fmt.Sprintf("(%d)", n)
	}
	s := pick(t, "", "a", "b", "ab", "bab")
	return str(s), strconv.Quote(s)
}

func TestAgreesWithExprsVM(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		e, text := twin(t, pick(t, boolType, intType, stringType), 3)
		want, err := expr.Eval(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Value(env, e); err != nil || convert.Format(got, e.Type) != fmt.Sprint(want) {
			t.Fatalf("%s is %v, %v; want %v", text, got, err, want)
		}
	})
}
