// Package expression translates the expressions of SSIS into ours, with their meaning.
package expression

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pkgflow/compiler/types"
)

// rank is how tightly a Value's text holds together.
type rank int

const (
	rankAtom rank = -iota
	rankUnary
	rankProduct
	rankSum
	rankComparison
	rankAnd
	rankOr
	rankChoice // also of ??, which takes no other operator beside it
)

// Value is an expression of ours.
type Value struct {
	Text string
	Type types.Type
	// Was is the name of its type in SSIS, where that decides how it converts.
	Was string

	rank rank
	// literal is the text of a string, or the digits of an int.
	literal *string
	// base is set if it is another int with offset added.
	base   *Value
	offset int64
}

// Scope is what an expression can see.
type Scope interface {
	// Variable takes a name with or without its namespace.
	Variable(name string) (Value, error)
	// Lineage and Column find a column by its id and by its name.
	Lineage(id string) (Value, error)
	Column(name string) (Value, error)
	// Declare adds a helper to the package.
	Declare(Helper) error
	// Differs notes where the translation does not do just what SSIS does.
	Differs(note string)
	// MonthFirst says that the package's locale reads 3/4/2025 as the 4th of March.
	MonthFirst() bool
}

// Helper is a declaration that translations share.
type Helper struct{ Name, Comment, Text string }

// The helpers. LocalNow needs TimeZone.
var (
	TimeZone = Helper{"time_zone", "The zone of the server that ran SSIS, such as Europe/Paris.", `param time_zone: string = "UTC"`}
	LocalNow = Helper{"local_now", "SSIS's GETDATE().", `let local_now = dateTrunc("millisecond", fromUtc(now(), time_zone))`}

	timestampText = Helper{"timestampText", "Spells a datetime as SSIS spells a DT_DBTIMESTAMP.",
		`func timestampText(x: datetime): string = trimSuffix(string(x, "yyyy-MM-dd HH:mm:ss.fffffff") + "00", ".000000000")`}
)

// Quote writes a string literal.
func Quote(text string) string {
	unfit := func(r rune) bool { return r == '`' || r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	if strings.ContainsAny(text, "\\\"\n\t") && len(strings.TrimSpace(text)) > 1 && !strings.ContainsFunc(text, unfit) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

// String is a literal.
func String(text string) Value {
	t := types.Of(types.String)
	t.Length = max(len([]rune(text)), 1)
	return Value{Text: Quote(text), Type: t, literal: &text}
}

// Int is a literal.
func Int(n int64) Value {
	digits := strconv.FormatInt(n, 10)
	v := Value{Text: digits, Type: types.Of(types.Int), literal: &digits}
	if n < 0 {
		v.rank = rankUnary
	}
	return v
}

// Literal returns the text of a string literal.
func (v Value) Literal() (string, bool) {
	if v.literal == nil || v.Type.Kind != types.String {
		return "", false
	}
	return *v.literal, true
}

func (v Value) intLiteral() (int64, bool) {
	if v.literal == nil || v.Type.Kind != types.Int {
		return 0, false
	}
	n, err := strconv.ParseInt(*v.literal, 10, 64)
	return n, err == nil
}

func (v Value) within(least rank) string {
	if v.rank < least {
		return "(" + v.Text + ")"
	}
	return v.Text
}

func anyNullable(values ...Value) bool {
	return slices.ContainsFunc(values, func(v Value) bool { return v.Type.Nullable })
}

// Call applies a function through which null passes.
func Call(name string, result types.Type, args ...Value) Value {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.Text
	}
	result.Nullable = result.Nullable || anyNullable(args...)
	return Value{Text: name + "(" + strings.Join(texts, ", ") + ")", Type: result}
}

// Required fails where a value is null.
func Required(v Value) Value {
	if !v.Type.Nullable {
		return v
	}
	return Value{Text: "required(" + v.Text + ")", Type: v.Type.NotNull(), Was: v.Was}
}

// Try gives null where a value fails.
func Try(v Value) Value { return Value{Text: "try(" + v.Text + ")", Type: v.Type.OrNull(), Was: v.Was} }

// lineWidth is where a long chain of operators goes on to another line.
const lineWidth = 100

func infix(left Value, sign string, right Value, r rank, result types.Type) Value {
	result.Nullable = anyNullable(left, right)
	first, second, gap := left.within(r), right.within(r+1), " "
	if r == rankComparison {
		first = left.within(r + 1)
	}
	nextLine, _, _ := strings.Cut(second, "\n")
	if lastLine := len(first) - strings.LastIndex(first, "\n"); r != rankComparison && lastLine > lineWidth/4 && lastLine+len(nextLine) > lineWidth {
		gap = "\n"
	}
	return Value{Text: first + " " + sign + gap + second, Type: result, rank: r}
}

var boolType, intType, floatType, stringType = types.Of(types.Bool), types.Of(types.Int), types.Of(types.Float), types.Of(types.String)

// Or is true where either is.
func Or(a, b Value) Value { return infix(a, "or", b, rankOr, boolType) }

// Not turns a condition round.
func Not(v Value) Value {
	return Value{Text: "not " + v.within(rankAtom), Type: v.Type, rank: rankUnary}
}

// Join puts two strings together.
func Join(a, b Value) Value {
	if a.Type.Kind == types.Path { // or the sum would be a path
		a = Call("string", stringType, a)
	}
	result := stringType
	if a.Type.Length > 0 && b.Type.Length > 0 {
		result.Length = a.Type.Length + b.Type.Length
	}
	return infix(a, "+", b, rankSum, result)
}

// Otherwise gives b where a is null.
func Otherwise(a, b Value) Value {
	if !a.Type.Nullable {
		return a
	}
	result, _ := types.Unify(a.Type.NotNull(), b.Type) // the compiler reports a mismatch
	return Value{Text: a.within(rankAtom) + " ?? " + b.within(rankAtom), Type: result, Was: a.Was, rank: rankChoice}
}

func isNull(v Value, sign string) Value {
	return Value{Text: fmt.Sprintf("%s %s null", v.within(rankSum), sign), Type: boolType, rank: rankComparison}
}

// choose gives null for a null condition, as SSIS does.
func choose(condition, yes, no Value) Value {
	result, _ := types.Unify(yes.Type, no.Type) // the compiler reports a mismatch
	text := fmt.Sprintf("%s ? %s : %s", condition.within(rankOr), yes.within(rankOr), no.within(rankOr))
	if condition.Type.Nullable {
		text, result = fmt.Sprintf("%s ? null : (%s)", isNull(condition, "==").Text, text), result.OrNull()
	}
	return Value{Text: text, Type: result, Was: yes.Was, rank: rankChoice}
}

// shifted adds a small number, as between places that count from 1 and from 0.
func shifted(v Value, by int64) Value {
	if n, ok := v.intLiteral(); ok && n > -1<<62 && n < 1<<62 {
		return Int(n + by)
	}
	if v.base != nil {
		v, by = *v.base, by+v.offset
	}
	if by == 0 {
		return v
	}
	sum := infix(v, map[bool]string{true: "-", false: "+"}[by < 0], Int(max(by, -by)), rankSum, intType)
	sum.base, sum.offset = &v, by
	return sum
}
