package wizard

import (
	"strconv"
	"strings"

	"pkgflow/compiler/types"
)

// numerals is what a column's values are as numbers with one decimal mark.
type numerals struct {
	// broken is set once a value is no such number.
	broken            bool
	whole, scale      int
	grouped, exponent bool
	// code is a value whose spelling a number would lose, and marked one with a mark or a separator.
	code, marked string
}

func digits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func (n *numerals) add(text, mark, separator string) {
	if n.broken {
		return
	}
	unsigned := text
	if text[0] == '-' || text[0] == '+' {
		unsigned = text[1:]
	}
	// Without a mark or a sign, as in 12E45, it is as likely a code.
	if at := strings.IndexAny(unsigned, "eE"); at > 0 && strings.ContainsAny(unsigned, mark+"+-") {
		_, err := strconv.ParseFloat(strings.Replace(text, mark, ".", 1), 64)
		unsigned, n.exponent, n.broken = unsigned[:at], true, err != nil
	}
	whole, fraction, hasMark := strings.Cut(unsigned, mark)
	grouped := strings.Contains(whole, separator)
	if grouped {
		groups := strings.Split(whole, separator)
		for i, group := range groups {
			n.broken = n.broken || len(group) != 3 && (i > 0 || group == "" || len(group) > 3) || whole[0] == '0'
		}
		whole, n.grouped = strings.Join(groups, ""), true
	}
	n.broken = n.broken || hasMark && !digits(fraction) || !digits(whole) && (whole != "" || !hasMark) || n.exponent && n.grouped
	n.whole, n.scale = max(n.whole, len(whole)), max(n.scale, len(fraction))
	if n.code == "" && (len(whole) > 1 && whole[0] == '0' || text[0] == '+' && !hasMark) {
		n.code = strings.Clone(text)
	}
	if n.marked == "" && (hasMark || grouped) {
		n.marked = strings.Clone(text)
	}
}

// decimalMark is what a whole file says of its mark.
type decimalMark uint8

const (
	// doubtfulMark reads only what a point alone can mean.
	doubtfulMark decimalMark = iota
	// likelyPoint also reads 1.234 as a decimal, and pointMark 1,234 as a thousand too.
	likelyPoint
	pointMark
	commaMark
)

func (s *source) decimalMark(seen []evidence) decimalMark {
	var point, comma bool
	for _, e := range seen {
		point = point || !e.point.broken && e.comma.broken && e.point.code == ""
		comma = comma || !e.comma.broken && e.point.broken && e.comma.code == ""
	}
	switch {
	case s.kind != "csv":
		return likelyPoint
	case point && !comma:
		return pointMark
	case comma && !point:
		return commaMark
	case !comma && s.delimiter == ",":
		return likelyPoint
	}
	return doubtfulMark
}

func (e *evidence) number(mark decimalMark) verdict {
	n, other := e.point, e.comma
	if mark == commaMark {
		n, other = other, n
	}
	// usual is the precision of the widest decimal that is held in one word.
	const usual = 18
	if n.scale == 1 {
		n.scale = 2 // spreadsheets drop the zero of 12.50
	}
	v := verdict{columnType: types.DecimalOf(usual, n.scale)}
	switch {
	case n.broken:
		return asText("Numbers such as %q need another decimal_mark than the rest of the file.", other.marked)
	case n.code != "":
		return asText("Text, since a number would not keep the spelling of %q.", n.code)
	case n.marked != "" && !other.broken && (mark == doubtfulMark || mark == likelyPoint && n.grouped):
		return asText(`Decimals or thousands in %q? Make it a decimal, and set decimal_mark or { format = "N" }.`, n.marked)
	case n.exponent:
		v.columnType = types.Of(types.Float)
	case n.scale == 0 && n.whole <= usual:
		v.columnType = types.Of(types.Int)
	case n.scale == 0 || n.whole+n.scale > types.MaxDigits:
		return asText("Text, since it has up to %d digits.", n.whole+n.scale)
	case n.whole+n.scale > usual-2:
		v.columnType.Precision = types.MaxDigits
	}
	if n.grouped {
		v.format = "N"
	}
	return v
}
