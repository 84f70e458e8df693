package diag

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// passwordPatterns go by the look of text, since a line with a mistake may have no syntax tree.
// The group of each is the password. ~ stands for a backtick.
var passwordPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	const (
		named    = `(?:password|passwd|pwd|passphrase|token|secret|api[_-]?key|private_key)\??(?:\s*(?::\s*\w+\??\s*)?[=:]\s*|\s+)`
		setting  = `(?:["~';&?]\s*|\w=\S+\s+)(?:password|passwd|pwd|token|secret|api_?key)\s*=\s*`
		userInfo = `((?:\\"|[^\s"~])+)@`
	)
	for _, pattern := range []string{
		`://[^/:@\s"~]*:` + userInfo,
		`["~'=][^/:@\s"~]+:((?:\\"|[^\s"~/])+)@\w*[(/]`,
		`(?:^|[^"\w])\w*` + named + `"((?:\\.|[^"\\])+)`,
		`"[\w-]*(?:password|token|secret|key)"\s*:\s*"((?:\\.|[^"\\])+)`,
		named + `~([^~]+)`,
		`(?:password|identified\s+by)\s*=?\s*N?'((?:''|[^'])+)`,
		setting + `(\{(?:\}\}|[^}])*\}|'(?:\\.|[^'])*'|\\"[^"]*"|(?:\\.|[^;"~])+)`,
		`\b(?:bearer|basic) ([\w.+/=-]{16,})`,
	} {
		patterns = append(patterns, regexp.MustCompile("(?i)"+strings.ReplaceAll(pattern, "~", "`")))
	}
	return patterns
})

// replacePasswords puts a star for each character of the passwords that chosen is true of.
func replacePasswords(text string, chosen func(password string) bool) string {
	var found [][]int
	for _, pattern := range passwordPatterns() {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			password := text[match[2]:match[3]]
			// What stands between two joined strings is code.
			if !strings.HasPrefix(strings.TrimPrefix(password, `"`), " + ") && chosen(password) {
				found = append(found, match[2:4])
			}
		}
	}
	var hidden strings.Builder
	for i, r := range text {
		if slices.ContainsFunc(found, func(at []int) bool { return at[0] <= i && i < at[1] }) {
			r = '*'
		}
		hidden.WriteRune(r)
	}
	return hidden.String()
}

// passwordReach is how far beyond the shown part of a line a password may start or end.
const passwordReach = 2000

// hidePasswords masks those that reach into line[from:to].
func hidePasswords(line []rune, from, to int) {
	near := line[max(0, from-passwordReach):min(len(line), to+passwordReach)]
	copy(near, []rune(replacePasswords(string(near), func(string) bool { return true })))
}

// withoutPasswords masks those that a message quotes from its place. An example's stays.
func withoutPasswords(message string, at Span) string {
	if at.Source == nil || at.IsZero() || !strings.ContainsAny(message, "@=") {
		return message
	}
	return replacePasswords(message, func(password string) bool {
		return password != "password" && strings.Contains(at.Source.Line(at.Start.Line), password)
	})
}
