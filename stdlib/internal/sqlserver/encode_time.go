package sqlserver

import (
	"fmt"
	"math"

	"pkgflow/runtime/calendar"
	"pkgflow/runtime/vec"
)

// timeEncoder gives times in UTC, the driver's own zone, in which it counts the days correctly.
func timeEncoder(c column) encoder {
	if c.base == "date" {
		return func(_ *bulk, v *vec.Vector, i int32) (any, *misfit) { return calendar.DateTime(v.Ints[i]), nil }
	}
	least, most := int64(calendar.MinTicks), int64(calendar.MaxTicks)
	step := int64(math.Pow10(7 - c.scale))
	isExact := func(ticks int64) bool { return ticks%step == 0 }
	keeps := fmt.Sprintf("%d decimals of a second", c.scale)
	switch c.base {
	case "datetime":
		least, most = calendar.Days(1753, 1, 1)*calendar.TicksPerDay, most+1-3*calendar.TicksPerMillisecond
		isExact, keeps = fitsDateTime, "only milliseconds that end in 0, 3 or 7"
	case "smalldatetime":
		least, most = calendar.Days(1900, 1, 1)*calendar.TicksPerDay, calendar.Days(2079, 6, 7)*calendar.TicksPerDay-calendar.TicksPerMinute
		step, keeps = calendar.TicksPerMinute, "only whole minutes"
	}
	overflow := outside(calendar.Time(least).Format("2006-01-02"), calendar.Time(most).Format("2006-01-02"))
	rounded := &misfit{vec.CodeTruncation, "it keeps " + keeps + "; round the value, or give the column a finer type"}
	hasOffset := c.base == "datetimeoffset"
	return func(_ *bulk, v *vec.Vector, i int32) (any, *misfit) {
		switch ticks := v.Ints[i]; {
		case !isExact(ticks):
			return nil, rounded
		case ticks < least || ticks > most:
			return nil, overflow
		case hasOffset:
			return calendar.OffsetTime(ticks, int(v.High[i])), nil
		default:
			return calendar.Time(ticks), nil
		}
	}
}

// fitsDateTime reports whether a time is a whole number of three-hundredths of a second, as
// SQL Server shows one (.003, .007) or as it converts one to datetime2 (.0033333, .0066667).
func fitsDateTime(ticks int64) bool {
	_, timeOfDay := calendar.Split(ticks)
	switch timeOfDay % (10 * calendar.TicksPerMillisecond) {
	case 0, 30000, 33333, 66667, 70000:
		return true
	}
	return false
}
