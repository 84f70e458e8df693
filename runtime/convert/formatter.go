package convert

import (
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

// Formatter writes the cells of one type as text.
type Formatter struct{ cell appender }

type appender func(dst []byte, v *vec.Vector, i int32) []byte

// NewFormatter fails when the format does not suit the type.
func NewFormatter(t types.Type, o Options) (*Formatter, error) {
	s, err := o.compile(t)
	switch {
	case err != nil:
		return nil, err
	case s.time != nil && t.Kind == types.Time && s.time.HasDate():
		return nil, fmt.Errorf("the format %q shows a date, which a time does not have; mm is the minute and MM the month", o.Format)
	case s.number != nil:
		return &Formatter{numberAppender(t, s.number)}, nil
	}
	return &Formatter{s.appender(t)}, nil
}

// Append appends cell i of v, which must not be null. It may scribble on a few
// bytes of dst's spare capacity.
func (f *Formatter) Append(dst []byte, v *vec.Vector, i int32) []byte { return f.cell(dst, v, i) }

func (s spelling) appender(t types.Type) appender {
	switch t.Kind {
	case types.Bool:
		return func(dst []byte, v *vec.Vector, i int32) []byte { return scalar.AppendBool(dst, v.Ints[i] != 0) }
	case types.Int:
		return func(dst []byte, v *vec.Vector, i int32) []byte { return scalar.AppendInt(dst, v.Ints[i]) }
	case types.Float:
		return func(dst []byte, v *vec.Vector, i int32) []byte { return scalar.AppendFloat(dst, v.Floats[i], s.mark) }
	case types.Decimal:
		return decimalAppender(t.Scale, s.mark)
	case types.String, types.Path:
		return func(dst []byte, v *vec.Vector, i int32) []byte { return append(dst, v.Strs[i]...) }
	case types.Bytes:
		return func(dst []byte, v *vec.Vector, i int32) []byte { return scalar.AppendBytes(dst, v.Strs[i]) }
	case types.Date:
		return wordAppender(either(s.time != nil, s.time.AppendDate, scalar.AppendDate))
	case types.Time:
		return wordAppender(either(s.time != nil, s.time.AppendTime, scalar.AppendTime))
	case types.DateTime:
		return wordAppender(either(s.time != nil, s.time.AppendDateTime, scalar.AppendDateTime))
	case types.DateTimeOffset:
		write := either(s.time != nil, s.time.AppendDateTimeOffset, scalar.AppendDateTimeOffset)
		return func(dst []byte, v *vec.Vector, i int32) []byte { return write(dst, v.Ints[i], int(v.High[i])) }
	case types.UUID:
		return func(dst []byte, v *vec.Vector, i int32) []byte { return scalar.AppendUUID(dst, v.High[i], v.Ints[i]) }
	case types.List, types.Record:
		return func(dst []byte, v *vec.Vector, i int32) []byte { return appendJSON(dst, v.Value(i), t) }
	}
	return func(dst []byte, _ *vec.Vector, _ int32) []byte { return dst }
}

func wordAppender(write func([]byte, int64) []byte) appender {
	return func(dst []byte, v *vec.Vector, i int32) []byte { return write(dst, v.Ints[i]) }
}

func decimalAppender(scale int, mark byte) appender {
	return func(dst []byte, v *vec.Vector, i int32) []byte {
		if !v.Wide && mark == '.' {
			return decimal.Append64(dst, v.Ints[i], scale)
		}
		return scalar.AppendDecimal(dst, decimalAt(v, i), scale, mark)
	}
}

func numberAppender(t types.Type, format *scalar.NumberFormat) appender {
	switch t.Kind {
	case types.Int:
		return wordAppender(format.AppendInt)
	case types.Float:
		return func(dst []byte, v *vec.Vector, i int32) []byte { return format.AppendFloat(dst, v.Floats[i]) }
	}
	return func(dst []byte, v *vec.Vector, i int32) []byte {
		return format.AppendDecimal(dst, decimalAt(v, i), t.Scale)
	}
}
