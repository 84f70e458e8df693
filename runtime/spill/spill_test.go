package spill_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/types"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

var columns = []types.Column{
	{Type: types.Of(types.Int).OrNull()},
	{Type: types.DecimalOf(38, 2).OrNull()},
	{Type: types.Of(types.UUID).OrNull()},
	{Type: types.Of(types.Float).OrNull()},
	{Type: types.Of(types.String).OrNull()},
	{Type: types.ListOf(types.Of(types.Int)).OrNull()},
}

func drawBatch(t *rapid.T) *vec.Batch {
	b := vec.NewBatch(columns)
	b.Reset(rapid.IntRange(0, 140).Draw(t, "cells"))
	b.Rows = nil
	nulls, wide, sparse := rapid.Bool().Draw(t, "nulls"), rapid.Bool().Draw(t, "wide"), rapid.Bool().Draw(t, "sparse")
	origin := &vec.Origin{File: "in.csv"}
	for i := range int32(b.Len) {
		n, text := rapid.Int64().Draw(t, "n"), rapid.StringN(0, 3, -1).Draw(t, "text")
		values := []vec.Value{{Int: n}, {Int: n, High: n >> 63}, {Int: n, High: ^n}, {Float: float64(n)}, {Str: text}, {Items: []vec.Value{{Int: n}}}}
		if wide {
			values[1].High = n >> 40
		}
		for c, value := range values {
			value.Null = nulls && n>>c&1 == 1
			b.Cols[c].Set(i, value)
		}
		origin.Lines, origin.Records = append(origin.Lines, n), append(origin.Records, text)
		if !sparse || n%3 != 0 {
			b.Rows = append(b.Rows, i)
		}
	}
	b.Origin = rapid.SampledFrom([]*vec.Origin{nil, origin, {Lines: origin.Lines}}).Draw(t, "origin")
	return b
}

func appendRows(rows [][]vec.Value, b *vec.Batch) [][]vec.Value {
	for _, i := range b.Rows {
		var row []vec.Value
		for _, column := range b.Cols {
			row = append(row, column.Value(i))
		}
		if o := b.Origin; o != nil {
			if row = append(row, vec.Value{Str: o.File, Int: o.Lines[i]}); len(o.Records) > 0 {
				row = append(row, vec.Value{Str: strings.Clone(o.Records[i])})
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readRows(t *rapid.T, spool *spill.Spool) (rows [][]vec.Value) {
	decoder := spill.NewDecoder(columns)
	block, err := spool.Read(nil)
	for ; block != nil; block, err = spool.Read(block) {
		decoder.Start(block)
		b, err := decoder.Next()
		for ; b != nil; b, err = decoder.Next() {
			rows = appendRows(rows, b)
		}
		must(t, err)
	}
	must(t, err)
	return rows
}

func TestRowsComeBackAsTheyWerePutAside(test *testing.T) {
	folder := test.TempDir()
	rapid.Check(test, func(t *rapid.T) {
		account := spill.NewBudget(rapid.Int64Range(0, 20_000).Draw(t, "budget"), folder).Open()
		share := account.Share()
		room, spool := int(share), account.NewSpool()
		var want [][]vec.Value
		for range rapid.IntRange(0, 3).Draw(t, "blocks") {
			first, second := drawBatch(t), drawBatch(t)
			block := spill.Encode(spill.Encode(nil, first), second)
			must(t, spool.Write(block))
			want, room = appendRows(appendRows(want, first), second), room-len(block)
		}
		if got := readRows(t, spool); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if account.Spilled() > 0 != (room < 0) {
			t.Fatalf("%d bytes spilled with %d to spare", account.Spilled(), room)
		}
		if spool.Close(); !account.Take(share) {
			t.Fatal("the spool has not given its memory back")
		}
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Fatalf("left behind: %v", left)
		}
	})
}

func TestDamageToAKeptFileIsNoticed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kept")
	spool := spill.NewBudget(100, filepath.Dir(path)).Open().NewSpool()
	must(t, spool.Write([]byte("some rows")))
	must(t, spool.Keep(path))
	spool.Close()
	whole, err := os.ReadFile(path)
	must(t, err)
	read := func(file []byte) (block []byte, err error) {
		must(t, os.WriteFile(path, file, 0o600))
		if spool, err = spill.OpenSpool(path); err != nil {
			return nil, err
		}
		defer spool.Close()
		return spool.Read(nil)
	}
	if block, err := read(whole); string(block) != "some rows" {
		t.Fatalf("got %q, %v", block, err)
	}
	for i := range whole {
		whole[i] ^= 1
		if _, err := read(whole); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("with byte %d changed: %v", i, err)
		}
		whole[i] ^= 1
	}
}
