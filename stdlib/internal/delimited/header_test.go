package delimited

import (
	"reflect"
	"testing"

	"pkgflow/runtime/vec"
)

func TestSpacesAfterDelimitersCountOnlyIfAllHaveThem(t *testing.T) {
	for file, want := range map[string]string{
		"a, b\n1, x\n\n2, y":        "x",
		"\"a\"; \"b\"\n1; \"x; y\"": "x; y",
		"a, b\n1,x\n":               "x",
		"a, b\n1, x\n2,y\n":         " x",
		"a,b\n1, x\n":               " x",
	} {
		got, err := read(sourceOf(columnsOf(2, text)), []byte(file), 1024)
		if err != nil || len(got.rows) == 0 || !reflect.DeepEqual(got.rows[0].Values, []vec.Value{{Str: "1"}, {Str: want}}) {
			t.Errorf("%q gives %+v, %v; want %q", file, got.rows, err, want)
		}
	}
}

func TestQuotedEmptyFieldsCanBeNull(t *testing.T) {
	columns := columnsOf(2, text)
	columns[0].Type.Nullable = true
	p := sourceOf(columns)
	p.NullValues = []string{""}
	got, err := read(p, []byte("a,b\n\"\",\"\"\n"), 1024)
	if want := []row{{Line: 2, Values: []vec.Value{{Null: true}, {}}}}; err != nil || !reflect.DeepEqual(got.rows, want) {
		t.Errorf("got %+v, %v", got.rows, err)
	}
}
