package password

import (
	"strings"
	"unicode"
)

// setting reads what follows a key such as "password".
func (s *search) setting(start, end int) {
	sign := s.skipSpaces(end)
	switch rest := s.lower[sign:]; {
	case strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "=="):
		s.assigned(start, end, s.skipSpaces(sign+1))
	case sign == end && strings.HasPrefix(rest, `"`): // JSON
		if colon := s.skipSpaces(sign + 1); strings.HasPrefix(s.lower[colon:], ":") {
			s.quoted(s.skipSpaces(colon + 1))
		}
	case sign > end && s.isSQL && s.lower[start:end] == "password" && !strings.HasPrefix(rest, `"`):
		s.quoted(sign)
	}
}

// assigned reads the value of key=value.
func (s *search) assigned(start, end, value int) {
	lead := strings.TrimRightFunc(s.lower[max(0, start-reach):start], isWordPart)
	before := strings.TrimRight(lead, spaces)
	inList, inQuery := strings.HasSuffix(before, ";"), strings.HasSuffix(lead, "?") || strings.HasSuffix(lead, "&")
	tight := value == end+1
	among := inList || inQuery || endsInSetting(before) || before == "" && strings.Contains(s.ahead(value), "=")
	// In SQL, password = x compares or assigns a column, unless it stands in a string.
	if s.isSQL && !strings.HasPrefix(s.lower[value:], `"`) && s.quoted(value) {
		return
	}
	if s.isSQL && !among && (!tight || !strings.HasSuffix(lead, "'")) || !among && !tight {
		return
	}
	if s.quoted(value) || s.enclosed(value, "}") {
		return
	}
	rest := upTo(s.ahead(value), "\n")
	if s.isSQL {
		rest = upTo(rest, "'")
	}
	switch {
	case inQuery:
		rest = upTo(rest, "&"+spaces)
	case inList:
		rest = upTo(rest, ";")
	case !tight && strings.Contains(upTo(rest, spaces), "=") && !endsInSetting(before):
		rest = "" // the value is empty, and this is the next setting
	default:
		rest = rest[:valueSize(rest, before == "")]
	}
	s.add(value, len(rest))
}

// endsInSetting reports whether a text ends as "host=x" or "host = x" does.
func endsInSetting(text string) bool {
	last := text[strings.LastIndexAny(text, spaces)+1:]
	if quote := strings.LastIndexByte(strings.TrimSuffix(text, "'"), '\''); strings.HasSuffix(text, "'") && quote >= 0 {
		last = text[quote:]
	}
	return !strings.HasSuffix(last, ",") && last != "" &&
		(strings.Contains(strings.TrimRight(last, "="), "=") || strings.HasSuffix(strings.TrimRight(strings.TrimSuffix(text, last), spaces), "="))
}

// valueSize measures a value that ends at a space, as libpq's do. The first of a text may
// also be that of a list with semicolons.
func valueSize(rest string, first bool) int {
	if i := strings.IndexByte(rest, ';'); first && i >= 0 {
		key, _, found := strings.Cut(rest[i+1:], "=")
		if found && strings.TrimFunc(key, func(r rune) bool { return r == ' ' || unicode.IsLetter(r) }) == "" {
			return i
		}
	}
	for i := 0; i < len(rest); i++ {
		if rest[i] == '\\' {
			i++
		} else if strings.IndexByte(spaces, rest[i]) >= 0 {
			return i
		}
	}
	return len(rest)
}

// quoted reads a value in quotes, if one starts there.
func (s *search) quoted(at int) bool {
	rest := s.lower[at:]
	if s.isSQL && (strings.HasPrefix(rest, "n'") || strings.HasPrefix(rest, "e'")) {
		at, rest = at+1, rest[1:]
	}
	switch {
	case strings.HasPrefix(rest, `"`):
		return s.enclosed(at, `"`)
	case !strings.HasPrefix(rest, "'"):
		return false
	case strings.HasPrefix(rest, "'||") || strings.HasPrefix(rest, "' ||") || strings.HasPrefix(rest, "' + ") || strings.HasPrefix(rest, "', "):
		return true // a string of SQL ends here, and code follows
	case s.isSQL && len(rest) > 2 && rest[1] == '\'' && !strings.ContainsRune("',;)"+spaces, rune(rest[2])):
		return s.enclosed(at, "''") // a string within a string
	}
	return s.enclosed(at, "'")
}

// enclosed reads up to a closer that is neither doubled nor, unless it is the last, after a backslash.
func (s *search) enclosed(at int, closer string) bool {
	if closer == "}" && !strings.HasPrefix(s.lower[at:], "{") {
		return false
	}
	start, end := at+len(closer), len(s.lower)
	for i := start; i < len(s.lower); i++ {
		switch rest := s.lower[i:]; {
		case strings.HasPrefix(rest, closer+closer):
			i += 2*len(closer) - 1
		case strings.HasPrefix(rest, `\`+closer) && closer != "}":
			end, i = i+1, i+len(closer)
		case strings.HasPrefix(rest, `\\`):
			i++
		case strings.HasPrefix(rest, closer):
			s.add(start, i-start)
			return true
		}
	}
	s.add(start, end-start)
	return true
}
