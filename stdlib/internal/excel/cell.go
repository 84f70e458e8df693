package excel

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
)

type cellKind uint8

const (
	blank cellKind = iota
	text
	number
	serial // a number that is shown as a date or a time
	isoDate
	boolean
	failure    // such as #N/A
	uncomputed // a formula that was saved without its result
)

// cell is a value as the sheet stores it.
type cell struct {
	kind   cellKind
	column int
	text   string
}

// Serial numbers count days. In the 1900 system, number 60 is a 29 February that never was.
const (
	epoch1900     = -25569 // 1899-12-30, from which the numbers above phantomDay count
	epoch1904     = -24107
	phantomDay    = 60
	ticksPerMilli = 1000 * calendar.TicksPerMicrosecond
	millisPerDay  = calendar.TicksPerDay / ticksPerMilli
)

// label spells a cell of a header.
func (c cell) label(from1904 bool) string {
	if spelled, err := c.spell(types.String, from1904); err == nil {
		return spelled
	}
	return c.text
}

// spell writes a cell as the plain text from which a column of a kind is parsed.
func (c cell) spell(kind types.Kind, from1904 bool) (string, error) {
	switch c.kind {
	case failure:
		return "", fmt.Errorf("the cell holds the error %.20s; correct the sheet, or read it as null with null_values = [%.20[1]q]", c.text)
	case uncomputed:
		return "", errors.New("the formula was saved without its result; open the workbook in Excel and save it")
	case isoDate:
		if day, clock, _ := strings.Cut(c.text, "T"); kind == types.Date && strings.Trim(clock, "0:.Z") == "" {
			return day, nil
		}
	case number, serial:
		f, err := strconv.ParseFloat(c.text, 64)
		switch {
		case err != nil || math.IsNaN(f) || math.IsInf(f, 0):
			return "", fmt.Errorf("the cell's number is stored as %.40q; enter it again", c.text)
		case c.kind == serial:
			return spellSerial(f, kind, from1904)
		case temporal(kind):
			return "", fmt.Errorf("the number %s is not formatted as a date or a time; format the cell as one, or give the column a format such as \"yyyyMMdd\"", c.text)
		case kind != types.Float && strings.Trim(c.text, "-0123456789") != "":
			return spellNumber(f), nil
		}
	}
	return c.text, nil
}

func temporal(kind types.Kind) bool {
	return kind == types.Date || kind == types.Time || kind == types.DateTime || kind == types.DateTimeOffset
}

// spellNumber gives the shortest digits of a number, without the binary noise that arithmetic
// leaves past Excel's fifteenth digit, as in 0.30000000000000004. It is noise only if at least
// three zeros come before it.
func spellNumber(f float64) string {
	shown, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'e', maxDigits-1, 64), 64)
	short, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'e', maxDigits-4, 64), 64)
	if shown == short && math.Abs(f) < 1e11 {
		f = shown
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func spellSerial(f float64, kind types.Kind, from1904 bool) (string, error) {
	const pastAnyDate = 3e6
	if f < 0 || f > pastAnyDate {
		return "", fmt.Errorf("the cell is formatted as a date, but %v is none; correct the value or its format", f)
	}
	whole, fraction := math.Modf(f)
	millis := int64(whole)*millisPerDay + int64(math.Round(fraction*millisPerDay))
	days, clock := millis/millisPerDay, millis%millisPerDay*ticksPerMilli
	switch {
	case kind.Numeric():
		return "", fmt.Errorf("the cell is a date or a time, stored as %v; format it as a number, or change the column's type", f)
	case days == 0 && (kind == types.Time || !temporal(kind)):
		return convert.Format(types.Value{Int: clock}, types.Of(types.Time)), nil
	case kind == types.Time:
		return "", errors.New("the cell holds a date, or 24 hours or more; declare the column as datetime, or format the cell as a number")
	case from1904:
		days += epoch1904
	case days == 0:
		return "", errors.New("the cell holds a time without a date; declare the column as time")
	case days == phantomDay:
		return "", errors.New("the cell holds 1900-02-29, a day that only Excel has; correct it")
	case days < phantomDay:
		days += epoch1900 + 1
	default:
		days += epoch1900
	}
	switch {
	case !calendar.ValidDays(days):
		return "", fmt.Errorf("the cell is formatted as a date, but %v is past the year 9999; correct the value or its format", f)
	case clock == 0 && kind != types.DateTime:
		return convert.Format(types.Value{Int: days}, types.Of(types.Date)), nil
	}
	return convert.Format(types.Value{Int: calendar.Join(days, clock)}, types.Of(types.DateTime)), nil
}
