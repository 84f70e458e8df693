package model

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Keywords is a connection string.
type Keywords []Keyword

// Keyword is one key=value of it.
type Keyword struct{ Key, Value string }

var keyword = regexp.MustCompile(`([^=;]+)=\s*("(?:[^"]|"")*"|'(?:[^']|'')*'|\{(?:[^}]|\}\})*\}\s*(?:;|$)|[^;]*)`)

// ParseKeywords reads the OLE DB, ADO.NET and ODBC forms.
func ParseKeywords(text string) (all Keywords) {
	for _, match := range keyword.FindAllStringSubmatch(text, -1) {
		value := strings.TrimSpace(strings.TrimSuffix(match[2], ";"))
		if last := len(value) - 1; last > 0 && slices.Contains([]string{`""`, `''`, `{}`}, value[:1]+value[last:]) {
			value = strings.ReplaceAll(value[1:last], value[last:]+value[last:], value[last:])
		}
		all = append(all, Keyword{strings.TrimSpace(match[1]), value})
	}
	return all
}

func (k Keyword) is(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, k.Key) })
}

// Get returns the last value that has any of the keys.
func (all Keywords) Get(keys ...string) (value string) {
	for _, k := range all {
		if k.is(keys) {
			value = k.Value
		}
	}
	return value
}

// Without leaves some keys out.
func (all Keywords) Without(keys ...string) Keywords {
	return slices.DeleteFunc(slices.Clone(all), func(k Keyword) bool { return k.is(keys) })
}

// ForSQLServer leaves out the password, and what only chooses or tunes a client library.
func (all Keywords) ForSQLServer() Keywords {
	if strings.HasPrefix(all.Get("Application Name"), "SSIS-") {
		all = all.Without("Application Name")
	}
	all = slices.DeleteFunc(slices.Clone(all), func(k Keyword) bool { return HoldsPassword(k.Value) }) // as Extended Properties may
	return all.Without("Password", "PWD", "Provider", "Driver", "Auto Translate", "Persist Security Info")
}

func (all Keywords) String() string {
	parts := make([]string, len(all))
	for i, k := range all {
		if strings.ContainsAny(k.Value, `;"'`) {
			k.Value = `"` + strings.ReplaceAll(k.Value, `"`, `""`) + `"`
		}
		parts[i] = k.Key + "=" + k.Value
	}
	return strings.Join(parts, ";")
}

// DSNKeys gives the keyword that a property of a connection manager stands for.
var DSNKeys = map[string]string{"servername": "Data Source", "initialcatalog": "Initial Catalog", "username": "User ID"}

// ErrPassword is why something that holds one is not converted.
var ErrPassword = errors.New("it holds a password, which belongs in a secret parameter")

var joinedPassword = regexp.MustCompile(`(?i)((?:password|pwd)\s*=\s*"\s*\+\s*")[^"';{\\][^";]*`)

// JoinsPassword reports whether an expression has one in a string of its own, as in "PWD=" + "x".
func JoinsPassword(expression string) bool { return joinedPassword.MatchString(expression) }

// passwords finds one in a connection string, in SQL or code, on a command line, and in a URL.
var passwords = []*regexp.Regexp{
	joinedPassword,
	regexp.MustCompile(`(?i)((?:^|[;'"])\s*(?:password|pwd|accountkey)\s*=\s*)(?:\{[^}]+\}|"[^"+][^"]*"\s*(?:;|$)|[^;'"\s][^;'"\r\n]*)`),
	regexp.MustCompile(`(?i)((?:password|passwd|pwd|secret)\w*\s*(?:=|:=?)\s*[N@]?)(?:'[^']+'|"[^"+\s][^"\r\n]*")`),
	regexp.MustCompile(`((?:^|\s)(?:-P|(?i:-pw|--?password|/password))[ =:]\s*)(?:"[^"+\s][^"]*"|'[^']+'|[^\s"'-]\S*)`),
	regexp.MustCompile(`(://[^/:@\s]+:)[^/@\s]+@`),
}

// Mask puts stars in the place of what looks like a password.
func Mask(text string) string {
	for _, pattern := range passwords {
		text = pattern.ReplaceAllString(text, "${1}***")
	}
	return text
}

var mentionedPassword = regexp.MustCompile(`(?i)(\b(?:password|passwd|pwd)\s*[=:]\s*)[^\s;]+`)

// MaskProse is Mask for what people write, where "password = x" cannot be a comparison.
func MaskProse(text string) string { return mentionedPassword.ReplaceAllString(Mask(text), "${1}***") }

// HoldsPassword reports whether Mask would hide anything.
func HoldsPassword(text string) bool { return Mask(text) != text }

var secretName = regexp.MustCompile(`(?i)passw(or)?d|pwd|secret|api_?key|account_?key`)

// NamesSecret reports whether a variable or a property with this name is likely to hold one.
func NamesSecret(name string) bool { return secretName.MatchString(name) }
