package delimited

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/datafile"
)

func cutBytes(t rapid.TB, file []byte, count int64, d dialect, headerLines int64, chunkSize int) []part {
	size := int64(len(file))
	c := &cutter{file: bytes.NewReader(file), count: count, chunkSize: chunkSize, parts: []part{{end: size, size: size, line: 1, dialect: d}}}
	if err := c.run(headerLines); err != nil {
		t.Fatal(err)
	}
	return c.parts
}

// readParts returns the rows of the parts in turn, up to the first failure.
func readParts(p *sourceProperties, file []byte, parts []part, batchRows int) ([]row, error) {
	if len(parts) == 1 {
		out, err := read(p, file, batchRows)
		return out.rows, err
	}
	how, _ := p.reading()
	how.search.file = "in.csv"
	out := &collector{}
	var err error
	for i := 0; i < len(parts) && err == nil; i++ {
		s := &source{reading: how, flow: &fakeFlow{batchRows: batchRows}}
		err = s.beginPart(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), partOf(parts[i].value()))
		r, _ := (&sources{reading: how, current: s}).NewReader(out)
		for more := err == nil; more; {
			more, err = step(r, out)
		}
	}
	slices.SortStableFunc(out.rows, func(a, b row) int { return int(a.Line - b.Line) })
	return out.rows, err
}

func TestPartsGiveTheRowsOfTheWholeFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom(append([]dialect{{";", `"`}, {", ", `"`}}, dialects...)).Draw(t, "dialect")
		p := sourceOf(columnsOf(2, text))
		p.Delimiter, p.Quote, p.Header = &d.delimiter, d.quote, rapid.Bool().Draw(t, "header")
		p.FooterLines, p.KeepEmptyRows = rapid.Int64Range(0, 2).Draw(t, "footer_lines"), rapid.Bool().Draw(t, "keep_empty_rows")
		if d.delimiter != "§" && rapid.Bool().Draw(t, "latin") {
			p.Encoding = "windows-1252"
		}
		breaks := rapid.SampledFrom([]string{"\n", "\r\n", "\r"})
		noise := textOf(6, d.delimiter, d.quote, `"`, "\n", "\r", "\r\n", "x", " ", ",", "é", "\xa7", datafile.ByteOrderMark)
		field := rapid.OneOf(textOf(3, "x", "é", "5\" pipe"), rapid.Map(noise, func(s string) string {
			return d.quote + strings.ReplaceAll(s, d.quote, d.quote+d.quote) + d.quote
		}))
		record := rapid.Custom(func(t *rapid.T) string { return field.Draw(t, "a") + d.delimiter + field.Draw(t, "b") })

		file := rapid.SampledFrom([]string{"", datafile.ByteOrderMark}).Draw(t, "mark")
		titles := rapid.SliceOfN(rapid.SampledFrom([]string{"Résumé", d.quote + "open", d.quote + "shut" + d.quote, " "}), 0, 3).Draw(t, "titles")
		lines := slices.Clone(titles)
		if p.Header {
			lines = append(lines, "b"+d.delimiter+"a")
		} else {
			p.HeaderLines = int64(len(titles))
		}
		for _, line := range append(lines, rapid.SliceOfN(rapid.OneOf(record, record, record, noise), 1, 40).Draw(t, "records")...) {
			file += line + breaks.Draw(t, "break")
		}
		file += record.Draw(t, "last")

		// The cutter is told the truth, or else is left to guess, or is misled.
		told, headerLines := d, int64(len(titles))
		truthful := rapid.Bool().Draw(t, "truthful")
		if !truthful {
			told.delimiter, headerLines = rapid.SampledFrom([]string{"", d.delimiter, ";"}).Draw(t, "told"), rapid.Int64Range(0, 6).Draw(t, "header_lines")
		}
		count, batchRows := rapid.Int64Range(2, 60).Draw(t, "parts"), batchSizes.Draw(t, "batch")
		parts := cutBytes(t, []byte(file), count, told, headerLines, rapid.IntRange(16, 400).Draw(t, "chunk"))
		want, wantErr := read(p, []byte(file), batchRows)
		got, err := readParts(p, []byte(file), parts, batchRows)
		if !truthful && err != nil && strings.Contains(err.Error(), "cut it with fileParts") && len(got) == 0 {
			return
		}
		if int64(len(parts)) > count || (err == nil) != (wantErr == nil) || err != nil && err.Error() != wantErr.Error() || err == nil && !reflect.DeepEqual(got, want.rows) {
			t.Fatalf("%q in %+v gives\n%+v, %v; want\n%+v, %v", file, parts, got, err, want.rows, wantErr)
		}
	})
}

func TestPartsAreEqualAndNoticeAChange(t *testing.T) {
	const record = "1,\"two\nlines\"\n"
	file := []byte("a,b\n" + strings.Repeat(record, 1000))
	parts := cutBytes(t, file, 7, dialect{"", `"`}, 0, 1000)
	for _, p := range parts {
		if off := p.end - p.start - int64(len(file))/7; len(parts) != 7 || max(off, -off) > int64(len(record)) {
			t.Errorf("%d parts, of which one is %d bytes off", len(parts), off)
		}
	}
	for _, p := range parts {
		changed := slices.Clone(file)
		changed[p.end-3] = 'z'
		if _, err := readParts(sourceOf(columnsOf(2, text)), changed, parts, 1024); err == nil || !strings.Contains(err.Error(), "has changed since") {
			t.Errorf("a change before %d gives %v", p.end, err)
		}
	}
}

func TestTheDelimiterIsGuessed(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,\"x;y;z\"\n":              ",",
		"Sales, 2025\na;b\n1,5;\"x\"\n":   ";",
		"a;b;c\n1,5;2,5;x\n1,5;2,5;y\n":   ";",
		"a\tb\n\"1,2\"\t3\n":              "\t",
		"a, b\n1, 2\n":                    ", ",
		"Title\na, b\n1, \"x\"\n":         ", ",
		"Sales, 2025\na,b\n1,2\n3,4\n":    ",",
		"a\n\"only one\"\n\"a column\"\n": ",",
	} {
		if got := guessDelimiter(text, `"`, true); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func BenchmarkCut(b *testing.B) {
	file := filepath.Join(b.TempDir(), "in.csv")
	data := bytes.Repeat([]byte("1234567,2025-03-04,\"Smith, John\",129.95,a note of some length\n"), 2_000_000)
	if err := os.WriteFile(file, data, 0o600); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if parts, err := Cut(spec.Path(file), 64, "", `"`, 0); err != nil || len(parts) != 64 {
			b.Fatal(len(parts), err)
		}
	}
}
