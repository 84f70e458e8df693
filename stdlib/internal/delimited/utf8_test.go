package delimited

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"pkgflow/runtime/vec"
)

// edgeBytes stand on both sides of each border that UTF-8 draws.
var edgeBytes = []byte("\x00\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xec\xed\xee\xef\xf0\xf1\xf3\xf4\xf5\xff")

func TestEverySequenceOfEdgeBytesIsJudgedAsGoJudgesIt(t *testing.T) {
	const length = 70
	n := len(edgeBytes)
	for _, at := range []int{0, 1, 2, 33, 63, 64, 65, 66} {
		text := []byte(strings.Repeat("a", length))
		for i := range n * n * n * n {
			text[at], text[at+1], text[at+2], text[at+3] = edgeBytes[i%n], edgeBytes[i/n%n], edgeBytes[i/n/n%n], edgeBytes[i/n/n/n]
			if validText(vec.View(text)) != utf8.Valid(text) {
				t.Fatalf("% x at %d is misjudged", text[at:at+4], at)
			}
		}
	}
}

func TestChunksAreJudgedAsGoJudgesThem(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"é", "東", "🙂", "a", strings.Repeat("я", 40), strings.Repeat("a", 70)})
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(strings.Join(rapid.SliceOfN(pieces, 1, 60).Draw(t, "pieces"), ""))
		if rapid.Bool().Draw(t, "damaged") {
			text[rapid.IntRange(0, len(text)-1).Draw(t, "at")] = rapid.SampledFrom(edgeBytes).Draw(t, "byte")
		}
		var s structure
		s.scan(append(make([]byte, 0, len(text)+blockSize), text...), dialect{",", `"`})
		if s.validUTF8(string(text)) != utf8.Valid(text) {
			t.Fatalf("%q is misjudged", text)
		}
	})
}
