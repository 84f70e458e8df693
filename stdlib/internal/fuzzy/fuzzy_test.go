package fuzzy

import "testing"

func TestFoldJoinsSpellingsOfOneText(t *testing.T) {
	for _, pair := range [][2]string{
		{"Jos\u00e9", "JOSE\u0301"},
		{"\u00c5s", "\u212bs"},
		{"\ud55c", "\u1112\u1161\u11ab"},
		{"\u1ec7", "e\u0302\u0323"},
		{"a b", "\tA\u00a0 B "},
	} {
		if a, b := string(fold(nil, pair[0])), string(fold(nil, pair[1])); a != b {
			t.Errorf("%+q and %+q fold to %+q and %+q", pair[0], pair[1], a, b)
		}
	}
}
