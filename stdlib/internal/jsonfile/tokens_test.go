package jsonfile

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
)

func TestStringsRoundTrip(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("au\"\\/\n\t\x00\x1fé\u2028😀")
	for range 2000 {
		runes := make([]rune, random.IntN(8))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		want, theirs := string(runes), ""
		l := lexer{text: string(appendString(nil, want))}
		raw, _, _ := l.quoted()
		ours, _ := l.unescape(raw)
		if err := json.Unmarshal([]byte(l.text), &theirs); err != nil || ours != want || theirs != want {
			t.Fatalf("%q came back as %q and %q: %v", want, ours, theirs, err)
		}
	}
}
