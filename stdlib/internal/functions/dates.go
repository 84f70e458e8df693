package functions

import (
	"errors"
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

func dated(name string) spec.Param {
	return param(name, types.DateTime, types.Date, types.DateTimeOffset)
}

func moment(name string) spec.Param {
	return param(name, types.DateTime, types.Date, types.Time, types.DateTimeOffset)
}

func dateFunctions() []function {
	part, timed := text("part"), param("x", types.DateTime, types.Time, types.DateTimeOffset)
	field := func(name string, x spec.Param, doc, example string) function {
		unit, _ := findPart(name)
		return function{
			spec.Function{Name: name, Params: params(x), Result: intType, Doc: doc, Example: example},
			perRow(func(r *row) error { return r.setInt(unit.of(r.clock(0))) }),
		}
	}
	return []function{
		{spec.Function{
			Name: "now", Result: dateTimeType, Varies: spec.PerStep,
			Doc: "Gives the time in UTC at which the step started. A resumed dataflow gets the same.", Example: `now() > datetime("2020-01-01")`,
		}, bindNow},
		{spec.Function{
			Name: "today", Result: dateType, Varies: spec.PerStep,
			Doc: "Gives the date of `now()`, so in UTC.", Example: `today() == date(now())`,
		}, bindNow},
		field("year", dated("x"), "Gives the year.", `year(date("2025-03-04")) == 2025`),
		field("month", dated("x"), "Gives the month, 1 to 12.", `month(date("2025-03-04")) == 3`),
		field("day", dated("x"), "Gives the day of the month.", `day(date("2025-03-04")) == 4`),
		field("hour", timed, "Gives the hour, 0 to 23.", `hour(time("14:30:05")) == 14`),
		field("minute", timed, "Gives the minute.", `minute(time("14:30:05")) == 30`),
		field("second", timed, "Gives the whole second.", `second(time("14:30:05")) == 5`),
		{spec.Function{
			Name: "datePart", Params: params(part, moment("x")),
			Infer: func(args []spec.Arg) (types.Type, error) { return intType, checkPart(args, 1) },
			Doc:   "Gives one part of x.", Example: `datePart("quarter", date("2025-05-04")) == 2`,
		}, byPart(1, func(r *row, unit *datePart) error { return r.setInt(unit.of(r.clock(1))) })},
		{spec.Function{
			Name: "dateAdd", Params: params(part, integer("n"), moment("x")), Infer: inferDateAdd,
			Doc:     "Moves x by n parts, stopping at the end of a shorter month. It keeps its type, but a date moved by hours or less becomes a datetime.",
			Example: `dateAdd("month", 1, date("2025-01-31")) == date("2025-02-28")`,
		}, byPart(2, dateAdd)},
		{spec.Function{
			Name: "dateDiff", Params: params(part, moment("from"), moment("to")), Infer: inferDateDiff,
			Doc:     "Counts the borders between parts that lie from one moment to the other; for datetimeoffsets, in UTC.",
			Example: `dateDiff("year", date("2024-12-31"), date("2025-01-01")) == 1`,
		}, byPart(1, func(r *row, unit *datePart) error {
			return r.setInt(unit.index(r.instant(2)) - unit.index(r.instant(1)))
		})},
		{spec.Function{
			Name: "dateTrunc", Params: params(part, moment("x")),
			Infer: func(args []spec.Arg) (types.Type, error) { return args[1].Type.NotNull(), checkPart(args, 1) },
			Doc:   "Goes back to the start of the part that x lies in.", Example: `dateTrunc("month", date("2025-03-04")) == date("2025-03-01")`,
		}, byPart(1, func(r *row, unit *datePart) error {
			if !r.setClock(1, unit.start(r.clock(1))) {
				return fail(vec.CodeOverflow, "the %s of %s starts before the year 1; use try(x) to get null", unit.names[0], r.show(1))
			}
			return nil
		})},
		{spec.Function{
			Name: "endOfMonth", Params: params(dated("x")), Result: dateType,
			Doc: "Gives the last date of x's month.", Example: `endOfMonth(date("2024-02-10")) == date("2024-02-29")`,
		}, perRow(func(r *row) error {
			year, month, _ := civilOf(r.clock(0))
			return r.setInt(calendar.Days(year, month, calendar.DaysInMonth(year, month)))
		})},
	}
}

func hasClock(k types.Kind) bool {
	return k == types.Date || k == types.Time || k == types.DateTime || k == types.DateTimeOffset
}

// offset returns a datetimeoffset's minutes east of UTC.
func (r *row) offset(k int) int { return int(r.args[k].High[r.i]) }

// instant returns any date or time in ticks, and a datetimeoffset in UTC.
func (r *row) instant(k int) int64 {
	if r.kind(k) == types.Date {
		return calendar.Join(r.int(k), 0)
	}
	return r.int(k)
}

// clock is like instant, but gives a datetimeoffset as its own clock shows it.
func (r *row) clock(k int) int64 {
	if r.kind(k) == types.DateTimeOffset {
		return calendar.Local(r.int(k), r.offset(k))
	}
	return r.instant(k)
}

// setClock stores argument k with its clock changed, and reports whether its type holds that.
func (r *row) setClock(k int, clock int64) bool {
	switch r.kind(k) {
	case types.Time:
		r.out.Ints[r.i] = clock
		return clock >= 0 && clock < calendar.TicksPerDay
	case types.DateTimeOffset:
		utc := calendar.UTC(clock, r.offset(k))
		r.out.SetWords(r.i, int64(r.offset(k)), utc)
		return calendar.ValidInstant(utc, r.offset(k))
	case types.Date:
		r.out.Ints[r.i] = daysOf(clock)
	default:
		r.out.Ints[r.i] = clock
	}
	return calendar.ValidTicks(clock)
}

func bindNow(call plugin.Call) (plugin.Kernel, error) {
	now, ok := calendar.FromTime(call.Now)
	if !ok {
		return nil, errors.New("the machine's clock is outside the years 1 to 9999; set it")
	}
	if call.Result.Kind == types.Date {
		now = daysOf(now)
	}
	return rowKernel(func(r *row) error { return r.setInt(now) }), nil
}

// checkPart checks a literal part, the first argument, against the moment in argument k.
func checkPart(args []spec.Arg, k int) error {
	return checkLiteral(args, 0, partFinder(args[k].Type.Kind))
}

// byPart binds a function of a part, the first argument, and the moment in argument k.
func byPart(k int, compute func(*row, *datePart) error) plugin.Binder {
	return func(call plugin.Call) (plugin.Kernel, error) {
		return compiling(0, partFinder(call.Args[k].Type.Kind), compute)(call)
	}
}

func inferDateAdd(args []spec.Arg) (types.Type, error) {
	if name, ok := known(args, 0); ok && args[2].Type.Kind == types.Date {
		if part, err := findPart(name.Str); err == nil && part.withinDay() {
			convertArg(&args[2], dateTimeType)
		}
	}
	return args[2].Type.NotNull(), checkPart(args, 2)
}

func dateAdd(r *row, part *datePart) error {
	if r.kind(2) == types.Date && part.withinDay() {
		return fmt.Errorf("the date %s has no %s to add to; convert it with datetime(x) first", r.show(2), part.names[0])
	}
	if moved, ok := part.add(r.clock(2), r.int(1)); ok && r.setClock(2, moved) {
		return nil
	}
	limit := "the years 1 to 9999; use try(x) to get null"
	if r.kind(2) == types.Time {
		limit = "its day; give it a date with atTime first"
	}
	return fail(vec.CodeOverflow, "%s moved by %d (%s) is outside %s", r.show(2), r.int(1), part.names[0], limit)
}

func inferDateDiff(args []spec.Arg) (types.Type, error) {
	from, to := args[1].Type.Kind, args[2].Type.Kind
	if !types.Widens(from, to) && !types.Widens(to, from) {
		return intType, fmt.Errorf("a %s and a %s cannot be compared; bring them to one type, as with toUtc(x) or time(x)", from, to)
	}
	return intType, checkPart(args, 1)
}
