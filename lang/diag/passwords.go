package diag

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// passwordPattern goes by the look of text, since a line with a mistake may have no syntax tree.
type passwordPattern struct {
	// hints are words of which every match has one. Most text has none, and so compiles no pattern.
	hints   []string
	pattern func() *regexp.Regexp
}

// newPasswordPattern takes a pattern whose group is the password. ~ stands for a backtick.
func newPasswordPattern(hints, pattern string) passwordPattern {
	return passwordPattern{strings.Fields(hints), sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)" + strings.ReplaceAll(pattern, "~", "`"))
	})}
}

var passwordPatterns = sync.OnceValue(func() []passwordPattern {
	const (
		names    = "passw pwd passphrase token secret apikey api_key api-key private_key"
		named    = `(?:password|passwd|pwd|passphrase|token|secret|api[_-]?key|private_key)\??(?:\s*(?::\s*\w+\??\s*)?[=:]\s*|\s+)`
		setting  = `(?:["~';&?]\s*|\w=\S+\s+)(?:password|passwd|pwd|token|secret|api_?key)\s*=\s*`
		userInfo = `((?:\\"|[^\s"~])+)@`
	)
	return []passwordPattern{
		newPasswordPattern("@", `://[^/:@\s"~]*:`+userInfo),
		newPasswordPattern("@", `["~'=][^/:@\s"~]+:((?:\\"|[^\s"~/])+)@\w*[(/]`),
		newPasswordPattern(names, `(?:^|[^"\w])\w*`+named+`"((?:\\.|[^"\\])+)`),
		newPasswordPattern(`password" token" secret" key"`, `"[\w-]*(?:password|token|secret|key)"\s*:\s*"((?:\\.|[^"\\])+)`),
		newPasswordPattern(names, named+`~([^~]+)`),
		newPasswordPattern("password identified", `(?:password|identified\s+by)\s*=?\s*N?'((?:''|[^'])+)`),
		newPasswordPattern(names, setting+`(\{(?:\}\}|[^}])*\}|'(?:\\.|[^'])*'|\\"[^"]*"|(?:\\.|[^;"~])+)`),
		newPasswordPattern("bearer basic", `\b(?:bearer|basic) ([\w.+/=-]{16,})`),
	}
})

// Passwords returns the start and the end, in bytes, of whatever looks like a password in a
// package's text. They may overlap.
func Passwords(text string) (found [][2]int) {
	lower := strings.ToLower(text)
	for _, p := range passwordPatterns() {
		if !slices.ContainsFunc(p.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, match := range p.pattern().FindAllStringSubmatchIndex(text, -1) {
			// What stands between two joined strings is code.
			if !strings.HasPrefix(strings.TrimPrefix(text[match[2]:match[3]], `"`), " + ") {
				found = append(found, [2]int(match[2:4]))
			}
		}
	}
	return found
}

// replacePasswords puts a star for each character of the passwords that chosen is true of.
func replacePasswords(text string, chosen func(password string) bool) string {
	found := slices.DeleteFunc(Passwords(text), func(at [2]int) bool { return !chosen(text[at[0]:at[1]]) })
	var hidden strings.Builder
	for i, r := range text {
		if slices.ContainsFunc(found, func(at [2]int) bool { return at[0] <= i && i < at[1] }) {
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
