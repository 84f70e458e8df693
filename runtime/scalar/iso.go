package scalar

import (
	"encoding/binary"
	"strings"

	"pkgflow/runtime/calendar"
	"pkgflow/runtime/decimal"
)

const (
	dateLen        = len("2006-01-02")
	clockLen       = len("15:04:05")
	fractionDigits = 7
)

// ParseDate reads a date that has its year first. A time may follow if it is midnight.
func ParseDate(s string) (days int64, err error) {
	if len(s) == dateLen {
		if days, ok := quickDate(s); ok {
			return days, nil
		}
	}
	return asDate(scanStamp(s))
}

// ParseTime reads a time of day, whose seconds are optional.
func ParseTime(s string) (ticks int64, err error) {
	if len(s) == clockLen {
		if ticks, ok := quickClock(s); ok {
			return ticks, nil
		}
	}
	return asTime(scanClock(strings.TrimSpace(s)))
}

// ParseDateTime reads a date and, after a space or a T, an optional time.
func ParseDateTime(s string) (ticks int64, err error) {
	if len(s) == dateLen+1+clockLen && (s[dateLen] == ' ' || s[dateLen] == 'T') {
		days, dateOK := quickDate(s)
		clock, clockOK := quickClock(s[dateLen+1:])
		if dateOK && clockOK {
			return calendar.Join(days, clock), nil
		}
	}
	return asDateTime(scanStamp(s))
}

// ParseDateTimeOffset reads a date, a time and then Z, UTC, +02, +0200 or +02:00.
func ParseDateTimeOffset(s string) (utc int64, offset int, err error) {
	return asDateTimeOffset(scanStamp(s))
}

// stamp is all that a text said of a moment, before its type is considered.
type stamp struct {
	days, clock int64
	offset      int
	hasOffset   bool
}

func asDate(t stamp, err error) (int64, error) {
	switch {
	case err != nil:
		return 0, err
	case t.clock != 0:
		return 0, ErrTimeOfDay
	case t.hasOffset:
		return 0, errHasOffset
	}
	return t.days, nil
}

func asTime(t stamp, err error) (int64, error) {
	t.days = 0
	return asDateTime(t, err)
}

func asDateTime(t stamp, err error) (int64, error) {
	switch {
	case err != nil:
		return 0, err
	case t.hasOffset:
		return 0, errHasOffset
	}
	return calendar.Join(t.days, t.clock), nil
}

func asDateTimeOffset(t stamp, err error) (int64, int, error) {
	utc := calendar.UTC(calendar.Join(t.days, t.clock), t.offset)
	switch {
	case err != nil:
		return 0, 0, err
	case !t.hasOffset:
		return 0, 0, errNoOffset
	case !calendar.ValidOffset(t.offset):
		return 0, 0, errOffsetRange
	case !calendar.ValidTicks(utc):
		return 0, 0, errYearRange
	}
	return utc, t.offset, nil
}

// quickDate reads yyyy-MM-dd from the start of s, which is at least that long.
func quickDate(s string) (int64, bool) {
	const separators = 0xff0000ff00000000
	word, dayTens, dayOnes := load8(s)^dateLayout, s[8]-'0', s[9]-'0'
	pairs := digitPairs(word)
	year, month, day := int(byte(pairs))*100+int(byte(pairs>>16)), int(byte(pairs>>40)), int(dayTens*10+dayOnes)
	if !allDigits(word) || word&separators != 0 || dayTens > 9 || dayOnes > 9 || !calendar.ValidCivil(year, month, day) {
		return 0, false
	}
	return calendar.Days(year, month, day), true
}

// quickClock reads HH:mm:ss from the start of s, which is at least that long.
func quickClock(s string) (int64, bool) {
	const separators = 0x0000ff0000ff0000
	word := load8(s) ^ clockLayout
	pairs := digitPairs(word)
	hour, minute, second := int(byte(pairs)), int(byte(pairs>>24)), int(byte(pairs>>48))
	return calendar.TimeOfDay(hour, minute, second, 0),
		allDigits(word) && word&separators == 0 && hour < 24 && minute < 60 && second < 60
}

func scanStamp(s string) (stamp, error) {
	days, rest, err := cutDate(strings.TrimSpace(s))
	if err != nil || rest == "" {
		return stamp{days: days}, err
	}
	if rest[0] != ' ' && rest[0]|0x20 != 't' {
		return stamp{}, errDate
	}
	t, err := scanClock(strings.TrimLeft(rest[1:], " "))
	t.days = days
	return t, err
}

func cutDate(s string) (days int64, rest string, err error) {
	lead, rest := cutDigits(s)
	var year, month, day int
	switch separated := rest != "" && (rest[0] == '-' || rest[0] == '/' || rest[0] == '.'); {
	case s == "":
		return 0, "", errEmpty
	case len(lead) == 4 && separated:
		var ok bool
		separator := rest[0]
		year, _, _ = cutNumber(lead, 4, 4)
		if month, rest, ok = cutNumber(rest[1:], 1, 2); !ok || rest == "" || rest[0] != separator {
			return 0, "", errDate
		}
		if day, rest, ok = cutNumber(rest[1:], 1, 2); !ok {
			return 0, "", errDate
		}
	case len(lead) == 8:
		// Digits that end in a year of our times give month 19 or 20, so yyyyMMdd is no guess.
		v, _, _ := cutNumber(lead, 8, 8)
		if year, month, day = v/10000, v/100%100, v%100; month > 12 {
			return 0, "", errDateOrder
		}
	case (len(lead) == 1 || len(lead) == 2) && separated:
		return 0, "", errDateOrder
	default:
		return 0, "", errDate
	}
	days, err = civilDays(year, month, day)
	return days, rest, err
}

