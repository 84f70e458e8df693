package scalar

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// NumberFormat is a compiled .NET numeric format, in the invariant culture but
// for its decimal mark. With a decimal comma, the thousands separator is a point.
// It is safe for concurrent use.
type NumberFormat struct {
	sections []numberSection // for positive, negative and zero values, as far as given
	mark     byte
	standard byte // 'D', 'X' or 'x' for the formats that take only integers
}

type numberSection struct {
	prefix, suffix           string
	inner                    []innerText
	places                   int // whole-number placeholders
	minWhole                 int
	minFraction, maxFraction int
	grouped                  bool
	shift                    int // the power of ten that % and trailing commas multiply by
	exponent                 byte
	exponentDigits           int
	exponentPlus             bool
}

// innerText is literal text among the whole digits, as in 000-00.
type innerText struct {
	placesBefore int
	text         string
}

const maxFormatDigits = 99

// CompileNumberFormat compiles a standard format (N2, F2, D6, X, E3, P1) or a
// custom one (#,##0.00). The format itself always has '.' for the mark.
func CompileNumberFormat(pattern string, mark byte) (*NumberFormat, error) {
	f := &NumberFormat{mark: mark}
	rest, err := f.expandStandard(pattern)
	for more := true; more && err == nil; {
		var section numberSection
		before := rest
		rest, more, err = section.compile(rest)
		if len(f.sections) > 0 && (before == "" || before[0] == ';') { // an empty section repeats the first
			if section = f.sections[0]; len(f.sections) == 1 {
				section.prefix = "-" + section.prefix
			}
		}
		f.sections = append(f.sections, section)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the format %q %w", pattern, err)
	case len(f.sections) > 3:
		return nil, fmt.Errorf("the format %q has more than three sections", pattern)
	case !f.sections[0].hasDigits():
		return nil, fmt.Errorf("the format %q has no digits; write one such as \"N2\" or \"#,##0.00\"", pattern)
	}
	return f, nil
}

// IntegerOnly reports whether the format is D or X, which show no decimals.
func (f *NumberFormat) IntegerOnly() bool { return f.standard != 0 }

func (f *NumberFormat) hex() bool { return f.standard|0x20 == 'x' }

// expandStandard rewrites a standard format as a custom one.
func (f *NumberFormat) expandStandard(pattern string) (string, error) {
	if pattern == "" || pattern[0]|0x20 < 'a' || pattern[0]|0x20 > 'z' {
		return pattern, nil
	}
	digits, rest := cutDigits(pattern[1:])
	if rest != "" {
		return pattern, nil
	}
	count, err := strconv.Atoi(digits)
	if digits != "" && (err != nil || count > maxFormatDigits) {
		return "", fmt.Errorf("asks for more than %d digits", maxFormatDigits)
	}
	fraction := func(standard int) string {
		if digits == "" {
			count = standard
		}
		return "." + strings.Repeat("0", count)
	}
	switch pattern[0] {
	case 'N', 'n':
		return "#,##0" + fraction(2), nil
	case 'F', 'f':
		return "0" + fraction(2), nil
	case 'P', 'p':
		return "#,##0" + fraction(2) + " %", nil
	case 'E', 'e':
		return "0" + fraction(6) + pattern[:1] + "+000", nil
	case 'D', 'd', 'X', 'x':
		f.standard = pattern[0]
		return strings.Repeat("0", max(count, 1)), nil
	}
	return "", errors.New(`is not one of N, F, D, X, E and P; write one of those, or a pattern such as "$#,##0.00"`)
}

func (s *numberSection) hasDigits() bool { return s.places+s.maxFraction > 0 }

// compile reads up to a semicolon, and reports whether there was one.
func (s *numberSection) compile(pattern string) (rest string, more bool, err error) {
	inFraction, commas := false, 0
	literal := "" // text since the last placeholder
	for pattern != "" && pattern[0] != ';' {
		c, next := pattern[0], pattern[1:]
		switch {
		case c == '0' || c == '#':
			if err := s.addPlace(c, literal, inFraction); err != nil {
				return "", false, err
			}
			if !inFraction && commas > 0 {
				s.grouped, commas = true, 0
			}
			literal = ""
		case c == '.' && !inFraction && (strings.HasPrefix(next, "0") || strings.HasPrefix(next, "#") || s.hasDigits() && literal == ""):
			inFraction = true
		case c == ',' && inFraction && (strings.HasPrefix(next, "0") || strings.HasPrefix(next, "#")):
			return "", false, errors.New(`has a comma among its decimals; write it with a point, as "#,##0.00", whatever the decimal mark`)
		case c == ',' && s.hasDigits():
			commas++
		case c|0x20 == 'e' && s.hasDigits() && s.exponent == 0 && literal == "" && strings.HasPrefix(strings.TrimLeft(next, "+-"), "0"):
			_, digits := cutSign(next)
			s.exponent, s.exponentPlus = c, next[0] == '+'
			next = strings.TrimLeft(digits, "0")
			s.exponentDigits = len(digits) - len(next)
		case strings.HasPrefix(pattern, "‰"):
			s.shift, literal, next = s.shift+3, literal+"‰", pattern[len("‰"):]
		default:
			if c == '%' {
				s.shift += 2
			}
			var text string
			if text, next, err = cutLiteral(pattern); err != nil {
				return "", false, err
			}
			literal += text
		}
		pattern = next
	}
	s.suffix, s.shift = literal, s.shift-3*commas
	rest, more = strings.CutPrefix(pattern, ";")
	return rest, more, nil
}

func (s *numberSection) addPlace(c byte, literal string, inFraction bool) error {
	switch {
	case s.exponent != 0:
		return errors.New("has digits after its exponent")
	case !s.hasDigits():
		s.prefix = literal
	case literal != "" && inFraction:
		return errors.New("has text among its decimals")
	case literal != "":
		s.inner = append(s.inner, innerText{s.places, literal})
	}
	if inFraction {
		if s.maxFraction++; c == '0' {
			s.minFraction = s.maxFraction
		}
		return nil
	}
	if s.places++; c == '0' || s.minWhole > 0 {
		s.minWhole++
	}
	return nil
}
