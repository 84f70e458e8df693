package calendar

import "time"

// Time is a datetime as a time.Time in UTC.
func Time(ticks int64) time.Time {
	return time.Unix(ticks/TicksPerSecond, ticks%TicksPerSecond*nanosecondsPerTick).UTC()
}

// DateTime is the midnight of a date as a time.Time in UTC.
func DateTime(days int64) time.Time { return Time(Join(days, 0)) }

// OffsetTime is a datetimeoffset as a time.Time in a fixed zone.
func OffsetTime(utc int64, offset int) time.Time {
	return Time(utc).In(time.FixedZone("", offset*60))
}

// FromTime is the instant t as a datetime in UTC, and whether it is in range.
// Like the two functions below, it drops what is finer than a tick.
func FromTime(t time.Time) (int64, bool) {
	seconds := t.Unix()
	if seconds < MinTicks/TicksPerSecond || seconds > MaxTicks/TicksPerSecond {
		return 0, false
	}
	return seconds*TicksPerSecond + int64(t.Nanosecond()/nanosecondsPerTick), true
}

// FromWallClock is the datetime that t shows in its own zone, and whether it is in range.
func FromWallClock(t time.Time) (int64, bool) {
	_, seconds := t.Zone()
	return FromTime(t.Add(time.Duration(seconds) * time.Second))
}

// FromOffsetTime is t as a datetimeoffset. It is false when t is out of range
// or its offset is not whole minutes.
func FromOffsetTime(t time.Time) (utc int64, offset int, ok bool) {
	_, seconds := t.Zone()
	utc, ok = FromTime(t)
	return utc, seconds / 60, ok && seconds%60 == 0 && ValidInstant(utc, seconds/60)
}
