package syntax_test

import (
	"strings"
	"testing"

	"pkgflow/lang/syntax"
)

func TestHeadsOfOneOutlineKeepTheirOwnText(t *testing.T) {
	long := "from a, b, c, d, e, f, g, h"
	for _, c := range []struct {
		line, want string
		sound      bool
	}{
		{"from a.b", "a.b", true}, {"from c.d", "c.d", true}, {"from c, d", "c d", true},
		{"from c?.d", "", false}, {`from c."d"`, "", false}, {"from c.d.", "", false},
		{long, "a b c d e f g h", true}, {long + ", i", "a b c d e f g h i", true}, {long + " i", "", false}, {"from", "", false},
	} {
		file, mistakes := syntax.Parse("a.pkg", []byte(c.line))
		var refs []string
		for _, ref := range file.Statements[0].Refs {
			refs = append(refs, strings.TrimSuffix(ref.Name.Text+"."+ref.Member.Text, "."))
		}
		if got := strings.Join(refs, " "); got != c.want || (len(mistakes) == 0) != c.sound {
			t.Errorf("%s gives %q and %v", c.line, got, mistakes)
		}
	}
}
