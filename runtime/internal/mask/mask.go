// Package mask keeps secrets out of text that leaves the runtime.
package mask

import (
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Hidden stands for a secret.
const Hidden = "***"

// Secrets is the secrets that a run has met. Its zero value is ready, and it is safe for
// concurrent use.
type Secrets struct {
	lock  sync.RWMutex
	known map[string]bool
	forms []string
}

// Add remembers a secret, with the forms in which a driver or a program may repeat it.
func (s *Secrets) Add(secret string) {
	// A line such as the brace of a JSON key file gives nothing away, and is in many messages.
	const shortestLine = 4
	s.add(secret)
	s.AddPasswords(secret)
	s.add(strings.TrimSpace(secret))
	// Output is logged a line at a time.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine {
			s.add(line)
		}
	}
}

// AddPasswords remembers the passwords inside a connection string or a URL.
func (s *Secrets) AddPasswords(text string) {
	for _, password := range passwordsIn(text) {
		s.add(password)
		for _, unescape := range []func(string) (string, error){url.PathUnescape, url.QueryUnescape} {
			if decoded, err := unescape(password); err == nil {
				s.add(decoded)
			}
		}
	}
}

func (s *Secrets) add(secret string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if strings.TrimSpace(secret) == "" || s.known[secret] {
		return
	}
	if s.known == nil {
		s.known = map[string]bool{}
	}
	s.known[secret] = true
	s.forms = append(s.forms, formsOf(secret)...)
}

func formsOf(secret string) []string {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	encoded, _ := json.Marshal(secret) // a string always can be
	forms := []string{
		secret, inner(strconv.Quote(secret)), inner(strconv.QuoteToASCII(secret)), inner(string(encoded)), html.EscapeString(secret),
		url.QueryEscape(secret), url.PathEscape(secret), url.User(secret).String(),
		strings.ReplaceAll(secret, "'", "''"), strings.ReplaceAll(secret, `"`, `""`),
		strings.ReplaceAll(strings.ReplaceAll(secret, `\`, `\\`), "'", `\'`),
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// urlPassword is hidden even if it was never declared as a secret.
var urlPassword = regexp.MustCompile(`\w://[^:/@\s]*:([^/\s"'?#]+)@`)

type span struct{ start, end int }

// Hide returns text with every secret replaced. Secrets that overlap are replaced as one, so
// that hiding one does not leave a part of the other.
func (s *Secrets) Hide(text string) string {
	spans := s.find(text)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var safe strings.Builder
	done := 0
	for _, found := range spans {
		if found.start >= done {
			safe.WriteString(text[done:found.start] + Hidden)
		}
		done = max(done, found.end)
	}
	return safe.String() + text[done:]
}

func (s *Secrets) find(text string) (spans []span) {
	if text == "" {
		return nil
	}
	if strings.Contains(text, "://") {
		for _, match := range urlPassword.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, span{match[2], match[3]})
		}
	}
	s.lock.RLock()
	defer s.lock.RUnlock()
	for _, form := range s.forms {
		for from := 0; ; from++ {
			i := strings.Index(text[from:], form)
			if i < 0 {
				break
			}
			from += i
			spans = append(spans, span{from, from + len(form)})
		}
	}
	return spans
}
