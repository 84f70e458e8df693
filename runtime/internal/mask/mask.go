// Package mask keeps secrets out of text that leaves the runtime.
package mask

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const hidden = "***"

// Secrets is the secrets that a run has met. Its zero value is ready, and it is safe for
// concurrent use.
type Secrets struct {
	lock     sync.Mutex
	forms    map[string]bool
	replacer *strings.Replacer
}

// Add remembers a secret, with the forms in which a driver or a program may repeat it.
func (s *Secrets) Add(secret string) {
	s.AddPasswords(secret)
	s.add(secret)
	// Output is logged a line at a time.
	for line := range strings.Lines(secret) {
		s.add(strings.TrimSpace(line))
	}
}

var passwordPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?i)\b(?:password|pwd|secret)\s*=\s*(?:"((?:[^"]|"")*)"|'((?:[^'\\]|\\.|'')*)'|\{((?:[^}]|\}\})*)\}|([^;]*);|([^;\s&]+))`),
	regexp.MustCompile(`^(?:\w+://)?[^:/@\s=]*:([^/].*|)@`),
}

// AddPasswords remembers the passwords inside a connection string or a URL.
func (s *Secrets) AddPasswords(text string) {
	for _, pattern := range passwordPatterns {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			password := strings.Join(match[1:], "")
			s.add(password)
			if decoded, err := url.PathUnescape(password); err == nil {
				s.add(decoded)
			}
		}
	}
}

func (s *Secrets) add(secret string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if strings.TrimSpace(secret) == "" || s.forms[secret] {
		return
	}
	if s.forms == nil {
		s.forms = map[string]bool{}
	}
	quoted := strconv.Quote(secret)
	for _, form := range []string{
		secret, quoted[1 : len(quoted)-1], url.QueryEscape(secret), url.PathEscape(secret), strings.ReplaceAll(secret, "'", "''"),
	} {
		s.forms[form] = true
	}
	s.replacer = nil
}

// Hide returns text with every secret replaced.
func (s *Secrets) Hide(text string) string {
	s.lock.Lock()
	defer s.lock.Unlock()
	if len(s.forms) == 0 || text == "" {
		return text
	}
	if s.replacer == nil {
		var pairs []string
		longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
		for _, form := range slices.SortedFunc(maps.Keys(s.forms), longestFirst) {
			pairs = append(pairs, form, hidden)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	return s.replacer.Replace(text)
}
