package delimited

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/types"
)

// Quoted cells are left to the parser, which makes it the oracle.
func TestShortNumbersAreReadAsTheParserReadsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		of := types.Of(types.Int)
		if rapid.Bool().Draw(t, "decimal") {
			of = types.DecimalOf(rapid.IntRange(1, 10).Draw(t, "precision"), rapid.IntRange(0, 8).Draw(t, "scale"))
		}
		of.Nullable = rapid.Bool().Draw(t, "nullable")
		p := sourceOf(columnsOf(2, of))
		delimiter := rapid.SampledFrom([]string{";", "||"}).Draw(t, "delimiter")
		p.Delimiter, p.DecimalMark = &delimiter, rapid.SampledFrom([]string{".", ","}).Draw(t, "mark")

		cells := rapid.OneOf(rapid.StringMatching(`-?[0-9]{0,9}([.,][0-9]{0,8})?`), rapid.StringMatching(`[-+0-9.,/: é]{0,9}`))
		bare := "a" + delimiter + "b\n"
		quoted := bare
		for _, cell := range rapid.SliceOfN(cells, 20, 200).Draw(t, "cells") {
			for _, pair := range [][]string{{cell, "0"}, {"0", cell}} {
				bare += strings.Join(pair, delimiter) + "\n"
				quoted += `"` + strings.Join(pair, `"`+delimiter+`"`) + "\"\n"
			}
		}
		got, err := read(p, []byte(bare), batchSizes.Draw(t, "batch"))
		want, _ := read(p, []byte(quoted), 1024)
		if err != nil || len(got.rows) != len(want.rows) {
			t.Fatalf("%d rows, want %d: %v", len(got.rows), len(want.rows), err)
		}
		for i, r := range got.rows {
			if !reflect.DeepEqual(r, want.rows[i]) {
				t.Fatalf("%q gives %+v, want %+v", strings.Split(bare, "\n")[r.Line-1], r, want.rows[i])
			}
		}
	})
}
