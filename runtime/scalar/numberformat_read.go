package scalar

import (
	"strconv"
	"strings"
	"unsafe"

	"pkgflow/runtime/decimal"
)

// numeralBuffer holds a numeral once its separators are gone.
type numeralBuffer [64]byte

// ParseInt reads an integer. Like the two methods below, it takes from the
// format its symbols and whether thousands may be separated, but no count of digits.
func (f *NumberFormat) ParseInt(s string) (int64, error) {
	if f.hex() {
		v, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(s), "0x"), 16, 64)
		if err != nil {
			return 0, errMismatch
		}
		return int64(v), nil
	}
	var buf numeralBuffer
	n, err := f.scan(buf[:0], s)
	if err != nil {
		return 0, err
	}
	return n.int()
}

// ParseDecimal reads the unscaled value of a decimal(precision, scale).
func (f *NumberFormat) ParseDecimal(s string, precision, scale int) (decimal.Int128, error) {
	var buf numeralBuffer
	n, err := f.scan(buf[:0], s)
	if err != nil {
		return decimal.Int128{}, err
	}
	return n.decimal(precision, scale)
}

// ParseFloat reads a finite float.
func (f *NumberFormat) ParseFloat(s string) (float64, error) {
	var buf numeralBuffer
	n, err := f.scan(buf[:0], s)
	if err != nil {
		return 0, err
	}
	return n.float()
}

// scan finds the section that s follows. The result may point into buf.
func (f *NumberFormat) scan(buf []byte, s string) (number, error) {
	s = strings.TrimSpace(s)
	for i := range f.sections {
		section := &f.sections[i]
		if !section.hasDigits() {
			if i == 2 && s == strings.TrimSpace(section.suffix) {
				return number{whole: "0"}, nil
			}
		} else if n, ok := section.scan(buf, s, f.mark); ok && (i == 0 || !n.negative) {
			n.negative = n.negative || i == 1
			return n, nil
		}
	}
	if _, ok := splitNumber(s, f.mark); !ok {
		switch cause := diagnoseNumber(s, f.mark); cause {
		case errEmpty, errDecimalComma, errDecimalPoint, errOtherGroups:
			return number{}, cause
		}
	}
	return number{}, errMismatch
}

func (s *numberSection) scan(buf []byte, text string, mark byte) (n number, ok bool) {
	prefix, suffix := strings.TrimSpace(s.prefix), strings.TrimSpace(s.suffix)
	negative, signed := false, false
	if !strings.HasPrefix(text, prefix) { // a sign may stand before the prefix
		negative, text = cutSign(text)
		signed = true
	}
	text, hasPrefix := strings.CutPrefix(text, prefix)
	text, hasSuffix := strings.CutSuffix(text, suffix)
	if text = strings.TrimSpace(text); !signed {
		negative, text = cutSign(text)
	}
	if !hasPrefix || !hasSuffix || text == "" || text[0] == '-' || text[0] == '+' {
		return n, false
	}
	if s.inner != nil {
		buf = s.stripInner(buf, text)
		text = unsafe.String(unsafe.SliceData(buf), len(buf))
	} else if s.grouped {
		if buf, ok = splitGrouped(buf, text, mark); ok {
			text = unsafe.String(unsafe.SliceData(buf), len(buf))
		}
	}
	n, ok = splitNumber(text, mark)
	n.negative, n.exponent = negative, n.exponent-s.shift
	return n, ok && (!n.scientific || s.exponent != 0)
}

// stripInner appends text to buf without the section's inner literals.
func (s *numberSection) stripInner(buf []byte, text string) []byte {
	for _, inner := range s.inner {
		if before, after, found := strings.Cut(text, inner.text); found {
			buf, text = append(buf, before...), after
		}
	}
	return append(buf, text...)
}
