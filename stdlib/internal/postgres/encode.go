package postgres

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/dbshared"
)

// form is how a value stands in a binary COPY.
type form uint8

const (
	// unknownForm is that of a type whose binary form is not known here. It makes the COPY text.
	unknownForm form = iota
	asBool
	asInt16
	asInt32
	asInt64
	asFloat32
	asFloat64
	asNumeric
	asText
	asJSONB
	asDate
	asTime
	asTimestamp
	asUUID
)

// field writes one column.
type field struct {
	column
	form  form
	scale int
	// check is nil if the column holds every value.
	check     dbshared.Check
	formatter *convert.Formatter
}

var formsByOID = map[uint32]form{
	pgtype.BoolOID: asBool, pgtype.Int2OID: asInt16, pgtype.Int4OID: asInt32, pgtype.Int8OID: asInt64,
	pgtype.Float4OID: asFloat32, pgtype.Float8OID: asFloat64, pgtype.TextOID: asText, pgtype.VarcharOID: asText,
	pgtype.BPCharOID: asText, pgtype.JSONOID: asText, pgtype.ByteaOID: asText, pgtype.JSONBOID: asJSONB, pgtype.DateOID: asDate,
	pgtype.TimeOID: asTime, pgtype.TimestampOID: asTimestamp, pgtype.TimestamptzOID: asTimestamp, pgtype.UUIDOID: asUUID,
}

var roundingArray = regexp.MustCompile(`^(numeric|time|timestamp|interval)\(.*\]$`)

func newField(c column, t types.Type) (f field, err error) {
	f = field{column: c, form: formsByOID[c.oid], scale: t.Scale}
	kind, exact := t.Kind, t.Kind == types.Int || t.Kind == types.Decimal
	if kind == types.Path {
		kind = types.String
	}
	switch {
	case c.oid == pgtype.NumericOID && c.modifier >= 0 && c.Type.Kind == types.Invalid, c.oid == moneyOID && !exact:
		return f, fmt.Errorf("column %s is %s, which may round what it is given; load a numeric column, and convert that in SQL", c.Name, c.Declared)
	case roundingArray.MatchString(c.Declared):
		return f, fmt.Errorf("column %s is %s, which may round its elements; load a text column, and convert that in SQL", c.Name, c.Declared)
	case c.oid == pgtype.NumericOID && exact:
		f.form = asNumeric
	case c.textual && kind == types.String:
		f.form = asText
	case kind == types.Null, kind == c.Type.Kind, c.oid == pgtype.TimestamptzOID && kind == types.DateTime:
	case c.Type.Kind != types.Invalid, kind == types.Bytes:
		return f, fmt.Errorf("column %s is %s, which does not hold a %s; convert the value, or change the column", c.Name, c.Declared, t.NotNull())
	}
	f.check = f.checkOf(kind)
	f.formatter, err = convert.NewFormatter(t, convert.Options{})
	return f, err
}

func (f field) checkOf(kind types.Kind) dbshared.Check {
	switch {
	case f.form == asInt16:
		return checkRange(math.MaxInt16)
	case f.form == asInt32:
		return checkRange(math.MaxInt32)
	case f.form == asFloat32:
		return checkReal
	case f.oid == moneyOID:
		return checkCents
	case kind == types.String:
		return checkText(f.oid)
	case dbshared.HasTicks(kind):
		digits := int64(6)
		if f.modifier >= 0 && f.form != unknownForm {
			digits = f.modifier
		}
		return checkFraction(digits)
	}
	return nil
}

func checkRange(most int64) dbshared.Check {
	problem := fmt.Sprintf("it holds %d to %d; make the column bigint", -most-1, most)
	return func(v *vec.Vector, i int32) (string, string) {
		if v.Ints[i] > most || v.Ints[i] < -most-1 {
			return vec.CodeOverflow, problem
		}
		return "", ""
	}
}

// A real holds a value if the text that comes back reads as that value.
func checkReal(v *vec.Vector, i int32) (code, problem string) {
	var buffer [32]byte
	narrow := float64(float32(v.Floats[i]))
	back, _ := strconv.ParseFloat(vec.View(strconv.AppendFloat(buffer[:0], narrow, 'e', -1, 32)), 64) // infinity differs too
	if back != v.Floats[i] && narrow != v.Floats[i] {
		return vec.CodeTruncation, "it keeps about 7 digits; make the column double precision, or round the value"
	}
	return "", ""
}

func checkCents(v *vec.Vector, i int32) (code, problem string) {
	high, low := v.Words(i)
	if _, err := (decimal.Int128{Hi: high, Lo: uint64(low)}).Rescale(v.Type.Scale, 2); err != nil {
		return vec.CodeTruncation, "it keeps 2 decimals; make the column numeric, or round the value"
	}
	return "", ""
}

