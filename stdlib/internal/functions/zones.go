package functions

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // for machines that have no zone database
	"unicode"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

func zoneFunctions() []function {
	local, instant, zone := param("x", types.DateTime), param("x", types.DateTimeOffset), text("zone")
	return []function{
		{spec.Function{
			Name: "toUtc", Params: params(param("x", types.DateTimeOffset, types.DateTime), optional(zone)), Infer: inferToUtc,
			Doc:     "Gives the datetime in UTC of a datetimeoffset, or of a datetime that a clock in the zone shows.",
			Example: `toUtc(datetime("2025-07-01 12:00"), "Europe/Paris") == datetime("2025-07-01 10:00")`,
		}, bindToUtc},
		{spec.Function{
			Name: "fromUtc", Params: params(local, zone), Infer: checking(1, findZone, dateTimeType),
			Doc:     "Gives what a clock in the zone shows at a datetime in UTC.",
			Example: `fromUtc(datetime("2025-01-01 03:00"), "America/New_York") == datetime("2024-12-31 22:00")`,
		}, compiling(1, findZone, func(r *row, zone *time.Location) error { return r.setDateTime(r.int(0) + offsetAt(r.int(0), zone)) })},
		{spec.Function{
			Name: "withZone", Params: params(local, zone), Infer: checking(1, findZone, offsetType),
			Doc:     "Gives a datetime the offset that the zone has then. The clock stays as it is.",
			Example: `string(withZone(datetime("2025-07-01 12:00"), "Europe/Paris"), "HH:mm zzz") == "12:00 +02:00"`,
		}, compiling(1, findZone, func(r *row, zone *time.Location) error {
			offset, err := r.offsetOfClock(zone)
			if err != nil {
				return err
			}
			return r.setInstant(r.int(0)-offset, offset)
		})},
		{spec.Function{
			Name: "inZone", Params: params(instant, zone), Infer: checking(1, findZone, offsetType),
			Doc:     "Switches a datetimeoffset to the zone's offset. The instant stays as it is.",
			Example: `string(inZone(datetimeoffset("2025-07-01 12:00Z"), "+05:30"), "HH:mm zzz") == "17:30 +05:30"`,
		}, compiling(1, findZone, func(r *row, zone *time.Location) error { return r.setInstant(r.int(0), offsetAt(r.int(0), zone)) })},
		{spec.Function{
			Name: "utcOffset", Params: params(instant), Result: intType,
			Doc: "Gives the offset in minutes east of UTC.", Example: `utcOffset(datetimeoffset("2025-07-01 12:00 -04:00")) == -240`,
		}, perRow(func(r *row) error { return r.setInt(int64(r.offset(0))) })},
	}
}

func findZone(name string) (*time.Location, error) {
	switch {
	case strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-"):
		if t, err := time.Parse("-07:00", name); err == nil {
			if _, seconds := t.Zone(); calendar.ValidOffset(seconds / 60) {
				return time.FixedZone(name, seconds), nil
			}
		}
	// "Local" and files such as "localtime" would give the machine's own zone.
	case name != "" && unicode.IsUpper(rune(name[0])) && !strings.HasPrefix(strings.ToLower(name), "local"):
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf(`there is no time zone %s; use an IANA name such as "Europe/Paris" or "UTC", or an offset from "-14:00" to "+14:00"`, quote(name))
}

// offsetAt is the zone's offset, in ticks, at a moment in UTC.
func offsetAt(utc int64, zone *time.Location) int64 {
	_, seconds := calendar.Time(utc).In(zone).Zone()
	return int64(seconds) * calendar.TicksPerSecond
}

// offsetOfClock is the one offset at which the zone's clocks show the first argument.
func (r *row) offsetOfClock(zone *time.Location) (int64, error) {
	clock := r.int(0)
	before, after := offsetAt(clock-calendar.TicksPerDay, zone), offsetAt(clock+calendar.TicksPerDay, zone)
	fitsBefore, fitsAfter := offsetAt(clock-before, zone) == before, offsetAt(clock-after, zone) == after
	switch {
	case fitsBefore && fitsAfter && before != after:
		spell := func(offset int64) string { return calendar.Time(clock - offset).In(zone).Format("-07:00") }
		return 0, fmt.Errorf("%s occurs twice in %s, as the clocks go back; give the offset %q or %q as the zone", r.show(0), zone, spell(before), spell(after))
	case fitsBefore:
		return before, nil
	case fitsAfter:
		return after, nil
	}
	return 0, fmt.Errorf("%s does not occur in %s, as the clocks go forward; mend the value, or give an offset as the zone", r.show(0), zone)
}

func (r *row) outsideCalendar() error {
	return fail(vec.CodeOverflow, "%s is outside the years 1 to 9999 once it is converted with the zone %s; use try(x) to get null", r.show(0), r.show(1))
}

func (r *row) setDateTime(ticks int64) error {
	if !calendar.ValidTicks(ticks) {
		return r.outsideCalendar()
	}
	return r.setInt(ticks)
}

func (r *row) setInstant(utc, offset int64) error {
	minutes := offset / calendar.TicksPerMinute
	if offset%calendar.TicksPerMinute != 0 || !calendar.ValidOffset(int(minutes)) {
		return fail(vec.CodeTruncation, "at %s the zone %s had an offset that a datetimeoffset cannot hold; use toUtc or fromUtc", r.show(0), r.show(1))
	}
	if !calendar.ValidInstant(utc, int(minutes)) {
		return r.outsideCalendar()
	}
	return r.setValue(types.Value{Int: utc, High: minutes})
}

func inferToUtc(args []spec.Arg) (types.Type, error) {
	switch hasOffset := args[0].Type.Kind == types.DateTimeOffset; {
	case hasOffset && len(args) == 2:
		return dateTimeType, errors.New("a datetimeoffset has its own offset; leave the zone out")
	case !hasOffset && len(args) == 1:
		return dateTimeType, errors.New(`a datetime has no offset; name its zone, as in toUtc(x, "Europe/Paris")`)
	}
	return dateTimeType, checkLiteral(args, 1, findZone)
}

func bindToUtc(call plugin.Call) (plugin.Kernel, error) {
	if len(call.Args) == 1 {
		return rowKernel(func(r *row) error { return r.setInt(r.int(0)) }), nil
	}
	return compiling(1, findZone, func(r *row, zone *time.Location) error {
		offset, err := r.offsetOfClock(zone)
		if err != nil {
			return err
		}
		return r.setDateTime(r.int(0) - offset)
	})(call)
}
