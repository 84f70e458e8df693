package sqlserver

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

// bulk holds the cells of a batch, row after row, as the driver takes them.
type bulk struct {
	*loader
	cells []any
	// bytes backs the cells. It is never nil, for the driver would send a nil slice as null.
	bytes, scratch []byte
}

// misfit says why a column would not hold a value exactly.
type misfit struct{ code, reason string }

// An encoder makes the cell of a value that is not null.
type encoder func(b *bulk, v *vec.Vector, i int32) (any, *misfit)

func (b *bulk) Encode(batch *vec.Batch, faults *vec.Faults) {
	width := len(b.encoders)
	b.cells, b.bytes = slices.Grow(b.cells[:0], batch.Len*width)[:batch.Len*width], b.bytes[:0]
	for c, encode := range b.encoders {
		v, column := batch.Cols[c], &b.columns[c]
		for _, i := range batch.Rows {
			var cell any
			var bad *misfit
			if !v.IsNull(i) {
				cell, bad = encode(b, v, i)
			} else if !column.Type.Nullable {
				// The driver would write no bytes for it, and every later value would slip.
				bad = &misfit{vec.CodeNull, "it is NOT NULL; give a default with ??"}
			}
			b.cells[int(i)*width+c] = cell
			if bad != nil {
				message := fmt.Sprintf("cannot store %s in a %s column: %s", show(v, i), column.Declared, bad.reason)
				*faults = append(*faults, vec.Fault{Row: i, Column: column.Name, Code: bad.code, Message: message})
			}
		}
	}
}

func show(v *vec.Vector, i int32) string {
	if v.Type.Kind == types.String && !v.IsNull(i) {
		return fmt.Sprintf("%.80q", v.Strs[i])
	}
	return fmt.Sprintf("%.80s", convert.Format(v.Value(i), v.Type))
}

// encoderFor is given the type that the column has in a result, which the driver will declare.
func encoderFor(t types.Type, c column, sentAs string) (encoder, error) {
	switch kind := c.Type.Kind; {
	case c.encrypted:
		return nil, fmt.Errorf("column %s is Always Encrypted, which is not supported; leave it out", c.Name)
	case kind == types.Invalid:
		return nil, fmt.Errorf("column %s is %s, which a bulk copy cannot fill; load a table that has another type there, and insert from it in an sql task", c.Name, c.Declared)
	case t.Kind == types.Null:
		return func(*bulk, *vec.Vector, int32) (any, *misfit) { return nil, nil }, nil
	case kind == types.String && (t.Kind == types.String || t.Kind == types.Path):
		return textEncoder(c, sentAs)
	case kind != t.Kind:
		return nil, fmt.Errorf("column %s is %s, which does not hold %s values; convert the value, or change the column", c.Name, c.Declared, t.NotNull())
	}
	switch t.Kind {
	case types.Bool:
		return func(_ *bulk, v *vec.Vector, i int32) (any, *misfit) { return v.Ints[i] != 0, nil }, nil
	case types.Int:
		return integerEncoder(c), nil
	case types.Float:
		return floatEncoder(c), nil
	case types.Decimal:
		return decimalEncoder(t, c), nil
	case types.Bytes:
		return bytesEncoder(c), nil
	case types.UUID:
		return encodeUUID, nil
	}
	return timeEncoder(c), nil
}

// ranges holds the limits of the types that are stored as integers, without their scale.
var ranges = map[string][2]int64{
	"tinyint": {0, math.MaxUint8}, "smallint": {math.MinInt16, math.MaxInt16},
	"int": {math.MinInt32, math.MaxInt32}, "bigint": {math.MinInt64, math.MaxInt64},
	"smallmoney": {math.MinInt32, math.MaxInt32}, "money": {math.MinInt64, math.MaxInt64},
}

func outside(least, most string) *misfit {
	return &misfit{vec.CodeOverflow, fmt.Sprintf("its range is %s to %s; correct the value, or widen the column", least, most)}
}

