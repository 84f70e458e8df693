// Package password finds the passwords inside a text: a connection string, a URL, a header, JSON
// or SQL. Where it is in doubt about a password's end, it takes too much.
package password

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Gap stands in a text for a part that is not known.
const Gap = "\x00"

// Range is the start and the end of a password, in bytes.
type Range = [2]int

// In returns the passwords of a text. They may overlap. It recognises most SQL by itself.
func In(text string, isSQL bool) []Range {
	s := search{text: text, lower: lowerASCII(text)}
	first, _, _ := strings.Cut(strings.TrimSpace(s.lower), " ")
	s.isSQL = isSQL || slices.Contains([]string{"select", "insert", "update", "delete", "merge", "with", "create", "alter", "exec", "call"}, first)
	s.after("://", s.inURL)
	for _, key := range []string{"password", "passwd", "pwd", "passphrase", "secret", "token", "apikey", "api_key", "api-key", "accountkey"} {
		s.after(key, s.setting)
	}
	s.after("identified", s.identified)
	s.after("bearer ", s.credential)
	s.after("basic ", s.credential)
	s.inAddress()
	return s.found
}

// Merged sorts ranges, and joins those that touch.
func Merged(ranges []Range) (merged []Range) {
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b Range) int { return a[0] - b[0] }) {
		if last := len(merged) - 1; last >= 0 && r[0] <= merged[last][1] {
			merged[last][1] = max(merged[last][1], r[1])
		} else if r[0] < r[1] {
			merged = append(merged, r)
		}
	}
	return merged
}

type search struct {
	text, lower string
	isSQL       bool
	found       []Range
}

// lowerASCII moves no byte.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

// after calls read for each occurrence of a word that is not inside the last password.
func (s *search) after(word string, read func(start, end int)) {
	for from := 0; ; {
		i := strings.Index(s.lower[from:], word)
		if i < 0 {
			return
		}
		known := len(s.found)
		read(from+i, from+i+len(word))
		if from += i + len(word); len(s.found) > known {
			from = max(from, s.found[known][1])
		}
	}
}

func (s *search) add(start, size int) {
	if size > 0 {
		s.found = append(s.found, Range{start, start + size})
	}
}

const (
	spaces = " \t\r\n"
	digits = "0123456789"
	// reach bounds the look around a word, which keeps the search linear.
	reach = 4096
)

func (s *search) ahead(from int) string { return s.lower[from:min(len(s.lower), from+reach)] }

func (s *search) skipSpaces(from int) int {
	return len(s.lower) - len(strings.TrimLeft(s.lower[from:], spaces))
}

func upTo(text, stops string) string {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return text[:i]
	}
	return text
}

func isWordPart(r rune) bool { return r == '_' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

// inURL takes up to the last @ before the query, for a password may hold one.
func (s *search) inURL(_, from int) {
	user := upTo(s.ahead(from), ":/"+spaces)
	rest, ok := strings.CutPrefix(s.ahead(from+len(user)), ":")
	rest = upTo(rest, spaces)
	first := strings.IndexByte(rest, '@')
	if !ok || first < 0 || strings.HasPrefix(user, "[") {
		return
	}
	if port := upTo(rest[:first], `/?#;,"'`); len(port) < first && port != "" && strings.Trim(port, digits+Gap) == "" {
		return
	}
	s.add(from+len(user)+len(":"), first+strings.LastIndexByte(upTo(rest[first:], `?"'`), '@'))
}

var address = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^[^/:\s]*:(.+)@(?:\w+\(|/)|^[^/:\s]+:([^\s\x00]+)@\x00|[\s"'=][^/:@\s"'=]+:(\S+)@(?:tcp|unix)\(`)
})

// inAddress reads MySQL's user:password@tcp(host)/name.
func (s *search) inAddress() {
	if !slices.ContainsFunc([]string{"@tcp", "@unix", "@/", "@" + Gap}, func(mark string) bool { return strings.Contains(s.lower, mark) }) {
		return
	}
	for _, match := range address().FindAllStringSubmatchIndex(s.lower, -1) {
		for group := 2; group < len(match); group += 2 {
			if start := match[group]; start >= 0 && !strings.HasPrefix(s.lower[start:], "//") && !strings.HasSuffix(s.lower[:start], "mailto:") {
				s.add(start, match[group+1]-start)
			}
		}
	}
}

// credential reads what follows the scheme of an Authorization header.
func (s *search) credential(start, end int) {
	const shortest = 16 // of one that no header's name marks
	rest := s.lower[end:]
	if strings.HasSuffix(strings.TrimRight(s.lower[:start], `"': `), "authorization") {
		s.add(end, len(upTo(rest, `"'`+spaces)))
	} else if start == 0 && len(rest) >= shortest && !strings.ContainsAny(rest, spaces) {
		s.add(end, len(rest))
	}
}

// identified reads IDENTIFIED [WITH plugin] BY 'password'.
func (s *search) identified(_, end int) {
	for range 3 {
		start := s.skipSpaces(end)
		word := upTo(s.ahead(start), `'"`+spaces)
		if end = start + len(word); word == "by" {
			s.quoted(s.skipSpaces(end))
			return
		}
	}
}
