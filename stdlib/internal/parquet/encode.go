package parquet

import (
	"encoding/binary"
	"fmt"
	"math"

	pq "github.com/parquet-go/parquet-go"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

// form is how the values of a column are stored.
type form uint8

const (
	asBool form = iota
	asInt32
	asInt64
	asDouble
	asBytes
	asWords // sixteen bytes, big-endian
	asMicros
	asNanos
	asText
)

const (
	nanosPerTick = 100
	maxDigits32  = 9
)

// formOf chooses a column's form and its place in the schema. unit is the property `times`.
func formOf(t types.Type, unit string) (form, pq.Node) {
	switch t.Kind {
	case types.Bool:
		return asBool, pq.Leaf(pq.BooleanType)
	case types.Int:
		return asInt64, pq.Int(64)
	case types.Float:
		return asDouble, pq.Leaf(pq.DoubleType)
	case types.Decimal:
		switch {
		case t.Precision <= maxDigits32:
			return asInt32, pq.Decimal(t.Scale, t.Precision, pq.Int32Type)
		case t.Precision <= decimal.MaxPrecision64:
			return asInt64, pq.Decimal(t.Scale, t.Precision, pq.Int64Type)
		}
		return asWords, pq.Decimal(t.Scale, t.Precision, pq.FixedLenByteArrayType(16))
	case types.Bytes:
		return asBytes, pq.Leaf(pq.ByteArrayType)
	case types.Date:
		return asInt32, pq.Date()
	case types.UUID:
		return asWords, pq.UUID()
	case types.DateTimeOffset:
		return asText, pq.String()
	case types.Time, types.DateTime:
		node := pq.TimestampAdjusted
		if t.Kind == types.Time {
			node = pq.TimeAdjusted
		}
		switch unit {
		case "micros":
			return asMicros, node(pq.Microsecond, false)
		case "nanos":
			return asNanos, node(pq.Nanosecond, false)
		}
		return asText, pq.String()
	}
	return asBytes, pq.String()
}

// encoder turns one column of one worker into the library's values.
type encoder struct {
	types.Column
	form      form
	index     int
	formatter *convert.Formatter // for asText
	values    []pq.Value
	// bytes backs the values. When it grows, the earlier ones keep the array that they had.
	bytes []byte
}

// check adds a fault for each value that the form cannot hold.
func (e *encoder) check(v *vec.Vector, rows []int32, faults *vec.Faults) {
	if e.form != asMicros && e.form != asNanos && e.form != asBytes {
		return
	}
	for _, row := range rows {
		switch {
		case v.IsNull(row):
		case e.form == asBytes && len(v.Strs[row]) > maxValueBytes:
			faults.Add(row, vec.CodeTruncation, fmt.Sprintf("the value has more than %d MiB; write it to a file of its own", maxValueBytes>>20))
		case e.form == asMicros && v.Ints[row]%calendar.TicksPerMicrosecond != 0:
			faults.Add(row, vec.CodeTruncation, convert.Format(v.Value(row), e.Type)+
				` is finer than a microsecond; set times = "nanos" for the years 1678 to 2261, or times = "text" for any`)
		case e.form == asNanos && max(v.Ints[row], -v.Ints[row]) > math.MaxInt64/nanosPerTick:
			faults.Add(row, vec.CodeOverflow, convert.Format(v.Value(row), e.Type)+
				` is outside the years that nanoseconds reach, 1678 to 2261; set times = "micros" or "text"`)
		}
	}
}

func (e *encoder) add(v *vec.Vector, rows []int32) {
	defined := 0
	if e.Type.Nullable {
		defined = 1
	}
	for _, row := range rows {
		if e.Type.Kind == types.Null || v.IsNull(row) {
			e.values = append(e.values, pq.NullValue().Level(0, 0, e.index))
		} else {
			e.values = append(e.values, e.value(v, row).Level(0, defined, e.index))
		}
	}
}

func (e *encoder) value(v *vec.Vector, row int32) pq.Value {
	start := len(e.bytes)
	switch e.form {
	case asBool:
		return pq.BooleanValue(v.Ints[row] != 0)
	case asInt32:
		return pq.Int32Value(int32(v.Ints[row]))
	case asInt64:
		return pq.Int64Value(v.Ints[row])
	case asDouble:
		return pq.DoubleValue(v.Floats[row])
	case asMicros:
		return pq.Int64Value(v.Ints[row] / calendar.TicksPerMicrosecond)
	case asNanos:
		return pq.Int64Value(v.Ints[row] * nanosPerTick)
	case asWords:
		high, low := v.Words(row)
		e.bytes = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(e.bytes, uint64(high)), uint64(low))
		return pq.FixedLenByteArrayValue(e.bytes[start:])
	case asText:
		e.bytes = e.formatter.Append(e.bytes, v, row)
	default:
		e.bytes = append(e.bytes, v.Strs[row]...)
	}
	return pq.ByteArrayValue(e.bytes[start:])
}
