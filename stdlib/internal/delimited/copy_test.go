package delimited

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

func drawValue(t *rapid.T, of types.Type) vec.Value {
	if of.Nullable && rapid.IntRange(0, 3).Draw(t, "null") == 0 {
		return vec.Value{Null: true}
	}
	switch of.Kind {
	case types.String:
		return vec.Value{Str: textOf(6, `"`, ",", ";", "|", "\t", "\n", "\r", " ", "é", "§", "x", "sep=", datafile.ByteOrderMark, "plain words").Draw(t, "text")}
	case types.Bytes:
		return vec.Value{Str: string(rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(t, "bytes"))}
	case types.Float:
		return vec.Value{Float: rapid.Float64Range(-1e30, 1e30).Draw(t, "float")}
	case types.Bool:
		return types.BoolValue(rapid.Bool().Draw(t, "bool"))
	case types.Date:
		return vec.Value{Int: rapid.Int64Range(-700000, 2900000).Draw(t, "days")}
	case types.Decimal, types.UUID:
		return vec.Value{High: rapid.Int64Range(-2, 2).Draw(t, "high"), Int: rapid.Int64().Draw(t, "low")}
	case types.DateTime:
		return vec.Value{Int: rapid.Int64Range(-1e17, 1e18).Draw(t, "ticks")}
	}
	return vec.Value{Int: rapid.Int64().Draw(t, "int")}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	kinds := rapid.SampledFrom([]types.Type{
		text, types.DecimalOf(38, 4), types.Of(types.Int), types.Of(types.Bytes), types.Of(types.Float),
		types.Of(types.Bool), types.Of(types.Date), types.Of(types.DateTime), types.Of(types.UUID),
	})
	rapid.Check(t, func(t *rapid.T) {
		columns := columnsOf(rapid.IntRange(1, 4).Draw(t, "width"), text)
		for i := range columns {
			columns[i].Type = kinds.Draw(t, "type")
			columns[i].Type.Nullable = rapid.Bool().Draw(t, "nullable")
		}
		b := vec.NewBatch(columns)
		b.Reset(rapid.IntRange(0, 30).Draw(t, "rows"))
		want := make([][]vec.Value, b.Len)
		for _, i := range b.Rows {
			for _, column := range b.Cols {
				want[i] = append(want[i], drawValue(t, column.Type))
				column.Set(i, want[i][len(want[i])-1])
			}
		}
		to := &destinationProperties{
			Header:    rapid.Bool().Draw(t, "header"),
			Delimiter: rapid.SampledFrom([]string{",", ";", "\t", " ", "-", ".", "e", "||", "§"}).Draw(t, "delimiter"),
			Encoding:  rapid.SampledFrom([]string{"utf-8", "utf-8-bom", "utf-16", "utf-16be"}).Draw(t, "encoding"),
			Newline:   rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "newline"),
		}
		var file bytes.Buffer
		w, err := openWriter(to, columns, &file)
		if err != nil || w.Process(b) != nil || w.(plugin.Flusher).Flush() != nil {
			t.Fatal("cannot write", err)
		}

		from := sourceOf(columns)
		from.Header, from.Delimiter, from.KeepEmptyRows = to.Header, &to.Delimiter, true
		out, err := read(from, file.Bytes(), batchSizes.Draw(t, "batch"))
		got := [][]vec.Value{}
		for _, r := range out.rows {
			got = append(got, r.Values)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives\n%+v, %v, %q; want\n%+v", file.Bytes(), got, err, out.errorText, want)
		}
	})
}

var saleColumns = []types.Column{
	{Name: "id", Type: types.Of(types.Int)}, {Name: "day", Type: types.Of(types.Date)},
	{Name: "customer", Type: types.Of(types.Int)}, {Name: "product", Type: text},
	{Name: "qty", Type: types.Of(types.Int)}, {Name: "price", Type: types.DecimalOf(9, 2)},
	{Name: "discount", Type: types.DecimalOf(4, 2).OrNull()}, {Name: "channel", Type: text}, {Name: "note", Type: text.OrNull()},
}

var saleHeader = strings.Join(types.Names(saleColumns), ",") + "\n"

func sales(rows int) string {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var file strings.Builder
	for i := range rows {
		note := pick(`"gift, wrapped"`, "standard delivery", "express", "café order", "")
		if random.IntN(100) == 0 {
			note = pick("\"leave at door\nring twice\"", `"the ""blue"" one"`)
		}
		fmt.Fprintf(&file, "%d,2025-%02d-%02d,%d,SKU-%05d,%d,%d.%02d,%s,%s,%s\n", 1_000_000+i, 1+random.IntN(12), 1+random.IntN(28),
			random.IntN(1e5), random.IntN(1e4), random.IntN(20), random.IntN(1000), random.IntN(100),
			pick("", "0.05", "0.10", "0.25"), pick(" web", "store ", "Phone", "partner"), note)
	}
	return file.String()
}

func TestRowsAllocateNothing(t *testing.T) {
	w, err := openWriter(plainDestination(), saleColumns, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	out := &collector{next: w}
	r, err := openReader(sourceOf(saleColumns), io.MultiReader(strings.NewReader(saleHeader), &endless{text: sales(1000)}), 1024, out)
	if err != nil {
		t.Fatal(err)
	}
	chunk := func() {
		if more, err := step(r, out); !more {
			t.Fatal(err)
		}
	}
	chunk()
	if n := testing.AllocsPerRun(10, chunk); n > 0 {
		t.Errorf("a chunk takes %v allocations", n)
	}
}

func TestSmallFilesTakeLittleMemory(t *testing.T) {
	p := sourceOf(saleColumns)
	p.Path = spec.Path(filepath.Join(t.TempDir(), "sales.csv"))
	if err := os.WriteFile(string(p.Path), []byte(saleHeader+sales(10)), 0o600); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s, err := openSource(&fakeFlow{batchRows: 2048}, p)
	if err != nil {
		t.Fatal(err)
	}
	defer s.(io.Closer).Close()
	out := &collector{}
	r, err := s.NewReader(out)
	for more := err == nil; more; {
		more, err = step(r, out)
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err != nil || len(out.rows) != 10 || taken > 64<<10 {
		t.Errorf("%d rows take %d bytes: %v", len(out.rows), taken, err)
	}
}

type discard struct{}

func (discard) Process(*vec.Batch) error { return nil }

func BenchmarkSales(b *testing.B) {
	const rows = 200_000
	file := saleHeader + sales(rows)
	w, err := openWriter(plainDestination(), saleColumns, io.Discard)
	if err != nil {
		b.Fatal(err)
	}
	run := func(name string, next plugin.Worker) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				if err := drain(sourceOf(saleColumns), strings.NewReader(file), 1024, &collector{next: next}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
	run("read", discard{})
	run("copy", w)
}
