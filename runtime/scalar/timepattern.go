package scalar

import (
	"errors"
	"fmt"
	"strings"

	"pkgflow/runtime/calendar"
	"pkgflow/runtime/decimal"
)

// TimePattern is a compiled .NET date and time pattern, in the invariant
// culture. It is safe for concurrent use.
type TimePattern struct {
	parts []timePart
	utc   bool // the standard patterns u and r, which show a datetimeoffset in UTC
}

// timePart is a run of one specifier or, when letter is 0, literal text.
type timePart struct {
	letter byte
	width  int
	text   string // for F, the point that is left out with an empty fraction
	packed bool   // it touches another number, so it must be read at its full width
}

var standardTimePatterns = map[string]string{
	"d": "MM/dd/yyyy", "D": "dddd, dd MMMM yyyy",
	"f": "dddd, dd MMMM yyyy HH:mm", "F": "dddd, dd MMMM yyyy HH:mm:ss",
	"g": "MM/dd/yyyy HH:mm", "G": "MM/dd/yyyy HH:mm:ss",
	"m": "MMMM dd", "M": "MMMM dd", "y": "yyyy MMMM", "Y": "yyyy MMMM",
	"o": "yyyy-MM-ddTHH:mm:ss.fffffffK", "O": "yyyy-MM-ddTHH:mm:ss.fffffffK",
	"r": "ddd, dd MMM yyyy HH:mm:ss 'GMT'", "R": "ddd, dd MMM yyyy HH:mm:ss 'GMT'",
	"s": "yyyy-MM-ddTHH:mm:ss", "u": "yyyy-MM-dd HH:mm:ssZ",
	"t": "HH:mm", "T": "HH:mm:ss",
}

var (
	monthNames = [...]string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	dayNames  = [...]string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
	meridiems = [...]string{"AM", "PM"}
)

// CompileTimePattern compiles a custom pattern such as dd/MM/yyyy, or a standard one such as s.
func CompileTimePattern(pattern string) (*TimePattern, error) {
	p := &TimePattern{utc: pattern == "u" || pattern == "r" || pattern == "R"}
	rest, standard := standardTimePatterns[pattern]
	if !standard {
		rest = pattern
		if len(pattern) < 2 {
			return nil, fmt.Errorf("%q is not a standard date format; write a pattern such as \"dd/MM/yyyy\", or %% before a lone letter", pattern)
		}
	}
	for rest != "" {
		var err error
		if rest, err = p.compileNext(rest); err != nil {
			return nil, fmt.Errorf("the format %q %w", pattern, err)
		}
	}
	if !p.has("yMdHhmsfFtzK") {
		return nil, fmt.Errorf("the format %q has no part of a date or time; write a pattern such as \"dd/MM/yyyy\"", pattern)
	}
	for i := 1; i < len(p.parts); i++ {
		if before, after := &p.parts[i-1], &p.parts[i]; before.numeric() && after.numeric() {
			before.packed, after.packed = true, true
		}
	}
	return p, nil
}

func (p *TimePattern) compileNext(s string) (rest string, err error) {
	switch letter := s[0]; letter {
	case 'y', 'M', 'd', 'H', 'h', 'm', 's', 'f', 'F', 't', 'z', 'K':
		rest = strings.TrimLeft(s, s[:1])
		part := timePart{letter: letter, width: len(s) - len(rest)}
		if part.width > fractionDigits {
			return "", fmt.Errorf("repeats %c more than %d times", letter, fractionDigits)
		}
		if last := len(p.parts) - 1; letter == 'F' && last >= 0 && p.parts[last].letter == 0 {
			if text, ok := strings.CutSuffix(p.parts[last].text, "."); ok {
				p.parts[last].text, part.text = text, "."
			}
		}
		p.parts = append(p.parts, part)
		return rest, nil
	case 'Y', 'D':
		return "", errors.New("has Y or D; the year is yyyy and the day is dd, and other letters go in single quotes")
	case '%':
		if len(s) == 1 || s[1] == '%' {
			return "", errors.New(`has a stray %; write \% for the sign itself`)
		}
		if strings.IndexByte("YDSjbB", s[1]) >= 0 {
			return "", errors.New(`is in the style of strftime; write a .NET pattern such as "dd/MM/yyyy"`)
		}
		return s[1:], nil
	}
	text, rest, err := cutLiteral(s)
	if last := len(p.parts) - 1; last >= 0 && p.parts[last].letter == 0 {
		p.parts[last].text += text
	} else if text != "" {
		p.parts = append(p.parts, timePart{text: text})
	}
	return rest, err
}

