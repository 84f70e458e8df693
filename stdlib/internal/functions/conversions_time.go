package functions

import (
	"errors"
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

func timeConversions() []function {
	conversion := func(target types.Type, doc, example string) function {
		return function{spec.Function{
			Name: target.Kind.String(), Params: params(param("x"), optional(text("pattern"))),
			Infer: toTime(target), Doc: doc, Example: example,
		}, bindTime}
	}
	year, month, day := integer("year"), integer("month"), integer("day")
	hour, minute, second := integer("hour"), integer("minute"), integer("second")
	return []function{
		conversion(dateType, "Reads a date, or takes the date of a datetime.", `date("04/03/2025", "dd/MM/yyyy") == date(datetime("2025-03-04 10:30"))`),
		conversion(timeType, "Reads a time, or takes the time of a datetime.", `time("2:30 PM", "h:mm tt") == time(datetime("2025-03-04 14:30"))`),
		conversion(dateTimeType, "Reads a datetime, or takes a date's midnight or what a datetimeoffset's own clock shows.",
			`datetime("20250304 1030", "yyyyMMdd HHmm") == datetime("2025-03-04T10:30:00")`),
		conversion(offsetType, "Reads a datetime with its offset. To give a datetime one, see `withZone`.",
			`datetimeoffset("2025-03-04 10:30 +02:00") == datetimeoffset("2025-03-04T08:30:00Z")`),
		{spec.Function{
			Name: "dateFromParts", Params: params(year, month, day), Result: dateType,
			Doc: "Makes a date. One that does not exist is an error.", Example: `dateFromParts(2024, 2, 29) == date("2024-02-29")`,
		}, perRow(func(r *row) error {
			days, err := r.civil(0)
			return errors.Join(err, r.setInt(days))
		})},
		{spec.Function{
			Name: "timeFromParts", Params: params(hour, minute, second), Result: timeType,
			Doc: "Makes a time.", Example: `timeFromParts(14, 30, 0) == time("14:30")`,
		}, perRow(func(r *row) error {
			ticks, err := r.timeOfDay(0)
			return errors.Join(err, r.setInt(ticks))
		})},
		{spec.Function{
			Name: "datetimeFromParts", Params: params(year, month, day, hour, minute, second), Result: dateTimeType,
			Doc: "Makes a datetime.", Example: `datetimeFromParts(2025, 3, 4, 14, 30, 0) == datetime("2025-03-04 14:30")`,
		}, perRow(func(r *row) error {
			days, err := r.civil(0)
			if err != nil {
				return err
			}
			ticks, err := r.timeOfDay(3)
			return errors.Join(err, r.setInt(calendar.Join(days, ticks)))
		})},
		{spec.Function{
			Name: "atTime", Params: params(param("date", types.Date), param("time", types.Time)), Result: dateTimeType,
			Doc: "Joins a date and a time.", Example: `atTime(date("2025-03-04"), time("14:30")) == datetime("2025-03-04 14:30")`,
		}, perRow(func(r *row) error { return r.setInt(calendar.Join(r.int(0), r.int(1))) })},
	}
}

// civil makes a date of three arguments, from k on.
func (r *row) civil(k int) (int64, error) {
	year, month, day := r.int(k), r.int(k+1), r.int(k+2)
	if !calendar.ValidCivil(int(year), int(month), int(day)) {
		return 0, fmt.Errorf("year %d, month %d, day %d is not a day of the years 1 to 9999; check the parts and their order", year, month, day)
	}
	return calendar.Days(int(year), int(month), int(day)), nil
}

// timeOfDay makes a time of three arguments, from k on.
func (r *row) timeOfDay(k int) (int64, error) {
	hour, minute, second := r.int(k), r.int(k+1), r.int(k+2)
	if min(hour, minute, second) < 0 || hour > 23 || max(minute, second) > 59 {
		return 0, fmt.Errorf("hour %d, minute %d, second %d is not a time; hours run from 0 to 23, the others from 0 to 59", hour, minute, second)
	}
	return calendar.TimeOfDay(int(hour), int(minute), int(second), 0), nil
}

// takesPart reports whether a conversion keeps a part of the value and drops the rest on purpose.
func takesPart(from, to types.Kind) bool {
	return from != to && (from == types.DateTimeOffset || from == types.DateTime && to != types.DateTimeOffset)
}

func toTime(target types.Type) inference {
	return func(args []spec.Arg) (types.Type, error) {
		switch from := args[0].Type.Kind; {
		case len(args) == 2:
			if err := readsText(&args[0]); err != nil {
				return target, err
			}
			return target, checkReading(args, timeReader(target.Kind), bindTime, target)
		case takesPart(from, target.Kind):
			return target, nil
		case target.Kind == types.DateTimeOffset && (from == types.DateTime || from == types.Date):
			return target, fmt.Errorf(`a %s has no offset; give it one, as in withZone(x, "UTC")`, from)
		case from == types.Int:
			return target, fmt.Errorf(`an int cannot be converted to %s; read its digits by a pattern, as in date(string(x), "yyyyMMdd")`, target)
		}
		return to(target)(args)
	}
}

func bindTime(call plugin.Call) (plugin.Kernel, error) {
	switch target := call.Result.Kind; {
	case len(call.Args) == 2:
		return compiling(1, timeReader(target), readTime)(call)
	case takesPart(call.Args[0].Type.Kind, target):
		return rowKernel(takePart), nil
	}
	return passOn(call)
}

func takePart(r *row) error {
	days, timeOfDay := calendar.Split(r.clock(0))
	switch r.out.Type.Kind {
	case types.Date:
		return r.setInt(days)
	case types.Time:
		return r.setInt(timeOfDay)
	default:
		return r.setInt(r.clock(0))
	}
}

func compileTimePattern(pattern string) (*scalar.TimePattern, error) {
	compiled, err := scalar.CompileTimePattern(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s is not a date or time pattern: %w", quote(pattern), err)
	}
	return compiled, nil
}

func timeReader(kind types.Kind) func(string) (*scalar.TimePattern, error) {
	return func(pattern string) (*scalar.TimePattern, error) {
		compiled, err := compileTimePattern(pattern)
		if err != nil {
			return nil, err
		}
		check := compiled.CheckReadsDate
		if kind == types.Time {
			check = compiled.CheckReadsTime
		}
		if err := check(); err != nil {
			return nil, fmt.Errorf("the pattern %s cannot read a %s: %w", quote(pattern), kind, err)
		}
		return compiled, nil
	}
}

func timeWriter(kind types.Kind) func(string) (*scalar.TimePattern, error) {
	return func(pattern string) (*scalar.TimePattern, error) {
		compiled, err := compileTimePattern(pattern)
		if err == nil && kind == types.Time && compiled.HasDate() {
			err = fmt.Errorf("the pattern %s shows a date, but this is a time; minutes are mm, as in HH:mm:ss", quote(pattern))
		}
		return compiled, err
	}
}

func readTime(r *row, pattern *scalar.TimePattern) error {
	var (
		n      int64
		offset int
		err    error
	)
	switch r.out.Type.Kind {
	case types.Date:
		n, err = pattern.ParseDate(r.str(0))
	case types.Time:
		n, err = pattern.ParseTime(r.str(0))
	case types.DateTime:
		n, err = pattern.ParseDateTime(r.str(0))
	default:
		n, offset, err = pattern.ParseDateTimeOffset(r.str(0))
	}
	if errors.Is(err, scalar.ErrTimeOfDay) {
		return fail(vec.CodeTruncation, "cannot read %s as date: %v; to drop that, write date(datetime(x, %s))", r.show(0), err, r.show(1))
	}
	if err != nil {
		return r.unreadable(1, err)
	}
	return r.setValue(types.Value{Int: n, High: int64(offset)})
}

func writeTime(r *row, pattern *scalar.TimePattern) error {
	switch r.kind(0) {
	case types.Date:
		return r.setText(pattern.AppendDate(r.out.Text, r.int(0)))
	case types.Time:
		return r.setText(pattern.AppendTime(r.out.Text, r.int(0)))
	case types.DateTime:
		return r.setText(pattern.AppendDateTime(r.out.Text, r.int(0)))
	default:
		return r.setText(pattern.AppendDateTimeOffset(r.out.Text, r.int(0), r.offset(0)))
	}
}
