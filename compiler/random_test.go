package compiler_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const rounds = 500

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

// Swapping words keeps most of the syntax whole, so it reaches further than the fuzzer does.
func TestSwappedWords(t *testing.T) {
	t.Parallel()
	r, word := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`"[^"\n]*"|\w+`)
	all := cases(t)
	all["example"] = example(t)
	names := slices.Sorted(maps.Keys(all))
	for range rounds {
		folder := maps.Clone(all[pick(r, append(names, "valid.pkg", "example"))])
		text := folder["main.pkg"]
		for range 1 + r.IntN(2) {
			words := word.FindAllStringIndex(text, -1)
			old, other := pick(r, words), pick(r, words)
			text = text[:old[0]] + pick(r, []string{text[other[0]:other[1]], "null", text[other[0]:other[1]]}) + text[old[1]:]
		}
		folder["main.pkg"] = text
		p, mistakes := folder.compile(t)
		checkResult(t, p, mistakes)
	}
}

func randomExpression(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r, strings.Fields(`i n d wide f s p day at key ns rows maybe null true 0 -1 0.5 "" "day" [] [null] {} {a:null} b"x"`))
	}
	a, b, c := randomExpression(r, r.IntN(depth)), randomExpression(r, r.IntN(depth)), randomExpression(r, r.IntN(depth))
	switch r.IntN(3) {
	case 0:
		return fmt.Sprintf("(%s %s %s)", a, pick(r, strings.Fields("+ - * / % ** == < ?? in and matches ..")), b)
	case 1:
		return fmt.Sprintf("%s(%s)", pick(r, catalog().Functions()).Name, strings.Join([]string{a, b, c}[:r.IntN(4)], ", "))
	}
	form := pick(r, []string{"(n > 0 ? A : B)", "[A, B]", "(A)[B]", "(A)[B:]", "(A).a", "try(A)", "required(A)", "same(A, B)",
		"map(A, # + B)", "filter(A, # == B)", "twice(A)", "{a: A}"})
	return strings.NewReplacer("A", a, "B", b).Replace(form)
}

func TestRandomExpressions(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	for range rounds {
		written := pick(r, []string{"", "", "", ": list<Row>", ": list<decimal(9,2)?>?", ": path", ": secret?"})
		line := "let x" + written + " = " + randomExpression(r, 2)
		p, mistakes := files{"main.pkg": operands + line}.compile(t)
		if checkResult(t, p, mistakes); t.Failed() {
			t.Fatal(line)
		}
	}
}

func TestExamplesOfFunctionsCompile(t *testing.T) {
	text := "package p\nconnection db: sqlite { path = \"db\" }\n"
	for i, f := range catalog().Functions() {
		if f.Example != "" && !f.Aggregate {
			text += fmt.Sprintf("let example%d: bool? = %s\n", i, f.Example)
		}
	}
	if _, mistakes := (files{"main.pkg": text}).compile(t); len(mistakes) > 0 {
		t.Error(mistakes)
	}
}
