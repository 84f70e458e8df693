package scan

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"

	"pkgflow/compiler/types"
)

func TestAnyNamesComeBack(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "É", " ", ".", `"`, "\n", "in", "//", "[", `\`}
	name := func() (text string) {
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	kinds := []types.Type{{}, {Nullable: true}, types.DecimalOf(9, 2).OrNull(), {Kind: types.String, Length: 5}, types.Of(types.UUID)}
	for range 300 {
		column := Column{Name: name(), Declared: name(), Type: kinds[random.IntN(len(kinds))], Defaulted: random.IntN(2) == 0}
		table := Table{Schema: name(), Name: name(), Columns: []Column{column}, Keys: []Key{{true, []string{column.Name}}}}
		want := &Database{Dialect: "postgres", ExactCase: true, Search: []string{name()}, Tables: []Table{table}}
		text := Encode(want)
		got, err := Decode(append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte(" \r\n"))...))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngave %+v, %v", text, got, err)
		}
		if found, _ := got.Find(got.Names()[0]); found == nil {
			t.Fatalf("%q is not found in\n%s", got.Names()[0], text)
		}
		_, _ = Decode(text[:random.IntN(len(text))]) // it must not panic
	}
}

func TestDamageIsRefused(t *testing.T) {
	for _, text := range []string{"", "scan 2\ndialect x", "scan 1", "scan 1\ndialect x\n<<<<<<< HEAD", "scan 1\ndialect x\ntable t\ncolumn a list x"} {
		if _, err := Decode([]byte(text)); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
