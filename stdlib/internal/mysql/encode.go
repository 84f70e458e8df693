package mysql

import (
	"encoding/hex"
	"fmt"
	"strconv"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/dbshared"
)

// field writes one column as SQL literals.
type field struct {
	column
	// check is nil if the column holds every value.
	check   dbshared.Check
	literal func(dst []byte, v *vec.Vector, i int32) []byte
	// insertOnly is set if LOAD DATA would read the literal otherwise than INSERT does.
	insertOnly bool
}

func newField(c column, t types.Type) (field, error) {
	kind, wanted := t.Kind, c.Type.Kind
	if kind == types.Path {
		kind = types.String
	}
	switch {
	case kind == wanted, kind == types.Null, kind == types.String && wanted == types.Invalid, kind == types.Bytes && wanted == types.Invalid:
	case kind == types.DateTime && c.base == "timestamp", kind == types.Int && wanted == types.Bool, kind == types.Bool && wanted == types.Int:
	default:
		return field{}, fmt.Errorf("column %s is %s, which does not hold a %s; convert the value, or change the column", c.Name, c.Declared, t.NotNull())
	}
	f := field{column: c, check: c.checkOf(kind), insertOnly: kind == types.Bytes || c.base == "bit"}
	formatter, err := convert.NewFormatter(t, convert.Options{})
	switch kind {
	case types.Bool, types.Int:
		f.literal = func(dst []byte, v *vec.Vector, i int32) []byte { return scalar.AppendInt(dst, v.Ints[i]) }
	case types.Decimal:
		f.literal = formatter.Append
	case types.Float:
		f.literal = func(dst []byte, v *vec.Vector, i int32) []byte {
			return strconv.AppendFloat(dst, v.Floats[i], 'e', -1, 64)
		}
	case types.String:
		f.literal = appendString
	case types.Bytes:
		f.literal = func(dst []byte, v *vec.Vector, i int32) []byte {
			return append(hex.AppendEncode(append(dst, "x'"...), vec.Bytes(v.Strs[i])), '\'')
		}
	case types.DateTimeOffset:
		f.literal = func(dst []byte, v *vec.Vector, i int32) []byte {
			return append(scalar.AppendDateTime(append(dst, '\''), v.Ints[i]), '\'')
		}
	default:
		f.literal = func(dst []byte, v *vec.Vector, i int32) []byte {
			return append(formatter.Append(append(dst, '\''), v, i), '\'')
		}
	}
	return f, err
}

func appendString(dst []byte, v *vec.Vector, i int32) []byte {
	text, done := v.Strs[i], 0
	dst = append(dst, '\'')
	for at := range len(text) {
		if text[at] == '\'' || text[at] == '\\' {
			dst, done = append(dst, text[done:at+1]...), at // so that it is written twice
		}
	}
	return append(append(dst, text[done:]...), '\'')
}
