package syntax

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func samples(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.pkg")
	if err != nil || len(paths) == 0 {
		t.Fatal("no sample files", err)
	}
	return paths
}

// A line that ends in "// ERROR code text" must draw that one diagnostic, with
// the text in its message or remedy. No other line may draw any.
func TestMarkedDiagnostics(t *testing.T) {
	for _, path := range samples(t) {
		lines := strings.Split(read(t, path), "\n")
		wanted := map[int]string{}
		for i, line := range lines {
			if code, mark, ok := strings.Cut(line, " // ERROR "); ok {
				lines[i], wanted[i+1] = code, mark
			}
		}
		_, found := Parse(path, []byte(strings.Join(lines, "\n")))
		for _, d := range found {
			code, text, _ := strings.Cut(wanted[d.Span.Start.Line], " ")
			if d.Code.Name != code || !strings.Contains(d.Message+"\n"+d.Remedy, text) {
				t.Errorf("surplus: %s", d.Text())
				continue
			}
			delete(wanted, d.Span.Start.Line)
		}
		for line, mark := range wanted {
			t.Errorf("%s:%d: missing: %s", path, line, mark)
		}
	}
}

func TestStatementPieces(t *testing.T) {
	file, found := Parse("a.pkg", []byte(`x = 1 // no description
// Two
// lines.
column "Größe": list<decimal(9,2)?>= [] { a = 1 }
foreach all: f in xs {
  after a.failure when b
}`))
	if len(found) > 0 {
		t.Fatal(found)
	}
	column, loop := file.Statements[1], file.Statements[2]
	after := loop.Body[0]
	got := []string{
		column.Description, column.Name.Text, column.Type.Span.Text(), column.Type.Elem.Span.Text(), column.Type.Elem.Args[1].Span.Text(),
		column.BodySpan.Text(), loop.Description, loop.Item.Text, after.Refs[0].Member.Text, after.Span.Text(), column.Type.Span.String(),
	}
	want := []string{
		"Two\nlines.", "Größe", "list<decimal(9,2)?>", "decimal(9,2)?", "2",
		"{ a = 1 }", "", "f", "failure", "after a.failure when b", "a.pkg:4:17",
	}
	if !reflect.DeepEqual(got, want) || !column.Type.Elem.Nullable || column.Type.Nullable {
		t.Errorf("got %q", got)
	}
}

func TestBrokenStatementsKeepWhatIsKnown(t *testing.T) {
	file, found := Parse("a.pkg", []byte("tsak a: sql {\n  query = f(\ntask b sql {\n  x = 1\n}\n"))
	if len(found) != 4 || len(file.Statements) != 2 {
		t.Fatal(found, len(file.Statements))
	}
	a, b := file.Statements[0], file.Statements[1]
	if _, bad := a.Body[0].Value.(*Bad); !bad || a.Keyword != Task || a.Kind.Text != "sql" || a.Body[0].Name.Text != "query" {
		t.Errorf("a is %+v", a)
	}
	if b.Name.Text != "b" || !b.Broken || len(b.Body) != 1 {
		t.Errorf("b is %+v", b)
	}
}

func TestFilesAsSaved(t *testing.T) {
	clean := read(t, "testdata/daily_sales.pkg") + "let q = `é\n\tb`"
	want, _ := Parse("a.pkg", []byte(clean))
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	saved := map[string]string{"mark": "\uFEFF" + clean, "CRLF": crlf}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		saved[name], _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
	}
	for name, text := range saved {
		if got, found := Parse("a.pkg", []byte(text)); len(found) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives another tree: %v", name, found)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"0xE9 is not valid UTF-8": "\uFEFF// caf\xe9",
		"without a byte-order":    "x\x00=\x001\x00",
		"non-breaking space":      "x\u00a0=\u00a01",
		"larger than":             strings.Repeat(" ", MaxFileSize+1),
		"bodies are nested":       strings.Repeat("group a {\n", 10*maxBodyDepth),
		"types are nested":        "var a: " + strings.Repeat("list<", 2*maxExprDepth),
		"names, literals":         "x = " + strings.Repeat("(", 2*maxExprTokens),
		"too intricate":           "x = " + strings.Repeat("0 < (", 100) + "1" + strings.Repeat(") < 1", 100),
		"nest at most":            "x = " + strings.Repeat("- ", 2*maxExprDepth) + "a",
		"characters":              "x = " + strings.Repeat("9", maxNumberSize+1),
	} {
		if _, found := Parse("a.pkg", []byte(text)); len(found) != 1 || !strings.Contains(found[0].Message, want) {
			t.Errorf("%s: got %v", want, found)
		}
	}
	if _, found := Parse("a.pkg", []byte(strings.Repeat("@\n", 2*maxDiagnostics))); len(found) != maxDiagnostics+1 {
		t.Errorf("got %d diagnostics", len(found))
	}
}

// checkAnyText asserts what holds for every input.
func checkAnyText(t *testing.T, text string) {
	file, found := Parse("a.pkg", []byte(text))
	for _, d := range found {
		if d.Remedy == "" || d.Span.Start != file.Source.Pos(d.Span.Start.Offset) || d.Span.End.Offset < d.Span.Start.Offset {
			t.Fatalf("%q: bad diagnostic %s", text, d.Text())
		}
	}
	var check func([]*Statement)
	check = func(list []*Statement) {
		for _, s := range list {
			shown := s.Span.Text()
			if s.Value != nil {
				shown = show(s.Value, func(x Expr) {
					if at := x.Span(); at.Start.Offset < s.Span.Start.Offset || at.End.Offset > s.Span.End.Offset || at.Start.Offset > at.End.Offset {
						t.Fatalf("%q: an expression lies outside its statement", text)
					}
					if _, bad := x.(*Bad); bad && len(found) == 0 {
						t.Fatalf("%q: a bad expression was not reported", text)
					}
				})
			}
			if s.Broken && len(found) == 0 {
				t.Fatalf("%q: broken %s was not reported", text, shown)
			}
			check(s.Body)
		}
	}
	check(file.Statements)
}

func TestEveryPrefix(t *testing.T) {
	for _, path := range samples(t) {
		text := read(t, path)
		for end := range len(text) {
			checkAnyText(t, text[:end])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range samples(f) {
		for line := range strings.Lines(read(f, path)) {
			f.Add(line)
		}
	}
	for text := range expressions {
		f.Add("x = " + text)
	}
	f.Fuzz(checkAnyText)
}

func BenchmarkParse(b *testing.B) {
	data := []byte(read(b, "testdata/daily_sales.pkg"))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Parse("a.pkg", data)
	}
}
