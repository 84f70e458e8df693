package format_test

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"pkgflow/lang/format"
)

// In these texts, ' stands for a backtick.
var layouts = []struct{ name, written, want string }{
	{"nothing", " \n\n", ""},
	{"only a comment", "\n\t// a  \n\n\n", "// a\n"},
	{"heads", "package   p\nparam a :decimal ( 9 , 2 ) ?=1", "package p\nparam a: decimal(9,2)? = 1\n"},
	{"a type that runs into =", "var a:list < int >=[ ]", "var a: list<int> = []\n"},
	{"signature", "func f (a:int ,b : list<int?>) :int=(a)", "func f(a: int, b: list<int?>): int = (a)\n"},
	{"references", "from a . b,c\nafter a when(x)\non change ( x ){ }", "from a.b, c\nafter a when (x)\non change(x) {}\n"},
	{"loops", "foreach a:b in[1,2]{\n}\nwhile w:-x<1{\n}", "foreach a: b in [1, 2] {\n}\nwhile w: -x < 1 {\n}\n"},
	{"operators", "a=- b*-1-( c )/(2??! d)", "a = -b * -1 - (c) / (2 ?? !d)\n"},
	{"word operators", "a=not(b)and c not in[1]or d . in-1", "a = not (b) and c not in [1] or d.in - 1\n"},
	{"colons", "a=b?c[ 1 : 2 ]:{ k :d?1:2,l:e[f?1:2 : ]}", "a = b ? c[1:2] : {k: d ? 1 : 2, l: e[f ? 1 : 2:]}\n"},
	{"members", "a=map (1 .. 3,.x+# . y ?. [0])|f( )", "a = map(1..3, .x + #.y?.[0]) | f()\n"},
	{"blocks", "a=if b{1}else if(c){ {k:1} }else{-3}", "a = if b { 1 } else if (c) { {k: 1} } else { -3 }\n"},
	{"a body on its line", "column a:date{format=\"x\"}", "column a: date { format = \"x\" }\n"},
	{"a body that left its line", "group g { task t: log { a = 1\nb = 2 } }", "group g {\n  task t: log {\n    a = 1\n    b = 2\n  }\n}\n"},
	{"blank lines", "\n\ngroup g {\n\n\ta = 1\n\n\n\n\tb = 2\n\n}\n\n\n", "group g {\n  a = 1\n\n  b = 2\n}\n"},
	{"comments", "group g {// a\n//b\n\nx = 1    // c\n      // d\n}// e", "group g { // a\n  //b\n\n  x = 1 // c\n  // d\n} // e\n"},
	{"run-on lines", "group g {\na = b +\n// why\nc +\nd\n}", "group g {\n  a = b +\n    // why\n    c +\n    d\n}\n"},
	{"brackets", "a = f([\n\n{k: 1},// one\ng(\n2\n),\n// end\n\n   ])", "a = f([\n  {k: 1}, // one\n  g(\n    2\n  ),\n  // end\n])\n"},
	{"raw text", "group g {\n\tq='\n\t select  1  \n\n\n // x '+\"a  b\"\n}", "group g {\n  q = '\n\t select  1  \n\n\n // x ' + \"a  b\"\n}\n"},
}

func TestLayout(t *testing.T) {
	for _, c := range layouts {
		written, want := strings.ReplaceAll(c.written, "'", "`"), strings.ReplaceAll(c.want, "'", "`")
		for _, text := range []string{written, want} {
			if got, found := format.Source("a.pkg", []byte(text)); string(got) != want || len(found) > 0 {
				t.Errorf("%s: %q gives\n%s\nwant\n%s\n%v", c.name, text, got, want, found)
			}
		}
	}
}

func TestFileStaysSavedAsItWas(t *testing.T) {
	const written, want = "// é😀\na=`x\ny`\n\n\nb=1", "// é😀\na = `x\ny`\n\nb = 1\n"
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, lineBreak := range []string{"\n", "\r\n"} {
			save := func(text string) []byte {
				data, err := e.NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", lineBreak)))
				if err != nil {
					t.Fatal(err)
				}
				return data
			}
			if got, found := format.Source("a.pkg", save(written)); !bytes.Equal(got, save(want)) {
				t.Errorf("%v with %q: got %q, %v", e, lineBreak, got, found)
			}
		}
	}
	if got, _ := format.Source("a.pkg", []byte("a=1\r\nb=2\nc=3\r")); string(got) != "a = 1\r\nb = 2\r\nc = 3\r\n" {
		t.Errorf("mixed line breaks give %q", got)
	}
}

func TestMistakeLeavesTheText(t *testing.T) {
	for _, text := range []string{
		"a=(1", "group g{\na=1", "a=\"\xff\"", "a\x00=\x001\x00",
		// Without the blank at its end, the second line would seem to open a text.
		"a=`x\nb = ` \n// `",
	} {
		if got, found := format.Source("a.pkg", []byte(text)); string(got) != text || !found.HasErrors() {
			t.Errorf("%q gives %q, %v", text, got, found)
		}
	}
}

func TestEveryPrefix(t *testing.T) {
	for _, c := range layouts {
		text := []byte(strings.ReplaceAll(c.written, "'", "`"))
		for n := range text {
			once, found := format.Source("a.pkg", text[:n])
			if twice, _ := format.Source("a.pkg", once); !bytes.Equal(once, twice) || len(found) > 0 && found[0].Code.Name == "cannot-format" {
				t.Errorf("%q gives %q, then %q: %v", text[:n], once, twice, found)
			}
		}
	}
}
