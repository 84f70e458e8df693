package scalar

import (
	"errors"
	"strings"

	"pkgflow/runtime/calendar"
)

// lastTwoDigitYear is .NET's: 49 is 2049, and 50 is 1950.
const lastTwoDigitYear = 2049

// CheckReadsDate says why the pattern cannot read a date, datetime or
// datetimeoffset without a guess, if it cannot. A missing day is the first.
func (p *TimePattern) CheckReadsDate() error {
	switch {
	case !p.has("y"):
		return errors.New("it has no year; add yyyy")
	case !p.has("M") && (p.has("d") || p.has("m")):
		return errors.New("it has no month; MM is the month and mm the minute")
	}
	return p.checkReadsClock()
}

// CheckReadsTime says why the pattern cannot read a time, if it cannot.
func (p *TimePattern) CheckReadsTime() error {
	if p.HasDate() {
		return errors.New("it has part of a date, which a time does not keep; mm is the minute and MM the month")
	}
	return p.checkReadsClock()
}

func (p *TimePattern) checkReadsClock() error {
	if p.has("h") && !p.has("t") {
		return errors.New("hh is the 12-hour clock; add tt for AM and PM, or write HH")
	}
	return nil
}

// ParseDate reads a date. Any time in it must be midnight.
func (p *TimePattern) ParseDate(s string) (days int64, err error) { return asDate(p.scan(s)) }

// ParseTime reads a time.
func (p *TimePattern) ParseTime(s string) (ticks int64, err error) { return asTime(p.scan(s)) }

// ParseDateTime reads a datetime.
func (p *TimePattern) ParseDateTime(s string) (ticks int64, err error) { return asDateTime(p.scan(s)) }

// ParseDateTimeOffset reads a datetimeoffset.
func (p *TimePattern) ParseDateTimeOffset(s string) (utc int64, offset int, err error) {
	t, err := p.scan(s)
	t.hasOffset = t.hasOffset || p.utc
	return asDateTimeOffset(t, err)
}

type timeField uint8

const (
	yearField timeField = iota
	monthField
	dayField
	weekdayField
	hourField
	minuteField
	secondField
	fractionField
	halfField
	offsetField
	noField
)

// timeFields collects what the parts of a pattern read.
type timeFields struct {
	values [noField + 1]int
	seen   uint16
}

func (f *timeFields) has(field timeField) bool { return f.seen&(1<<field) != 0 }

func (p *TimePattern) scan(s string) (stamp, error) {
	f := timeFields{values: [noField + 1]int{yearField: 1970, monthField: 1, dayField: 1}}
	s = strings.TrimSpace(s)
	for i := range p.parts {
		part := &p.parts[i]
		field, v, rest, ok := part.cut(s)
		if !ok && part.letter == 0 && (i == 0 || i == len(p.parts)-1) {
			rest, ok = strings.CutPrefix(s, strings.TrimSpace(part.text))
		}
		if !ok || field != noField && f.has(field) && f.values[field] != v {
			return stamp{}, errMismatch
		}
		f.values[field], f.seen, s = v, f.seen|1<<field, rest
	}
	if s != "" && (f.has(hourField) || !isMidnight(s)) {
		return stamp{}, errMismatch
	}
	return f.stamp()
}

// isMidnight reports whether what follows a date is a time that adds nothing to it.
func isMidnight(s string) bool {
	t, err := scanClock(strings.TrimLeft(s[1:], " "))
	return (s[0] == ' ' || s[0] == 'T') && err == nil && t == stamp{}
}

func (f *timeFields) stamp() (t stamp, err error) {
	v := &f.values
	if t.days, err = civilDays(v[yearField], v[monthField], v[dayField]); err != nil {
		if v[monthField] > 12 {
			err = errMismatch // most likely the day and month are swapped
		}
		return t, err
	}
	if f.has(weekdayField) && f.has(dayField) && int(calendar.Weekday(t.days)) != v[weekdayField] {
		return t, errWeekday
	}
	if f.has(halfField) {
		v[hourField] = onClockOf24(v[hourField], v[halfField])
	}
	t.offset, t.hasOffset = v[offsetField], f.has(offsetField)
	t.clock, err = clockTicks(v[hourField], v[minuteField], v[secondField], v[fractionField])
	return t, err
}

// cut reads the part from the start of s.
func (part *timePart) cut(s string) (field timeField, v int, rest string, ok bool) {
	// A spreadsheet drops the leading zero of 03/04/2025, which a separator makes harmless.
	least := 1
	if part.packed {
		least = min(part.width, 2)
	}
	switch part.letter {
	case 0:
		rest, ok = strings.CutPrefix(s, part.text)
		return noField, 0, rest, ok
	case 'y':
		if part.width > 2 {
			v, rest, ok = cutNumber(s, part.width, max(part.width, 4))
			return yearField, v, rest, ok
		}
		v, rest, ok = cutNumber(s, part.width, 2)
		return yearField, lastTwoDigitYear - (lastTwoDigitYear-v)%100, rest, ok
	case 'M':
		if field = monthField; part.named() {
			v, rest, ok = cutName(s, monthNames[:], part.nameLen())
			return field, v + 1, rest, ok
		}
	case 'd':
		if field = dayField; part.named() {
			v, rest, ok = cutName(s, dayNames[:], part.nameLen())
			return weekdayField, v, rest, ok
		}
	case 'H', 'h':
		field = hourField
	case 'm':
		field, least = minuteField, min(part.width, 2)
	case 's':
		field, least = secondField, min(part.width, 2)
	case 'f', 'F':
		return part.cutFraction(s)
	case 't':
		v, rest, ok = cutName(s, meridiems[:], part.width)
		return halfField, v, rest, ok
	default:
		if v, rest, ok = cutOffset(s, 1); !ok && part.letter == 'K' {
			return noField, 0, s, true
		}
		return offsetField, v, rest, ok
	}
	v, rest, ok = cutNumber(s, least, 2)
	return field, v, rest, ok
}

func (part *timePart) cutFraction(s string) (field timeField, v int, rest string, ok bool) {
	if s, ok = strings.CutPrefix(s, part.text); !ok {
		return noField, 0, s, true
	}
	_, rest, full := cutNumber(s, part.width, part.width)
	v, _ = fractionTicks(s[:len(s)-len(rest)]) // no part is wider than a tick allows
	return fractionField, v, rest, full || part.letter == 'F'
}

func (part *timePart) nameLen() int {
	if part.width == 3 {
		return 3
	}
	return len("September")
}

// cutName finds the name whose first letters, at most size of them, start s in any case.
func cutName(s string, names []string, size int) (index int, rest string, ok bool) {
	for i, name := range names {
		if n := min(len(name), size); len(s) >= n && strings.EqualFold(s[:n], name[:n]) {
			return i, s[n:], true
		}
	}
	return 0, s, false
}
