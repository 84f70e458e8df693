package sqlite

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

// cell is a value that is ready to bind. Its word is an integer, the bits of a float, or the
// place of a text or a blob in the bulk's bytes.
type cell struct {
	word   int64
	length uint32
	class  sqlite3.Datatype
}

func integerCell(n int64) cell { return cell{class: sqlite3.INTEGER, word: n} }
func realCell(f float64) cell  { return cell{class: sqlite3.FLOAT, word: int64(math.Float64bits(f))} }

// An encoder makes the cell of a value that is not null, or says why its column would change it.
type encoder func(b *bulk, v *vec.Vector, i int32) (c cell, problem string)

// floatDigits is how many digits of a decimal are sure to survive as a float.
const floatDigits = 15

func encoderFor(t types.Type, column dialect.Column, leaning affinity) (encoder, error) {
	keepsText := leaning == textAffinity || leaning == noAffinity
	switch kind := t.Kind; {
	case kind == types.Int && leaning == realAffinity:
		return encodeIntegerAsReal, nil
	case kind == types.Int, kind == types.Bool, kind == types.Null:
		return func(_ *bulk, v *vec.Vector, i int32) (cell, string) { return integerCell(v.Ints[i]), "" }, nil
	case kind == types.Float && leaning != textAffinity:
		return func(_ *bulk, v *vec.Vector, i int32) (cell, string) { return realCell(v.Floats[i]), "" }, nil
	case kind == types.Decimal && !keepsText:
		return decimalAsNumber(t, leaning), nil
	case (kind == types.String || kind == types.Path) && !keepsText:
		return textAmongNumbers(leaning), nil
	case kind >= types.List, kind != types.String && (leaning == integerAffinity || leaning == realAffinity):
		return nil, fmt.Errorf("column %s is %s, which does not hold a %s; convert the value, or change the column", column.Name, column.Declared, t.NotNull())
	case kind == types.Bytes:
		return func(b *bulk, v *vec.Vector, i int32) (cell, string) { return b.keep(sqlite3.BLOB, v.Strs[i]), "" }, nil
	}
	formatter, err := convert.NewFormatter(t, convert.Options{})
	return func(b *bulk, v *vec.Vector, i int32) (cell, string) {
		start := len(b.bytes)
		b.bytes = formatter.Append(b.bytes, v, i)
		return b.tail(sqlite3.TEXT, start), ""
	}, err
}

func encodeIntegerAsReal(_ *bulk, v *vec.Vector, i int32) (cell, string) {
	if !exactAsFloat(v.Ints[i]) {
		return cell{}, "a float would round it; make the column INTEGER"
	}
	return integerCell(v.Ints[i]), ""
}

func decimalAsNumber(t types.Type, leaning affinity) encoder {
	problem := fmt.Sprintf("SQLite would keep only %d digits of it; make the column DECIMAL_TEXT(%d,%d) or TEXT, or round the value", floatDigits, t.Precision, t.Scale)
	return func(b *bulk, v *vec.Vector, i int32) (cell, string) {
		high, low := v.Words(i)
		value := decimal.Int128{Hi: high, Lo: uint64(low)}
		if value.FitsPrecision(floatDigits) {
			return realCell(value.Float64(t.Scale)), ""
		}
		if whole, err := value.Rescale(t.Scale, 0); err == nil && leaning != realAffinity {
			if n, fits := whole.Int64(); fits {
				return integerCell(n), ""
			}
		}
		b.scratch = value.Abs().Append(b.scratch[:0], 0)
		if len(strings.TrimRight(vec.View(b.scratch), "0")) > floatDigits {
			return cell{}, problem
		}
		return realCell(value.Float64(t.Scale)), ""
	}
}

// numberLike matches the texts that a numeric column turns into numbers, which it does even
// if a zero byte and more follow.
var numberLike = regexp.MustCompile(`^[\s\v]*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[\s\v]*(\x00|$)`)

// textAmongNumbers takes text that stays text, or that its number spells again.
func textAmongNumbers(leaning affinity) encoder {
	return func(b *bulk, v *vec.Vector, i int32) (cell, string) {
		text := v.Strs[i]
		if !numberLike.MatchString(text) {
			if leaning != numericAffinity {
				return cell{}, "it is not a number; correct the value, or make the column TEXT"
			}
			return b.keep(sqlite3.TEXT, text), ""
		}
		if n, ok := scalar.QuickInt(text); ok && (leaning != realAffinity || exactAsFloat(n)) {
			if b.scratch = scalar.AppendInt(b.scratch[:0], n); string(b.scratch) == text {
				return integerCell(n), ""
			}
		} else if f, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(f) < 1<<53 {
			if b.scratch = scalar.AppendFloat(b.scratch[:0], f, '.'); string(b.scratch) == text {
				return realCell(f), ""
			}
		}
		return cell{}, "SQLite would turn this text into a number that is spelled otherwise; make the column TEXT, or convert the value to a number"
	}
}

// bulk holds the cells of a batch, row after row.
type bulk struct {
	*loader
	cells          []cell
	bytes, scratch []byte
}

func (b *bulk) keep(class sqlite3.Datatype, text string) cell {
	start := len(b.bytes)
	b.bytes = append(b.bytes, text...)
	return b.tail(class, start)
}

func (b *bulk) tail(class sqlite3.Datatype, start int) cell {
	return cell{class: class, word: int64(start), length: uint32(len(b.bytes) - start)}
}

func (b *bulk) Encode(batch *vec.Batch, faults *vec.Faults) {
	width := len(b.encoders)
	b.cells, b.bytes = slices.Grow(b.cells[:0], batch.Len*width)[:batch.Len*width], b.bytes[:0]
	for c, encode := range b.encoders {
		v, column := batch.Cols[c], b.load.Columns[c]
		for _, i := range batch.Rows {
			encoded, problem := cell{class: sqlite3.NULL}, ""
			if !v.IsNull(i) {
				encoded, problem = encode(b, v, i)
			}
			b.cells[int(i)*width+c] = encoded
			if problem != "" {
				message := fmt.Sprintf("cannot store %.80q in a %s column: %s", convert.Format(v.Value(i), v.Type), column.Declared, problem)
				*faults = append(*faults, vec.Fault{Row: i, Column: column.Name, Code: vec.CodeTruncation, Message: message})
			}
		}
	}
}