func checkText(oid uint32) dbshared.Check {
	return func(v *vec.Vector, i int32) (string, string) {
		if strings.IndexByte(v.Strs[i], 0) >= 0 {
			return vec.CodeEncoding, "PostgreSQL's text cannot hold the character U+0000; take it out with replace, or make the column bytea"
		}
		if oid == pgtype.NameOID && checkName(v.Strs[i]) != nil || oid == pgtype.QCharOID && len(v.Strs[i]) > 1 {
			return vec.CodeTruncation, "it is too long; make the column text"
		}
		return "", ""
	}
}

func checkFraction(digits int64) dbshared.Check {
	unit := decimal.Pow10[7-digits]
	problem := fmt.Sprintf("it keeps %d decimals of a second; cut the value with dateTrunc", digits)
	return func(v *vec.Vector, i int32) (string, string) {
		if v.Ints[i]%unit != 0 {
			return vec.CodeTruncation, problem
		}
		return "", ""
	}
}

// PostgreSQL counts from 2000-01-01.
const epochDays = 10957

var be = binary.BigEndian

func (f *field) appendBinary(dst []byte, v *vec.Vector, i int32) []byte {
	if v.IsNull(i) {
		return be.AppendUint32(dst, math.MaxUint32)
	}
	switch f.form {
	case asBool:
		return append(be.AppendUint32(dst, 1), byte(v.Ints[i]))
	case asInt16:
		return be.AppendUint16(be.AppendUint32(dst, 2), uint16(v.Ints[i]))
	case asInt32:
		return be.AppendUint32(be.AppendUint32(dst, 4), uint32(v.Ints[i]))
	case asInt64:
		return be.AppendUint64(be.AppendUint32(dst, 8), uint64(v.Ints[i]))
	case asFloat32:
		return be.AppendUint32(be.AppendUint32(dst, 4), math.Float32bits(float32(v.Floats[i])))
	case asFloat64:
		return be.AppendUint64(be.AppendUint32(dst, 8), math.Float64bits(v.Floats[i]))
	case asNumeric:
		high, low := v.Words(i)
		return appendNumeric(dst, decimal.Int128{Hi: high, Lo: uint64(low)}, f.scale)
	case asJSONB:
		const version = 1
		return append(append(be.AppendUint32(dst, uint32(1+len(v.Strs[i]))), version), v.Strs[i]...)
	case asDate:
		return be.AppendUint32(be.AppendUint32(dst, 4), uint32(v.Ints[i]-epochDays))
	case asTime:
		return be.AppendUint64(be.AppendUint32(dst, 8), uint64(v.Ints[i]/calendar.TicksPerMicrosecond))
	case asTimestamp:
		return be.AppendUint64(be.AppendUint32(dst, 8), uint64((v.Ints[i]-calendar.Join(epochDays, 0))/calendar.TicksPerMicrosecond))
	case asUUID:
		return be.AppendUint64(be.AppendUint64(be.AppendUint32(dst, 16), uint64(v.High[i])), uint64(v.Ints[i]))
	default:
		return append(be.AppendUint32(dst, uint32(len(v.Strs[i]))), v.Strs[i]...)
	}
}

// appendNumeric writes the count of digits, the weight of the first, the sign and the scale, and
// then the digits, which are in base 10,000 and meet at the decimal point.
func appendNumeric(dst []byte, value decimal.Int128, scale int) []byte {
	const base, negative = 10000, 0x4000
	var digits [12]uint16
	magnitude, first, fraction := value.Abs(), len(digits), (scale+3)/4
	high, low := uint64(magnitude.Hi), magnitude.Lo
	// The last digit takes the decimals that are left over, padded with zeros.
	padding := uint64(decimal.Pow10[fraction*4-scale])
	for divisor := base / padding; high|low != 0; divisor, padding = base, 1 {
		var rest uint64
		switch {
		case high == 0 && divisor == base:
			low, rest = low/base, low%base
		default:
			high, rest = high/divisor, high%divisor
			low, rest = bits.Div64(rest, low, divisor)
		}
		first--
		digits[first] = uint16(rest * padding)
	}
	count, sign := len(digits)-first, uint16(0)
	if value.Hi < 0 {
		sign = negative
	}
	dst = be.AppendUint32(dst, uint32(8+2*count))
	dst = be.AppendUint64(dst, uint64(count)<<48|uint64(uint16(count-fraction-1))<<32|uint64(sign)<<16|uint64(scale))
	for _, digit := range digits[first:] {
		dst = be.AppendUint16(dst, digit)
	}
	return dst
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

func (f *field) appendText(dst []byte, v *vec.Vector, i int32) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return append(dst, `\N`...)
	case kind == types.Bytes:
		return hex.AppendEncode(append(dst, `\\x`...), vec.Bytes(v.Strs[i]))
	case kind == types.String, kind == types.Path:
		return append(dst, copyEscapes.Replace(v.Strs[i])...)
	case f.oid == pgtype.TimestamptzOID:
		return scalar.AppendDateTimeOffset(dst, v.Ints[i], 0)
	}
	return f.formatter.Append(dst, v, i)
}
