package excel

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
)

// rowMark stands for the row's number, which is known only in the chunk's turn, and rowEnd
// follows each row. Neither can occur in XML.
const (
	rowMark = "\x00"
	rowEnd  = "\x01"
)

// encoder writes the cells of one column.
type encoder struct {
	types.Column
	formatter *convert.Formatter
	// opening is the cell up to its value.
	opening string
}

const (
	textOpening = ` t="inlineStr"><is><t xml:space="preserve">`
	textClosing = `</t></is></c>`
	asString    = "; write it as text, with string(…)"
)

func cellOpening(column, style int) string {
	return fmt.Sprintf(`<c r="%s%s" s="%d"`, columnName(column), rowMark, style)
}

func newEncoder(column types.Column, place int) (e encoder, err error) {
	style := styleOf(column.Type)
	e = encoder{Column: column, opening: cellOpening(place, style)}
	switch {
	case column.Type.Kind == types.Null:
		return e, nil
	case column.Type.Kind == types.Bool:
		e.opening += ` t="b"><v>`
	case style == styleText:
		e.opening += textOpening
	default:
		e.opening += `><v>`
	}
	e.formatter, err = convert.NewFormatter(column.Type, convert.Options{})
	return e, err
}

// append adds a cell that is not null, or returns why Excel cannot hold it.
func (e *encoder) append(dst []byte, v *vec.Vector, row int32) (_ []byte, code, message string) {
	dst = append(dst, e.opening...)
	start := len(dst)
	switch e.Type.Kind {
	case types.Bool:
		dst = strconv.AppendInt(dst, v.Ints[row], 10)
	case types.Int, types.Decimal:
		dst = e.formatter.Append(dst, v, row)
		digits := bytes.Trim(dst[start:], "-0.")
		if len(digits)-bytes.Count(digits, []byte(".")) > maxDigits {
			return dst, vec.CodeTruncation, fmt.Sprintf("%s has more than the %d digits that Excel keeps%s, or round it", dst[start:], maxDigits, asString)
		}
	case types.Float:
		const leastNormal = 0x1p-1022
		dst = strconv.AppendFloat(dst, v.Floats[row], 'G', -1, 64)
		if size := math.Abs(v.Floats[row]); size != 0 && size < leastNormal {
			return dst, vec.CodeTruncation, fmt.Sprintf("%s is nearer to zero than any number in Excel%s", dst[start:], asString)
		}
	case types.Date, types.Time, types.DateTime:
		serial, code, cause := serialOf(e.Type.Kind, v.Ints[row])
		if code != "" {
			return dst, code, convert.Format(v.Value(row), e.Type) + cause + asString
		}
		dst = strconv.AppendFloat(dst, serial, 'f', -1, 64)
	case types.String, types.Path:
		return closeText(appendText(dst, v.Strs[row]), v.Strs[row])
	default: // no other value's text needs an escape
		dst = e.formatter.Append(dst, v, row)
		return closeText(dst, vec.View(dst[start:]))
	}
	return append(dst, "</v></c>"...), "", ""
}

// closeText ends a cell that has been given a text, unless that is too long.
func closeText(dst []byte, s string) (_ []byte, code, message string) {
	if len(s) > maxText && textLength(s) > maxText {
		return dst, vec.CodeTruncation, fmt.Sprintf("the text has %d characters, and a cell holds %d; shorten it, or write another format", textLength(s), maxText)
	}
	return append(dst, textClosing...), "", ""
}

// serialOf gives a value's number in the 1900 system.
func serialOf(kind types.Kind, value int64) (_ float64, code, cause string) {
	days, clock := value, int64(0)
	if kind != types.Date {
		days, clock = calendar.Split(value)
	}
	if clock%ticksPerMilli != 0 {
		return 0, vec.CodeTruncation, " is finer than the millisecond that Excel keeps"
	}
	if kind != types.Time {
		if days -= epoch1900; days <= phantomDay {
			days--
		}
		if days < 1 {
			return 0, vec.CodeOverflow, " is before 1900, where Excel's dates begin"
		}
	}
	return float64(days) + float64(clock)/calendar.TicksPerDay, "", ""
}

// textLength counts as Excel does.
func textLength(s string) (units int) {
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

func appendText(dst []byte, s string) []byte {
	for i, r := range s {
		switch {
		case r == '<':
			dst = append(dst, "&lt;"...)
		case r == '>':
			dst = append(dst, "&gt;"...)
		case r == '&':
			dst = append(dst, "&amp;"...)
		case r == '"':
			dst = append(dst, "&quot;"...)
		case r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF, r == '_' && startsEscape(s[i:]):
			const hex = "0123456789ABCDEF"
			dst = append(dst, '_', 'x', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15], '_')
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// startsEscape does not ask for the closing underscore, which the next escape might supply.
func startsEscape(s string) bool {
	if len(s) < escapeLength || s[1] != 'x' {
		return false
	}
	_, ok := escapeAt(s[:escapeLength-1] + "_")
	return ok
}
