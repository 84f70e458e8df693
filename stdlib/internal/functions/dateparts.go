package functions

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
)

// datePart is a unit of the calendar or the clock. Its length is in months or in ticks.
type datePart struct {
	// names starts with the full one; the others are SSIS's abbreviations.
	names  []string
	months int64
	ticks  int64
	// lead is how long before 0001-01-01, a Monday, the first such unit began.
	lead int64
	of   func(clock int64) int64
}

const ticksPerWeek = 7 * calendar.TicksPerDay

var dateParts = []datePart{
	{names: []string{"year", "yy", "yyyy"}, months: 12, of: yearOf},
	{names: []string{"quarter", "qq", "q"}, months: 3, of: func(c int64) int64 { return (monthOf(c) + 2) / 3 }},
	{names: []string{"month", "mm", "m"}, months: 1, of: monthOf},
	{names: []string{"dayofyear", "dy", "y"}, ticks: calendar.TicksPerDay, of: dayOfYear},
	{names: []string{"day", "dd", "d"}, ticks: calendar.TicksPerDay, of: dayOf},
	{names: []string{"week", "wk", "ww"}, ticks: ticksPerWeek, lead: calendar.TicksPerDay, of: weekOf},
	{names: []string{"isoweek"}, ticks: ticksPerWeek, of: isoWeekOf},
	{names: []string{"weekday", "dw", "w"}, ticks: calendar.TicksPerDay, of: weekdayOf},
	clockPart(calendar.TicksPerHour, 24, "hour", "hh"),
	clockPart(calendar.TicksPerMinute, 60, "minute", "mi", "n"),
	clockPart(calendar.TicksPerSecond, 60, "second", "ss", "s"),
	clockPart(calendar.TicksPerMillisecond, 1000, "millisecond", "ms"),
	clockPart(calendar.TicksPerMicrosecond, 1_000_000, "microsecond", "mcs"),
}

func clockPart(ticks, cycle int64, names ...string) datePart {
	return datePart{names: names, ticks: ticks, of: func(clock int64) int64 { return (clock - calendar.MinTicks) / ticks % cycle }}
}

func findPart(name string) (*datePart, error) {
	for k := range dateParts {
		if slices.Contains(dateParts[k].names, strings.ToLower(name)) {
			return &dateParts[k], nil
		}
	}
	names := make([]string, len(dateParts))
	for k, part := range dateParts {
		names[k] = part.names[0]
	}
	return nil, fmt.Errorf("there is no date part %s; use one of %s", quote(name), strings.Join(names, ", "))
}

// partFinder finds the parts that values of a kind can be measured in.
func partFinder(kind types.Kind) func(string) (*datePart, error) {
	return func(name string) (*datePart, error) {
		part, err := findPart(name)
		if err == nil && kind == types.Time && !part.withinDay() {
			return nil, fmt.Errorf("a time has no %s; use hour or a smaller part, or give it a date with atTime", part.names[0])
		}
		return part, err
	}
}

func (p *datePart) withinDay() bool { return p.months == 0 && p.ticks < calendar.TicksPerDay }

// index numbers the unit that a moment lies in.
func (p *datePart) index(clock int64) int64 {
	if p.months == 0 {
		return (clock - calendar.MinTicks + p.lead) / p.ticks
	}
	year, month, _ := civilOf(clock)
	return int64(year*12+month-1) / p.months
}

// start is the first moment of the unit that a moment lies in.
func (p *datePart) start(clock int64) int64 {
	if p.months == 0 {
		return p.index(clock)*p.ticks - p.lead + calendar.MinTicks
	}
	months := int(p.index(clock) * p.months)
	return calendar.Join(calendar.Days(months/12, months%12+1, 1), 0)
}

// add moves a moment by n units, and reports whether it stays within the calendar.
func (p *datePart) add(clock, n int64) (int64, bool) {
	const span = calendar.MaxTicks - calendar.MinTicks
	if limit := span / max(p.ticks, p.months); n > limit || n < -limit {
		return 0, false
	}
	if p.months == 0 {
		return clock + n*p.ticks, calendar.ValidTicks(clock + n*p.ticks)
	}
	days, timeOfDay := calendar.Split(clock)
	days, ok := calendar.AddMonths(days, n*p.months)
	return calendar.Join(days, timeOfDay), ok
}

func daysOf(clock int64) int64 {
	days, _ := calendar.Split(clock)
	return days
}

func civilOf(clock int64) (year, month, day int) { return calendar.Civil(daysOf(clock)) }

func yearOf(clock int64) int64 {
	year, _, _ := civilOf(clock)
	return int64(year)
}

func monthOf(clock int64) int64 {
	_, month, _ := civilOf(clock)
	return int64(month)
}

func dayOf(clock int64) int64 {
	_, _, day := civilOf(clock)
	return int64(day)
}

func dayOfYear(clock int64) int64 { return daysOf(clock) - calendar.Days(int(yearOf(clock)), 1, 1) + 1 }

// weekdayOf counts from Sunday as 1.
func weekdayOf(clock int64) int64 { return int64(calendar.Weekday(daysOf(clock))) + 1 }

// weekOf counts weeks that start on Sunday; the first holds the 1st of January.
func weekOf(clock int64) int64 { return (dayOfYear(clock) - weekdayOf(clock) + 13) / 7 }

func isoWeekOf(clock int64) int64 {
	_, week := calendar.Time(clock).ISOWeek()
	return int64(week)
}
