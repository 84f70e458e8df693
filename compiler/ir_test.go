package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

const operands = `package p
param i: int
param n: int?
param m: int?
param d: decimal(9,2)
param wide: decimal(38,20)
param f: float
param s: string(5)
param p: path
param day: date
param at: datetime
param key: secret
param ns: list<int?>
schema Row { column a: int? }
param rows: list<Row>
let maybe = n + 1
func twice(x: int): int = x * 2
`

func variable(p *ir.Package, name string) *ir.Variable {
	return p.Root.Variables[slices.IndexFunc(p.Root.Variables, func(v *ir.Variable) bool { return v.Name == name })]
}

func TestTypes(t *testing.T) {
	for _, c := range [][2]string{
		{"i * i % 2", "int"}, {"i + n", "int?"}, {"0.10", "decimal(2,2)"}, {"1e3", "float"},
		{"-9223372036854775808", "int"}, {"9223372036854775808", "decimal(19,0)"},
		{"7 / 2", "decimal(11,10)"}, {"i / i", "decimal(29,10)"}, {"wide / d", "decimal(38,20)"},
		{"d + 1", "decimal(10,2)"}, {"d - i", "decimal(22,2)"}, {"d * d", "decimal(18,4)"}, {"d * wide", "decimal(38,22)"},
		{"d % 10", "decimal(4,2)"}, {"d * f", "float"}, {"2 ^ 3", "float"}, {"round(d * d, 2) > 0", "bool"},
		{"n ?? 0", "int"}, {"n ?? m", "int?"}, {"n ?? 0.5", "decimal(20,1)"}, {"i > 0 ? d : 0", "decimal(9,2)"},
		{"i > 0 ? day : at", "datetime"}, {"i > 0 ? null : 1", "int?"}, {"day < at", "bool"},
		{"s + s", "string"}, {"p + s", "path"}, {"s + p", "string"}, {"s + key", "secret"}, {"s[1:]", "string(5)"},
		{"try(i)", "int?"}, {"required(n)", "int"}, {"same(n, m)", "bool"}, {"n == m", "bool?"}, {"n == null", "bool"},
		{"i in ns", "bool?"}, {"d in [1, 2]", "bool"}, {"i in []", "bool"}, {"1..3", "list<int>"},
		{"[1, 2.5, null]", "list<decimal(2,1)?>"}, {"[] + [1]", "list<int>"}, {"{a: 1, b: s}", "{a: int, b: string(5)}"},
		{"map(rows, .a)", "list<int?>"}, {"filter(ns, # != null)", "list<int>"}, {"find([1], # > 0)", "int?"},
		{"count(ns, # > 0)", "int"}, {"rows[0].a", "int?"}, {"twice(i)", "int"}, {"twice(n)", "int?"},

		{"n != null ? n : 0", "int"}, {"n == null ? 0 : n", "int"}, {"if n > 0 { n } else { 0 }", "int"},
		{"n > 0 ? 0 : n", "int?"}, {"n != null and n > 0", "bool"}, {"n == null or n > 0", "bool"},
		{"n != null or m != null ? n : 0", "int?"}, {"n == null or m == null ? 0 : n + m", "int"},
		{"not (n == null) ? n : 0", "int"}, {"n > 0 and m > 0 ? n + m : 0", "int"}, {"not (n > 0) ? 0 : n", "int?"},
		{"n > 0 and (n == null ? true : n < 9)", "bool?"}, {"(n > 0) ?? true ? n : 0", "int?"}, {"(n > 0) ?? false ? n : 0", "int"},
		{"maybe != null ? maybe : 0", "int"}, {"map(rows, .a != null ? .a : 0)", "list<int>"},
		{"map(ns, # != null ? map(ns, #) : [])", "list<list<int?>>"},
	} {
		p, mistakes := files{"main.pkg": operands + "let x = " + c[0]}.compile(t)
		if p == nil {
			t.Errorf("%s: %v", c[0], mistakes)
		} else if got := variable(p, "x").Type.String(); got != c[1] {
			t.Errorf("%s is %s, want %s", c[0], got, c[1])
		}
	}
}

func spell(e *ir.Expr) string {
	words := []string{string(e.Op), e.Name, e.Ref.Name}
	if e.Op == ir.Literal {
		words = []string{fmt.Sprintf("%d:%d%s", e.Value.High, e.Value.Int, e.Value.Str)}
	}
	for _, arg := range e.Args {
		words = append(words, spell(arg))
	}
	return "(" + strings.Join(strings.Fields(strings.Join(words, " ")), " ") + ")"
}

func TestShapes(t *testing.T) {
	for _, c := range [][2]string{
		{"decimal(9,2) = -1", "(-1:-100)"},
		{"decimal(38,0) = 18446744073709551617", "(1:1)"},
		{"decimal(4,1) = d", "(convert (read d))"},
		{`date = "2025-01-31"`, "(convert (0:02025-01-31))"},
		{"int? = maybe", "(+ (read n) (0:1))"},
		{"bool = n != null", "(not (is null (read n)))"},
		{"int = twice(i)", "(bind twice.x (read i) (* (local twice.x) (0:2)))"},
		{"int? = twice(n)", "(bind twice.x (read n) (if (is null (local twice.x)) (0:0) (* (local twice.x) (0:2))))"},
		{"list<Row> = [{}]", "(list (record (0:0)))"},
	} {
		p := files{"main.pkg": operands + "var x: " + c[0]}.mustCompile(t)
		if got := spell(variable(p, "x").Value); got != c[1] {
			t.Errorf("%s is %s, want %s", c[0], got, c[1])
		}
	}
}

func TestOrderOfVariables(t *testing.T) {
	p := files{"main.pkg": "package p\nvar a: int = b\nvar b: int = c\nparam c: int = d\nparam d: int"}.mustCompile(t)
	var got string
	for _, v := range p.Root.Variables {
		got += v.Name
	}
	if got != "dcba" {
		t.Errorf("the order is %s", got)
	}
}

func TestLibraryPositions(t *testing.T) {
	p := files{
		"main.pkg":       "package p\nimport \"lib/common.pkg\"\nvar x: path = data",
		"lib/common.pkg": `let data = "data.csv"`,
	}.mustCompile(t)
	if got := variable(p, "x").Value.Pos.File; got != "lib/common.pkg" {
		t.Errorf("the path starts at the folder of %s", got)
	}
}

func TestStepsAndPorts(t *testing.T) {
	steps := map[string]*ir.Step{}
	cases(t)["valid.pkg"].mustCompile(t).Root.Walk(func(s *ir.Step) { steps[s.Path] = s })
	if after := steps["ordered/second"].After; len(after) != 1 || after[0].Step != "first" || after[0].Result != ir.Success {
		t.Errorf("a sequence implied %v", after)
	}
	if twin := steps["on change(seen) 2"]; twin == nil || twin.Watched != (ir.Ref{Name: "seen"}) {
		t.Errorf("the second change handler is %v", twin)
	}
	var order []string
	for _, c := range steps["load"].Components {
		order = append(order, c.Name)
		if c.Name != "priced" {
			continue
		}
		main, bad := c.Outputs[0].Columns, c.Outputs[1]
		if price := main[types.Index(main, "price")]; price.Type.Nullable {
			t.Errorf("the filter left price as %s", price.Type)
		}
		if bad.Name != ir.Errors || len(bad.Columns) != len(main)+len(ir.ErrorColumns) {
			t.Errorf("the last output is %v", bad)
		}
	}
	if slices.Index(order, "regions") > slices.Index(order, "known") {
		t.Errorf("the components are in the order %v", order)
	}
}