func integerEncoder(c column) encoder {
	least, most := ranges[c.base][0], ranges[c.base][1]
	overflow := outside(strconv.FormatInt(least, 10), strconv.FormatInt(most, 10))
	return func(_ *bulk, v *vec.Vector, i int32) (any, *misfit) {
		if n := v.Ints[i]; least <= n && n <= most {
			return n, nil
		}
		return nil, overflow
	}
}

// floatEncoder lets a real take the floats that it gives back with the same digits, such as 0.1.
func floatEncoder(c column) encoder {
	overflow := outside("-3.4028235e+38", "3.4028235e+38")
	rounded := &misfit{vec.CodeTruncation, "it keeps about 7 digits; round the value, or make the column float"}
	isReal := c.base == "real"
	return func(b *bulk, v *vec.Vector, i int32) (any, *misfit) {
		f := v.Floats[i]
		if !isReal || float64(float32(f)) == f {
			return f, nil
		}
		if math.Abs(f) > 3.4028235e+38 {
			return nil, overflow
		}
		b.scratch = strconv.AppendFloat(b.scratch[:0], float64(float32(f)), 'e', -1, 32)
		if back, err := strconv.ParseFloat(vec.View(b.scratch), 64); err != nil || back != f {
			return nil, rounded
		}
		return f, nil
	}
}

// decimalEncoder gives digits, the one form that the driver scales correctly.
func decimalEncoder(t types.Type, c column) encoder {
	overflow := &misfit{vec.CodeOverflow, fmt.Sprintf("it has room for %d digits before the point; correct the value, or widen the column", c.precision-c.scale)}
	rounded := &misfit{vec.CodeTruncation, fmt.Sprintf("it keeps %d decimals; round the value, or widen the column", c.scale)}
	limits, isMoney := ranges[c.base]
	least, most := decimal.FromInt64(limits[0]), decimal.FromInt64(limits[1])
	if isMoney {
		overflow = outside(least.Text(c.scale), most.Text(c.scale))
	}
	return func(b *bulk, v *vec.Vector, i int32) (any, *misfit) {
		high, low := v.Words(i)
		value, err := decimal.Int128{Hi: high, Lo: uint64(low)}.Rescale(t.Scale, c.scale)
		switch {
		case err != nil && t.Scale > c.scale:
			return nil, rounded
		case err != nil, !value.FitsPrecision(c.precision), isMoney && (value.Cmp(least) < 0 || value.Cmp(most) > 0):
			return nil, overflow
		}
		start := len(b.bytes)
		b.bytes = value.Append(b.bytes, c.scale)
		return vec.View(b.bytes[start:]), nil
	}
}

func bytesEncoder(c column) encoder {
	return func(b *bulk, v *vec.Vector, i int32) (any, *misfit) {
		size := len(v.Strs[i])
		if bad := c.checkSize(size, 1, "bytes"); bad != nil {
			return nil, bad
		}
		if c.base == "binary" && size < c.size {
			return nil, &misfit{vec.CodeTruncation, fmt.Sprintf("it has %d bytes, and zeros would be added; pad the value, or make the column varbinary", size)}
		}
		b.bytes = append(b.bytes, v.Strs[i]...)
		return b.bytes[len(b.bytes)-size:], nil
	}
}

// checkSize compares a size in bytes with the column's, and words a misfit in units of some bytes.
func (c *column) checkSize(size, unit int, units string) *misfit {
	limit := c.size
	if limit < 0 {
		limit = math.MaxInt32
	}
	if size <= limit {
		return nil
	}
	return &misfit{vec.CodeTruncation, fmt.Sprintf("it takes %d %s, and there is room for %d; shorten the value, or widen the column", size/unit, units, limit/unit)}
}

func encodeUUID(b *bulk, v *vec.Vector, i int32) (any, *misfit) {
	high, low := v.Words(i)
	b.bytes = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b.bytes, uint64(high)), uint64(low))
	id := b.bytes[len(b.bytes)-16:]
	swapUUID(id)
	return id, nil
}

// swapUUID changes between the order in which a uuid is written and that in which it travels.
func swapUUID(id []byte) {
	slices.Reverse(id[:4])
	slices.Reverse(id[4:6])
	slices.Reverse(id[6:8])
}
