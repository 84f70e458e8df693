package syntax

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

var expressions = map[string]string{
	"0.10 + 1e3 - .5":                          "(- (+ 0.10:1 1e3:2) 0.5:1)",
	"[-9223372036854775808, 0xff, 1_000, 007]": "(list -9223372036854775808:0 255:0 1000:0 7:0)",
	"1234567890123456789012345678901234567.8":  "1234567890123456789012345678901234567.8:1",
	"-2 ^ 2":                                    "(- (** 2:0 2:0))",
	"!a && b || null == nil":                    "(or (and (not a) b) (== null null))",
	"(é) not in 1..3":                           "(not (in é (.. 1:0 3:0)))",
	"1 < (x) <= 3":                              "(and (< 1:0 x) (<= x 3:0))",
	"(not a) == (b ?? true)":                    "(== (not a) (?? b true))",
	`(a + b) * -(row["x y"])`:                   `(* (+ a b) (- (index row "x y")))`,
	"(a).b?.in[1:]":                             "(slice (.in (.b a)) 1:0 _)",
	"count() + count(x)":                        "(+ (count) (count x))",
	"(xs) | filter(.a > #index) | sum()":        "(sum (filter xs (predicate (> (.a #) #index))))",
	"count(f(a, b), {# > 1})":                   "(count (f a b) (predicate (> # 1:0)))",
	"(a) ? b : (c)":                             "(if a b c)",
	"if (a) { 1 } else if b { 2 } else { (3) }": "(if a 1:0 (if b 2:0 3:0))",
	"{a: 'x\\t', (b): `p``\n\\q`, 1: b'\\xff'}": "(map \"a\" \"x\\t\" b \"p`\\n\\\\q\" \"1\" ff)",
}

// show prints an expression's structure, and visits each of its nodes.
func show(x Expr, visit func(Expr)) string {
	if x == nil {
		return "_"
	}
	visit(x)
	list := func(head string, items ...Expr) string {
		for _, item := range items {
			head += " " + show(item, visit)
		}
		return "(" + head + ")"
	}
	switch x := x.(type) {
	case *Null:
		return "null"
	case *Bool:
		return fmt.Sprint(x.Value)
	case *Number:
		return fmt.Sprintf("%s:%d", x.Text, x.Kind)
	case *String:
		return fmt.Sprintf("%q", x.Value)
	case *Bytes:
		return fmt.Sprintf("%x", x.Value)
	case *Name:
		return x.Text
	case *Element:
		return "#" + x.Name
	case *Member:
		return list("."+x.Name.Text, x.X)
	case *Index:
		return list("index", x.X, x.Index)
	case *Slice:
		return list("slice", x.X, x.From, x.To)
	case *Call:
		return list(x.Func.Text, x.Args...)
	case *Predicate:
		return list("predicate", x.Body)
	case *Unary:
		return list(x.Op, x.X)
	case *Binary:
		return list(x.Op, x.X, x.Y)
	case *Conditional:
		return list("if", x.Cond, x.Then, x.Else)
	case *List:
		return list("list", x.Items...)
	case *Map:
		var items []Expr
		for _, entry := range x.Entries {
			items = append(items, entry.Key, entry.Value)
		}
		return list("map", items...)
	}
	return "bad"
}

func parseValue(t *testing.T, text string) Expr {
	t.Helper()
	file, found := Parse("a.pkg", []byte("x = "+text))
	if len(found) > 0 {
		t.Fatalf("%s: %v", text, found)
	}
	return file.Statements[0].Value
}

func TestExpressions(t *testing.T) {
	for text, want := range expressions {
		x := parseValue(t, text)
		if got := show(x, func(Expr) {}); got != want || x.Span().Text() != text {
			t.Errorf("%s: got %s over %q, want %s", text, got, x.Span().Text(), want)
		}
	}
}

func TestSpansOfOperands(t *testing.T) {
	var got []string
	show(parseValue(t, "f(('ü' + b)) * ((c).d[0])"), func(x Expr) { got = append(got, x.Span().Text()) })
	want := strings.Split("f(('ü' + b)) * ((c).d[0])|f(('ü' + b))|'ü' + b|'ü'|b|(c).d[0]|(c).d|c|0", "|")
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