// cutLiteral takes quoted text, an escaped byte or a plain byte from the start of a pattern.
func cutLiteral(s string) (text, rest string, err error) {
	switch s[0] {
	case '\\':
		if len(s) == 1 {
			return "", "", errors.New("ends in a backslash")
		}
		return s[1:2], s[2:], nil
	case '\'', '"':
		var quoted []byte
		for i := 1; i < len(s); i++ {
			if s[i] == s[0] {
				return string(quoted), s[i+1:], nil
			}
			if s[i] == '\\' && i+1 < len(s) {
				i++
			}
			quoted = append(quoted, s[i])
		}
		return "", "", errors.New("has a quote that is not closed")
	}
	return s[:1], s[1:], nil
}

func (part timePart) named() bool {
	return (part.letter == 'M' || part.letter == 'd') && part.width > 2
}

func (part timePart) numeric() bool {
	return strings.IndexByte("yMdHhmsfF", part.letter) >= 0 && !part.named() && part.text == ""
}

// has reports whether the pattern has any of the specifiers. A weekday does not count as a day.
func (p *TimePattern) has(letters string) bool {
	for _, part := range p.parts {
		weekday := part.letter == 'd' && part.named()
		if strings.IndexByte(letters, part.letter) >= 0 && (!weekday || len(letters) > 1) {
			return true
		}
	}
	return false
}

// HasDate reports whether the pattern shows any part of a date.
func (p *TimePattern) HasDate() bool { return p.has("yMd") }

// AppendDate appends a date, at midnight.
func (p *TimePattern) AppendDate(dst []byte, days int64) []byte {
	return p.append(dst, stamp{days: days})
}

// AppendTime appends a time. The pattern should have no date.
func (p *TimePattern) AppendTime(dst []byte, ticks int64) []byte {
	return p.append(dst, stamp{clock: ticks})
}

// AppendDateTime appends a datetime. For K it writes nothing, and z takes it as UTC.
func (p *TimePattern) AppendDateTime(dst []byte, ticks int64) []byte {
	days, clock := calendar.Split(ticks)
	return p.append(dst, stamp{days: days, clock: clock})
}

// AppendDateTimeOffset appends a datetimeoffset as its own clock shows it.
func (p *TimePattern) AppendDateTimeOffset(dst []byte, utc int64, offset int) []byte {
	if p.utc {
		offset = 0
	}
	days, clock := calendar.Split(calendar.Local(utc, offset))
	return p.append(dst, stamp{days, clock, offset, true})
}

func (p *TimePattern) append(dst []byte, t stamp) []byte {
	year, month, day := calendar.Civil(t.days)
	hour, minute, second, fraction := calendar.Clock(t.clock)
	for _, part := range p.parts {
		width := min(part.width, 2)
		switch part.letter {
		case 0:
			dst = append(dst, part.text...)
		case 'y':
			if part.width <= 2 {
				dst = appendPadded(dst, year%100, width)
			} else {
				dst = appendPadded(dst, year, part.width)
			}
		case 'M':
			dst = part.appendNumberOrName(dst, month, monthNames[month-1])
		case 'd':
			dst = part.appendNumberOrName(dst, day, dayNames[calendar.Weekday(t.days)])
		case 'H':
			dst = appendPadded(dst, hour, width)
		case 'h':
			dst = appendPadded(dst, (hour+11)%12+1, width)
		case 'm':
			dst = appendPadded(dst, minute, width)
		case 's':
			dst = appendPadded(dst, second, width)
		case 'f', 'F':
			shown := fraction / int(decimal.Pow10[fractionDigits-part.width])
			if part.letter == 'f' {
				dst = appendPadded(dst, shown, part.width)
			} else if shown != 0 {
				dst = appendTrimmed(append(dst, part.text...), shown, part.width)
			}
		case 't':
			dst = append(dst, meridiems[hour/12][:width]...)
		case 'z':
			dst = appendOffset(dst, t.offset, part.width)
		case 'K':
			if t.hasOffset {
				dst = appendOffset(dst, t.offset, 3)
			}
		}
	}
	return dst
}

func (part timePart) appendNumberOrName(dst []byte, number int, name string) []byte {
	switch part.width {
	case 1, 2:
		return appendPadded(dst, number, part.width)
	case 3:
		name = name[:3]
	}
	return append(dst, name...)
}
