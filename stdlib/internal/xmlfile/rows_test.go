package xmlfile

import (
	"encoding/xml"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTextRoundTripsOrIsRefused(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("a ]<>&\"'\n\r\té\ufffd😀\x01\uffff")
	for range 2000 {
		runes := make([]rune, random.IntN(8))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		want := string(runes)
		escaped, bad := appendEscaped(nil, want)
		if (bad != "") != strings.ContainsAny(want, "\x01\uffff") {
			t.Fatalf("%q was refused for %q", want, bad)
		} else if bad != "" {
			continue
		}
		var got struct {
			A    string `xml:"a,attr"`
			Text string `xml:",chardata"`
		}
		err := xml.Unmarshal([]byte(`<r a="`+string(escaped)+`">`+string(escaped)+"</r>"), &got)
		if err != nil || got.A != want || got.Text != want {
			t.Fatalf("%q came back as %q: %v", want, got, err)
		}
	}
}
