package scan

import (
	"strings"
	"testing"
)

func TestSplitName(t *testing.T) {
	for name, want := range map[string]string{
		"a": "a", "a.b": "a|b", "Order Lines": "Order Lines", `"a.b".[c]]d]`: "a.b|c]d", "`a``b`": "a`b", `x"; drop`: `x"; drop`,
		"": "", "a.": "", ".a": "", "a.b.c": "", `"a`: "", `"a"b`: "", `""`: "", "a\x00b": "",
	} {
		parts, err := SplitName(name, 2)
		if got := strings.Join(parts, "|"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", name, got, err, want)
		}
	}
}
