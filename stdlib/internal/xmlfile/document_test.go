package xmlfile

import (
	"strings"
	"testing"

	"pkgflow/stdlib/internal/textcells"
)

func TestOpenElementsHoldBoundedMemory(t *testing.T) {
	const room = 4000
	long := strings.Repeat("a", room/4)
	for what, tag := range map[string]string{
		"names":      "<" + long + ">",
		"namespaces": `<a xmlns:p="` + long + `">`,
	} {
		s, mistakes := (&sourceProperties{Element: "row"}).schema()
		if err := mistakes.Err(); err != nil {
			t.Fatal(err)
		}
		d := &document{schema: s, row: -1, held: maxRecordBytes - room}
		d.start(strings.NewReader(strings.Repeat(tag, 5)), "in.xml")
		_, err := d.fill(&chunk{rows: textcells.NewRows(nil, false)}, 1)
		if err == nil || !strings.Contains(err.Error(), "the limit") {
			t.Errorf("long %s in nested elements: got %v", what, err)
		}
	}
}
