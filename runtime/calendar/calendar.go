// Package calendar is arithmetic on dates and times held as integers, in the
// proleptic Gregorian calendar of the years 1 to 9999.
//
//   - A date is days since 1970-01-01.
//   - A time is ticks of 100 ns since midnight.
//   - A datetime is ticks since 1970-01-01 00:00.
//   - A datetimeoffset is a datetime in UTC and an offset in minutes east of it.
package calendar

import "time"

// Lengths in ticks.
const (
	TicksPerMicrosecond = 10
	TicksPerMillisecond = 1000 * TicksPerMicrosecond
	TicksPerSecond      = 1000 * TicksPerMillisecond
	TicksPerMinute      = 60 * TicksPerSecond
	TicksPerHour        = 60 * TicksPerMinute
	TicksPerDay         = 24 * TicksPerHour

	nanosecondsPerTick = 100
)

// The limits of the representations, all inclusive.
const (
	minYear   = 1
	maxYear   = 9999
	MinDays   = -719162 // 0001-01-01
	MaxDays   = 2932896 // 9999-12-31
	MinTicks  = MinDays * TicksPerDay
	MaxTicks  = (MaxDays+1)*TicksPerDay - 1
	MaxOffset = 14 * 60
)

// Counting years from the 1st of March puts the leap day last.
const (
	daysFromMarchOfYearZero = 719468
	daysPer400Years         = 146097
	daysPer4Years           = 1461
)

// ValidDays reports whether a date is within the years 1 to 9999.
func ValidDays(days int64) bool { return days >= MinDays && days <= MaxDays }

// ValidTicks reports whether a datetime is within the years 1 to 9999.
func ValidTicks(ticks int64) bool { return ticks >= MinTicks && ticks <= MaxTicks }

// ValidOffset reports whether an offset is within 14 hours of UTC.
func ValidOffset(minutes int) bool { return minutes >= -MaxOffset && minutes <= MaxOffset }

// ValidInstant reports whether a datetimeoffset is in range, both in UTC and on its own clock.
func ValidInstant(utc int64, offset int) bool {
	return ValidOffset(offset) && ValidTicks(utc) && ValidTicks(Local(utc, offset))
}

// ValidCivil reports whether the day exists.
func ValidCivil(year, month, day int) bool {
	return year >= minYear && year <= maxYear && month >= 1 && month <= 12 &&
		day >= 1 && (day <= 28 || day <= DaysInMonth(year, month))
}

// isLeap reports whether the year has a 29th of February.
func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

// DaysInMonth is the length of a month, 1 to 12.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)&1
	case isLeap(year):
		return 29
	}
	return 28
}

// Days is the date of a day that ValidCivil accepts.
func Days(year, month, day int) int64 {
	y, m := uint32(year), uint32(month)
	if m <= 2 {
		y, m = y-1, m+12
	}
	return int64(y*daysPer4Years/4-y/100+y/400+(153*m-457)/5+uint32(day)) - 1 - daysFromMarchOfYearZero
}

// Civil is the year, month and day of a valid date.
func Civil(days int64) (year, month, day int) {
	quarters := 4*uint32(days+daysFromMarchOfYearZero) + 3
	century, inCentury := quarters/daysPer400Years, quarters%daysPer400Years|3
	y, inYear := 100*century+inCentury/daysPer4Years, inCentury%daysPer4Years/4
	m, d := (5*inYear+461)/153, (5*inYear+461)%153/5+1
	if m > 12 {
		y, m = y+1, m-12
	}
	return int(y), int(m), int(d)
}

// Weekday is the day of the week of a valid date.
func Weekday(days int64) time.Weekday {
	return time.Weekday((days - MinDays + int64(time.Monday)) % 7)
}

// Split cuts a valid datetime into its date and its time.
func Split(ticks int64) (days, timeOfDay int64) {
	since := uint64(ticks - MinTicks)
	return int64(since/TicksPerDay) + MinDays, int64(since % TicksPerDay)
}

// Join is the datetime of a date and a time.
func Join(days, timeOfDay int64) int64 { return days*TicksPerDay + timeOfDay }

// TimeOfDay is the time that a clock shows; fraction is in ticks.
func TimeOfDay(hour, minute, second, fraction int) int64 {
	return int64(hour*3600+minute*60+second)*TicksPerSecond + int64(fraction)
}

// Clock is the inverse of TimeOfDay.
func Clock(timeOfDay int64) (hour, minute, second, fraction int) {
	seconds := uint32(uint64(timeOfDay) / TicksPerSecond)
	return int(seconds / 3600), int(seconds / 60 % 60), int(seconds % 60), int(uint64(timeOfDay) % TicksPerSecond)
}

// Local is the datetime that a clock at the offset shows.
func Local(utc int64, offset int) int64 { return utc + int64(offset)*TicksPerMinute }

// UTC is the inverse of Local.
func UTC(local int64, offset int) int64 { return local - int64(offset)*TicksPerMinute }

// AddMonths moves a date, stopping at the last day of a shorter month.
// It reports whether the result is in range.
func AddMonths(days, months int64) (int64, bool) {
	year, month, day := Civil(days)
	index := int64(year*12 + month - 1)
	if months < minYear*12-index || months >= (maxYear+1)*12-index {
		return 0, false
	}
	index += months
	year, month = int(index/12), int(index%12)+1
	return Days(year, month, min(day, DaysInMonth(year, month))), true
}
