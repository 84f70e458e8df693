package delimited

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"pgregory.net/rapid"

	"pkgflow/runtime/vec"
)

var batchSizes = rapid.OneOf(rapid.IntRange(1, 40), rapid.Just(1024))

func textOf(most int, pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(s []string) string { return strings.Join(s, "") })
}

func TestClassifiersAgreeWithALoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const blocks = 3
		quote, delimiter := rapid.Byte().Draw(t, "quote"), rapid.Byte().Draw(t, "delimiter")
		near := rapid.SampledFrom([]byte{quote, quote ^ 1, quote ^ 0x80, delimiter, delimiter + 1, '\n', '\r', 0x8a, 0})
		data := rapid.SliceOfN(rapid.OneOf(near, rapid.Byte()), blocks*blockSize, blocks*blockSize).Draw(t, "data")
		var want, chosen, portable [blocks]classes
		for i, b := range data {
			c := &want[i/blockSize]
			for class, is := range map[*uint64]bool{
				&c.quote: b == quote, &c.delimiter: b == delimiter, &c.lf: b == '\n', &c.cr: b == '\r', &c.nonASCII: b >= 0x80,
			} {
				if is {
					*class |= 1 << (i % blockSize)
				}
			}
		}
		classify(chosen[:], data, quote, delimiter)
		classifyPortable(portable[:], data, quote, delimiter)
		if chosen != want || portable != want {
			t.Fatalf("chosen %x\nportable %x\nwant %x", chosen, portable, want)
		}
	})
}

// model reads a file of strings a field at a time, without marks, chunks or batches.
func model(file string, d dialect, width int) (rows []row, unclosed bool) {
	for line := int64(1); file != ""; line++ {
		values, length := d.firstRecord(file)
		record, r := file[:length], row{Line: line}
		for _, f := range d.fields(file) {
			if f.unclosed {
				return rows, true
			} else if f.trailed {
				r.Code = vec.CodeMalformed
			}
		}
		switch {
		case !utf8.ValidString(record):
			r.Code = vec.CodeEncoding
		case len(values) != width:
			r.Code = vec.CodeMalformed
		case r.Code == "":
			for _, value := range values {
				r.Values = append(r.Values, vec.Value{Str: value})
			}
		}
		blank := record == strings.Repeat(d.delimiter, len(values)-1) ||
			len(values) != width && strings.Trim(record, " \t"+d.delimiter) == ""
		if !blank {
			rows = append(rows, r)
		}
		line += countLineBreaks(record)
		_, file = cutLine(file[length:])
	}
	return rows, false
}

func differsFromModel(body string, d dialect, width, batchRows int) error {
	p := sourceOf(columnsOf(width, text))
	p.Header, p.Delimiter, p.Quote = false, &d.delimiter, d.quote
	file := "\n" + body // so that no mark or signature comes first
	got, err := read(p, []byte(file), batchRows)
	want, unclosed := model(file, d, width)
	if (err != nil) != unclosed || !reflect.DeepEqual(got.rows, want) {
		return fmt.Errorf("%q gives\n%+v, %v; want\n%+v, unclosed %v", file, got.rows, err, want, unclosed)
	}
	if i := slices.IndexFunc(got.errorText, func(s string) bool { return !utf8.ValidString(s) }); i >= 0 {
		return fmt.Errorf("%q is not UTF-8", got.errorText[i])
	}
	return nil
}

var dialects = []dialect{{",", `"`}, {",", ""}, {"\t", "'"}, {"||", `"`}, {"§", `"`}, {"~|~", `"`}}

func TestAnyTextIsReadAsTheModelReadsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom(dialects).Draw(t, "dialect")
		line := textOf(12, d.delimiter, d.delimiter, d.quote, `"`, "\n", "\r", "\r\n", "x", " ", "|", "é", "ç", "\xa7", "😀", "some longer words")
		body := strings.Join(rapid.SliceOfN(line, 0, 40).Draw(t, "lines"), "\n")
		if err := differsFromModel(body, d, rapid.IntRange(1, 3).Draw(t, "width"), batchSizes.Draw(t, "batch")); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzReader(f *testing.F) {
	for i, seed := range []string{
		"a,b\n1,2\n", "a,b\r\n\"x\r\ny\",5\" pipe\r\n", "sep=;\nb;a\r\"\"\"\";\xff", "\xff\xfea\x00,\x00b\x00\n\x00\x00\xd8",
		"title\n\n\"a\"x,\"", strings.Repeat("é", 31) + "x😀||\"\"|||\n", strings.Repeat("x", 62) + "\r\n,\n",
	} {
		f.Add(seed, uint8(i), uint8(i))
	}
	f.Fuzz(func(t *testing.T, file string, shape, batchRows uint8) {
		width := 1 + int(shape)/len(dialects)%3
		if err := differsFromModel(file, dialects[int(shape)%len(dialects)], width, 1+int(batchRows)); err != nil {
			t.Fatal(err)
		}
		// With a header to find, the size of chunks must still make no difference.
		p := sourceOf(columnsOf(width, text.OrNull()))
		p.KeepEmptyRows, p.NullValues = shape%2 == 0, []string{"x"}
		small, smallErr := read(p, []byte(file), 1+int(batchRows)%16)
		large, largeErr := read(p, []byte(file), 128)
		if message := fmt.Sprint(smallErr); !reflect.DeepEqual(small.rows, large.rows) || message != fmt.Sprint(largeErr) || !utf8.ValidString(message) {
			t.Fatalf("small chunks give %+v, %v; large ones %+v, %v", small.rows, smallErr, large.rows, largeErr)
		}
	})
}

func TestReadsWhatEncodingCSVReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 5).Draw(t, "width")
		// encoding/csv drops a CR before a LF even inside quotes, so there is none here.
		quoted := rapid.Map(textOf(8, `""`, ",", "\n", "é", "plain words"), func(s string) string { return `"` + s + `"` })
		bare := rapid.Map(textOf(4, `"`, " ", "ü", "more plain words"), func(s string) string { return "5" + s })
		var file bytes.Buffer
		file.WriteString("a,b,c,d,e"[:2*width-1])
		for _, fields := range rapid.SliceOfN(rapid.SliceOfN(rapid.OneOf(quoted, bare), width, width), 0, 50).Draw(t, "records") {
			file.WriteString(rapid.SampledFrom([]string{"\n", "\r\n", "\n\n"}).Draw(t, "newline") + strings.Join(fields, ","))
		}
		got, err := read(sourceOf(columnsOf(width, text)), file.Bytes(), batchSizes.Draw(t, "batch"))

		oracle := csv.NewReader(&file)
		oracle.LazyQuotes = true
		var want []row
		for record, err := oracle.Read(); err == nil; record, err = oracle.Read() {
			line, _ := oracle.FieldPos(0)
			r := row{Line: int64(line)}
			for _, value := range record {
				r.Values = append(r.Values, vec.Value{Str: value})
			}
			want = append(want, r)
		}
		if err != nil || !slices.EqualFunc(got.rows, want[1:], func(a, b row) bool { return reflect.DeepEqual(a, b) }) {
			t.Fatalf("got %+v, %v\nwant %+v", got.rows, err, want[1:])
		}
	})
}

// endless repeats a text for ever, and counts what is read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestEndlessRecordsAreRefusedAtTheLimit(t *testing.T) {
	for _, c := range []struct{ start, repeated, want string }{
		{"a,b\n1,2\n\"two\nlines\",\"open\n", "3,4\n", `in.csv line 4: the quote that opens before "open" is still open after 16 MiB`},
		{"a,b\n1,2\n", "xxxx", "in.csv line 3: the record is longer than 16 MiB"},
	} {
		rest, out := &endless{text: strings.Repeat(c.repeated, 4096)}, &collector{}
		err := drain(sourceOf(columnsOf(2, text)), io.MultiReader(strings.NewReader(c.start), rest), 1024, out)
		if err == nil || !strings.Contains(err.Error(), c.want) || len(out.rows) != 1 || rest.read > maxRecordBytes+blockSize {
			t.Errorf("after %d rows and %d bytes: %v, want %s", len(out.rows), rest.read, err, c.want)
		}
	}
}

func TestAFailedReadIsNotTheEnd(t *testing.T) {
	rows := strings.NewReader("a\n" + strings.Repeat("x\n", 20000))
	err := drain(sourceOf(columnsOf(1, text)), io.MultiReader(rows, iotest.ErrReader(io.ErrUnexpectedEOF)), 64, &collector{})
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Fatalf("got %v", err)
	}
}

func TestAVeryWideHeaderIsFound(t *testing.T) {
	const extra = 5000
	file := strings.Repeat("another column,", extra) + "a\n" + strings.Repeat(",", extra) + "x\n"
	got, err := read(sourceOf(columnsOf(1, text)), []byte(file), 1024)
	if want := []row{{Line: 2, Values: []vec.Value{{Str: "x"}}}}; err != nil || !reflect.DeepEqual(got.rows, want) {
		t.Fatalf("got %+v, %v", got.rows, err)
	}
}