func civilDays(year, month, day int) (int64, error) {
	if !calendar.ValidCivil(year, month, day) {
		return 0, errNoSuchDay
	}
	return calendar.Days(year, month, day), nil
}

// scanClock reads a time, an optional AM or PM, and an optional offset.
func scanClock(s string) (t stamp, err error) {
	var minute, second, fraction int
	hour, s, ok := cutNumber(s, 1, 2)
	if !ok || !strings.HasPrefix(s, ":") {
		return t, errTime
	}
	if minute, s, ok = cutNumber(s[1:], 2, 2); ok && strings.HasPrefix(s, ":") {
		second, s, ok = cutNumber(s[1:], 2, 2)
		if ok && len(s) > 1 && (s[0] == '.' || s[0] == ',') && isDigit(s[1]) {
			var digits string
			digits, s = cutDigits(s[1:])
			if fraction, err = fractionTicks(digits); err != nil {
				return t, err
			}
		}
	}
	s = strings.TrimLeft(s, " ")
	if half, rest, found := cutName(s, meridiems[:], 2); found {
		hour, s = onClockOf24(hour, half), strings.TrimLeft(rest, " ")
	}
	if ok && s != "" {
		t.offset, s, ok = cutOffset(s, 2)
		t.hasOffset = true
	}
	if !ok || s != "" {
		return t, errTime
	}
	t.clock, err = clockTicks(hour, minute, second, fraction)
	return t, err
}

// onClockOf24 applies AM (0) or PM (1). A contradiction, such as 13 AM, gives an hour that does not exist.
func onClockOf24(hour, half int) int {
	switch {
	case hour <= 12 && (hour > 0 || half == 0):
		return hour%12 + 12*half
	case hour > 12 && half == 1:
		return hour
	}
	return 24
}

func clockTicks(hour, minute, second, fraction int) (int64, error) {
	if hour > 23 || minute > 59 || second > 59 {
		return 0, errNoSuchTime
	}
	return calendar.TimeOfDay(hour, minute, second, fraction), nil
}

func fractionTicks(digits string) (int, error) {
	v, rest, _ := cutNumber(digits, 0, fractionDigits)
	if strings.TrimLeft(rest, "0") != "" {
		return 0, errTooFine
	}
	return v * int(decimal.Pow10[fractionDigits-len(digits)+len(rest)]), nil
}

// cutOffset reads an offset whose hours have at least hourDigits digits.
func cutOffset(s string, hourDigits int) (offset int, rest string, ok bool) {
	if s != "" && s[0]|0x20 == 'z' {
		return 0, s[1:], true
	}
	if rest, ok := strings.CutPrefix(s, "UTC"); ok {
		return 0, rest, true
	}
	negative, unsigned := cutSign(s)
	hours, rest, ok := cutNumber(unsigned, hourDigits, 2)
	minutes, after, found := cutNumber(strings.TrimPrefix(rest, ":"), 2, 2)
	if offset = hours * 60; found {
		offset, rest = offset+minutes, after
	}
	if negative {
		offset = -offset
	}
	return offset, rest, ok && len(unsigned) < len(s) && minutes < 60
}

// AppendDate appends yyyy-MM-dd.
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := calendar.Civil(days)
	y := uint64(year)
	digits := twoDigits(y/100|y%100<<16|uint64(month)<<40, 0xff0000ff00ff)
	return appendTwo(binary.LittleEndian.AppendUint64(dst, digits|dateLayout), day)
}

// AppendTime appends HH:mm:ss, and any fraction without its trailing zeros.
func AppendTime(dst []byte, ticks int64) []byte {
	hour, minute, second, fraction := calendar.Clock(ticks)
	digits := twoDigits(uint64(hour)|uint64(minute)<<24|uint64(second)<<48, 0xff0000ff0000ff)
	dst = binary.LittleEndian.AppendUint64(dst, digits|clockLayout)
	if fraction == 0 {
		return dst
	}
	return appendTrimmed(append(dst, '.'), fraction, fractionDigits)
}

// appendTrimmed appends a fraction that is not zero, without its trailing zeros.
func appendTrimmed(dst []byte, fraction, width int) []byte {
	for fraction%10 == 0 {
		fraction, width = fraction/10, width-1
	}
	return appendPadded(dst, fraction, width)
}

// AppendDateTime appends a date, a space and a time.
func AppendDateTime(dst []byte, ticks int64) []byte {
	days, clock := calendar.Split(ticks)
	return AppendTime(append(AppendDate(dst, days), ' '), clock)
}

// AppendDateTimeOffset appends the local datetime and its offset, as +02:00.
func AppendDateTimeOffset(dst []byte, utc int64, offset int) []byte {
	return appendOffset(AppendDateTime(dst, calendar.Local(utc, offset)), offset, 3)
}

// appendOffset writes as the specifiers z, zz and zzz do.
func appendOffset(dst []byte, offset, width int) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendPadded(append(dst, sign), offset/60, min(width, 2))
	if width < 3 {
		return dst
	}
	return appendPadded(append(dst, ':'), offset%60, 2)
}
