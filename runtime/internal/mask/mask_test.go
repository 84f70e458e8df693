package mask

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPasswordsOfConnectionStrings(t *testing.T) {
	for dsn, password := range map[string]string{
		`postgres://etl:hunter2@db/sales`:                   `hunter2`,
		`postgres://etl:p%40ss%2Fword@db/sales`:             `p@ss/word`,
		`postgres://etl:p@ss@db/sales?application_name=a@b`: `p@ss`,
		`postgres://etl@corp:/slash@db/sales`:               `/slash`,
		`postgresql+tls://etl:hunter2@db`:                   `hunter2`,
		`sqlserver://db?password=two+words&database=sales`:  `two words`,
		`etl:hun:ter2@tcp(db:3306)/sales`:                   `hun:ter2`,
		`host=db password=hunter2 dbname=sales`:             `hunter2`,
		`host=db password=hun;ter2 dbname=sales`:            `hun;ter2`,
		`host=db sslpassword='it\'s mine' dbname=sales`:     `it's mine`,
		`Server=db;Password=two words`:                      `two words`,
		`Server=db;Password = this&that ;Database=sales`:    `this&that`,
		`Server=db;Password="say ""when"";";Database=sales`: `say "when";`,
		`Server=db;Password='it''s';Database=sales`:         `it's`,
		`Server=db;PWD={b}}race;};Database=sales`:           `b}race;`,
	} {
		var s Secrets
		s.AddPasswords(dsn)
		if got, want := s.Hide("<"+password+"> is refused by db for sales"), "<***> is refused by db for sales"; got != want {
			t.Errorf("%s: got %q", dsn, got)
		}
	}
}

func TestHide(t *testing.T) {
	for _, c := range []struct {
		secrets    []string
		text, want string
	}{
		{[]string{"abcd", "cdef"}, "<abcdef>", "<***>"},
		{[]string{"abab"}, "<ababab>", "<***>"},
		{[]string{"", " "}, "a b", "a b"},
		{[]string{"pin\n"}, "<pin>", "<***>"},
		{[]string{`a'b "c" <é>`}, `a''b "c" <é>, a'b \"c\" \u003cé\u003e, a%27b+%22c%22+%3C%C3%A9%3E`, "***, ***, ***"},
		{[]string{"a b", "a+b"}, "a%2Bb", "***"},
		{[]string{"{\n  \"key\": 12\n}"}, `{ "key": 12 }`, "{ *** }"},
		{[]string{"https://db:8080/x"}, "port 8080", "port 8080"},
		{nil, "cannot reach ftp://etl:hunter2@host/in", "cannot reach ftp://etl:***@host/in"},
		{nil, "http://host:80/a@b", "http://host:80/a@b"},
	} {
		var s Secrets
		for _, secret := range c.secrets {
			s.Add(secret)
		}
		if got := s.Hide(c.text); got != c.want {
			t.Errorf("with %q, %q became %q, want %q", c.secrets, c.text, got, c.want)
		}
	}
}

func TestNoPartOfASecretIsLeft(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[ab'@:=]{1,6}`), 1, 4).Draw(t, "secrets")
		var s Secrets
		for _, secret := range secrets {
			s.Add(secret)
		}
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(append(secrets, "-"))).Draw(t, "text"), "")
		if got := s.Hide(text); strings.Trim(got, "*-") != "" || strings.Count(got, "-") != strings.Count(text, "-") {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
