package parquet

import (
	"encoding/binary"
	"math"
	"time"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

// decoder stores a value that is not null, or says why it cannot.
type decoder func(dst *vec.Vector, row int32, v pq.Value) *flaw

type flaw struct{ code, message string }

const mendAtSource = "; correct it where the file is made, or read the source's errors"

var (
	notFinite  = &flaw{vec.CodeConversion, "the value is NaN or infinite" + mendAtSource}
	notUTF8    = &flaw{vec.CodeEncoding, "the text is not valid UTF-8; declare the column as bytes"}
	outOfYears = &flaw{vec.CodeOverflow, "the value is outside the years 1 to 9999" + mendAtSource}
	outOfDay   = &flaw{vec.CodeOverflow, "the time is not within a day" + mendAtSource}
	tooFine    = &flaw{vec.CodeTruncation, "the value is finer than 100 nanoseconds; declare the column as int to read the count of nanoseconds"}
	tooFine96  = &flaw{vec.CodeTruncation, "the value is finer than 100 nanoseconds" + mendAtSource}
	tooLong    = &flaw{vec.CodeOverflow, "the number has more digits than the file's own type allows" + mendAtSource}
)

// decoderOf gives our type for a column of the file, or a nil decoder if there is none. The
// declared kind, if there is one, settles what can be read in two ways.
func decoderOf(t pq.Type, declared types.Kind) (types.Type, decoder) {
	var logical format.LogicalTypeValue
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	if t.Kind() == pq.ByteArray && declared == types.Bytes {
		return types.Of(types.Bytes), decodeBytes
	}
	switch l := logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return types.Of(types.String), decodeString
	case *format.UUIDType:
		return types.Of(types.UUID), decodeUUID
	case *format.DecimalType:
		if l.Precision < 1 || l.Precision > types.MaxDigits || l.Scale < 0 || l.Scale > l.Precision {
			return types.Type{}, nil
		}
		return types.DecimalOf(int(l.Precision), int(l.Scale)), decodeDecimal
	case *format.DateType:
		return types.Of(types.Date), decodeDate
	case *format.TimeType:
		if declared != types.Int {
			return types.Of(types.Time), ticksDecoder(l.Unit.Value.Duration(), validTime, outOfDay)
		}
	case *format.TimestampType:
		kind := types.DateTime
		if l.IsAdjustedToUTC && declared != types.DateTime {
			kind = types.DateTimeOffset
		}
		if declared != types.Int {
			return types.Of(kind), ticksDecoder(l.Unit.Value.Duration(), calendar.ValidTicks, outOfYears)
		}
	case *format.IntType:
		switch {
		case l.IsSigned:
		case t.Kind() == pq.Int64:
			return types.DecimalOf(20, 0), decodeUint64
		default:
			return types.Of(types.Int), decodeUint32
		}
	case *format.NullType:
		return types.Of(types.Null), decodeNull
	case nil:
		if t.ConvertedType() != nil && *t.ConvertedType() == deprecated.Interval { // it has no logical type
			return types.Type{}, nil
		}
	default:
		return types.Type{}, nil
	}
	switch t.Kind() {
	case pq.Boolean:
		return types.Of(types.Bool), decodeInt
	case pq.Int32, pq.Int64:
		return types.Of(types.Int), decodeInt
	case pq.Float, pq.Double:
		return types.Of(types.Float), decodeFloat
	case pq.Int96:
		return types.Of(types.DateTime), decodeInt96
	}
	if declared == types.String {
		return types.Of(types.String), decodeString
	}
	return types.Of(types.Bytes), decodeBytes
}

func integer(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unless(ok bool, f *flaw) *flaw {
	if ok {
		return nil
	}
	return f
}

func decodeNull(dst *vec.Vector, row int32, _ pq.Value) *flaw {
	dst.SetNull(row)
	return nil
}

func decodeInt(dst *vec.Vector, row int32, v pq.Value) *flaw {
	dst.Ints[row] = integer(v)
	return nil
}

func decodeUint32(dst *vec.Vector, row int32, v pq.Value) *flaw {
	dst.Ints[row] = int64(v.Uint32())
	return nil
}

func decodeUint64(dst *vec.Vector, row int32, v pq.Value) *flaw {
	dst.SetWords(row, 0, v.Int64())
	return nil
}

func decodeFloat(dst *vec.Vector, row int32, v pq.Value) *flaw {
	f := v.Double()
	if v.Kind() == pq.Float {
		f = float64(v.Float())
	}
	dst.Floats[row] = f
	return unless(!math.IsNaN(f) && !math.IsInf(f, 0), notFinite)
}

func decodeBytes(dst *vec.Vector, row int32, v pq.Value) *flaw {
	dst.SetCopy(row, vec.View(v.ByteArray()))
	return nil
}

func decodeString(dst *vec.Vector, row int32, v pq.Value) *flaw {
	dst.SetCopy(row, vec.View(v.ByteArray()))
	return unless(utf8.Valid(v.ByteArray()), notUTF8)
}

func decodeUUID(dst *vec.Vector, row int32, v pq.Value) *flaw {
	b := v.ByteArray()
	dst.SetWords(row, int64(binary.BigEndian.Uint64(b)), int64(binary.BigEndian.Uint64(b[8:])))
	return nil
}

func decodeDecimal(dst *vec.Vector, row int32, v pq.Value) *flaw {
	var n decimal.Int128
	if v.Kind() == pq.Int32 || v.Kind() == pq.Int64 {
		n = decimal.FromInt64(integer(v))
	} else {
		for i, b := range v.ByteArray() {
			switch {
			case i == 0:
				n = decimal.FromInt64(int64(int8(b)))
			case n.Hi<<8>>8 != n.Hi:
				return tooLong
			default:
				n = decimal.Int128{Hi: n.Hi<<8 | int64(n.Lo>>56), Lo: n.Lo<<8 | uint64(b)}
			}
		}
	}
	dst.SetWords(row, n.Hi, int64(n.Lo))
	return unless(n.Hi != math.MinInt64 && n.FitsPrecision(dst.Type.Precision), tooLong)
}

func decodeDate(dst *vec.Vector, row int32, v pq.Value) *flaw {
	dst.Ints[row] = integer(v)
	return unless(calendar.ValidDays(dst.Ints[row]), outOfYears)
}

func validTime(ticks int64) bool { return ticks >= 0 && ticks < calendar.TicksPerDay }

func ticksDecoder(unit time.Duration, valid func(int64) bool, outside *flaw) decoder {
	return func(dst *vec.Vector, row int32, v pq.Value) *flaw {
		n := integer(v)
		ticks, ok := n/nanosPerTick, true
		if unit > time.Nanosecond {
			ticks, ok = decimal.Mul64(n, int64(unit)/nanosPerTick)
		} else if n%nanosPerTick != 0 {
			return tooFine
		}
		if dst.Ints[row] = ticks; dst.Wide {
			dst.High[row] = 0
		}
		return unless(ok && valid(ticks), outside)
	}
}

// decodeInt96 reads the timestamp of Hive and Spark: nanoseconds of the day, then a Julian day.
func decodeInt96(dst *vec.Vector, row int32, v pq.Value) *flaw {
	const julianEpoch = 2440588
	words := v.Int96()
	nanos, days := int64(words[1])<<32|int64(words[0]), int64(words[2])-julianEpoch
	if !calendar.ValidDays(days) || !validTime(nanos/nanosPerTick) {
		return outOfYears
	}
	dst.Ints[row] = calendar.Join(days, nanos/nanosPerTick)
	return unless(nanos%nanosPerTick == 0, tooFine96)
}
