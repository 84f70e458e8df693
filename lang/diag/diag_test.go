package diag

import (
	"encoding/json"
	"strings"
	"testing"
)

var unknownName = new(Catalog).Declare("unknown-name", "A name is not declared.")

func mistakeAt(file, text string) Diagnostic {
	at := strings.Index(text, "qtty")
	return Errorf(unknownName, NewSource(file, text).Span(at, at+4), "unknown name").WithRemedy("use qty")
}

func TestTextMarksTabsAndWideCharacters(t *testing.T) {
	want := `a.pkg:2:10: error[unknown-name]: unknown name
   2 |     é = 日本 +qtty
     |               ^^^^
  remedy: use qty
`
	if got := mistakeAt("a.pkg", "\n\té = 日本 +qtty\n").Text(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestTextWindowsLongLines(t *testing.T) {
	padding := strings.Repeat("x", 5000)
	lines := strings.Split(mistakeAt("a.pkg", padding+"qtty"+padding).Text(), "\n")
	if len(lines[1]) > 2*windowWidth || strings.Index(lines[1], "qtty") != strings.Index(lines[2], "^^^^") {
		t.Errorf("got %q", lines)
	}
}

func TestSortAndJSON(t *testing.T) {
	list := List{mistakeAt("b.pkg", "qtty"), mistakeAt("a.pkg", "  qtty"), mistakeAt("a.pkg", " qtty")}
	list.Sort()
	got, err := json.Marshal(list[0])
	want := `{"file":"a.pkg","line":1,"column":2,"end_line":1,"end_column":6,"severity":"error","code":"unknown-name","message":"unknown name","remedy":"use qty"}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestNearest(t *testing.T) {
	candidates := []string{"customers_id", "customer_id", "task", "qty"}
	for name, want := range map[string]string{"custmer_id": "customer_id", "tsak": "task", "QTY": "qty", "region": "", "x": ""} {
		if got := Nearest(name, candidates); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
