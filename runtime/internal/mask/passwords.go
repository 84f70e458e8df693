package mask

import (
	"regexp"
	"strings"
)

var (
	passwordKey = regexp.MustCompile(`(?i)(?:password|passwd|pwd|secret|token|accountkey|api_?key)\s*=\s*`)
	nextKeyword = regexp.MustCompile(`\s+\w+\s*=`)
	// userInfo starts a URL, or MySQL's user:password@tcp(host)/name.
	userInfo  = regexp.MustCompile(`^\s*(?:[\w+.:-]+://[^:/\s]*|[^:/\s=;]*):`)
	backslash = regexp.MustCompile(`\\(.)`)
)

// quotings are those of ADO.NET, libpq and ODBC.
var quotings = []struct {
	pattern *regexp.Regexp
	closer  string
}{
	{regexp.MustCompile(`^"((?:[^"]|"")*)"`), `"`},
	{regexp.MustCompile(`^'((?:[^']|'')*)'\s*(?:;|$)`), `'`},
	{regexp.MustCompile(`^'((?:[^'\\]|\\.)*)'`), `'`},
	{regexp.MustCompile(`^\{((?:[^}]|\}\})*)\}`), `}`},
}

// passwordsIn does not know whose syntax the text is in, so it returns every reading.
func passwordsIn(text string) (passwords []string) {
	for _, key := range passwordKey.FindAllStringIndex(text, -1) {
		passwords = append(passwords, valuesAt(text[key[1]:])...)
	}
	start := userInfo.FindString(text)
	rest := text[len(start):]
	if start == "" || !strings.Contains(start, "://") && strings.HasPrefix(rest, "//") {
		return passwords
	}
	// The password may hold an @, and so may what follows the host.
	last := strings.LastIndex(rest, "@")
	if query := strings.LastIndex(rest, "?"); query >= 0 && strings.Contains(rest[:query], "@") {
		passwords = append(passwords, rest[:strings.LastIndex(rest[:query], "@")])
	}
	if last >= 0 {
		passwords = append(passwords, rest[:last])
	}
	return passwords
}

func valuesAt(text string) (values []string) {
	for _, q := range quotings {
		if match := q.pattern.FindStringSubmatch(text); match != nil {
			values = append(values, match[1], strings.ReplaceAll(match[1], q.closer+q.closer, q.closer), backslash.ReplaceAllString(match[1], "$1"))
		}
	}
	if len(values) > 0 {
		return values
	}
	line, _, _ := strings.Cut(text, "\n")
	inList, _, _ := strings.Cut(line, ";")
	inQuery, _, _ := strings.Cut(line, "&")
	amongKeywords := nextKeyword.Split(line, 2)[0]
	return []string{strings.TrimSpace(inList), inQuery, amongKeywords, backslash.ReplaceAllString(amongKeywords, "$1")}
}

// Parameter masks a parameter that is no secret by its type: all of it if its name says that it is
// a password, and else those in what looks like a connection string or a URL.
func Parameter(name, text string) string {
	if namesPassword(name) {
		return Hidden
	}
	if !strings.ContainsAny(text, "=@") {
		return text
	}
	var found Secrets
	found.AddPasswords(text)
	return found.Hide(text)
}

// AddNamed remembers a value that is no secret by its type, if its name says that it is a password.
func (s *Secrets) AddNamed(name, value string) {
	const shortest = 4 // less would mask much else
	if len(value) >= shortest && namesPassword(name) {
		s.Add(value)
	}
}

func namesPassword(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "password") || strings.HasSuffix(name, "passwd") || strings.HasSuffix(name, "passphrase")
}
