package sqlkinds

import (
	"fmt"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
)

// fitting brings the values of one written column to the type of the table's.
type fitting struct {
	column    dialect.Column
	to        types.Type
	converter *convert.Converter // nil if the values pass as they are
}

func newFitting(from types.Type, column dialect.Column) (f fitting, err error) {
	f = fitting{column: column, to: from}
	to := column.Type.OrNull()
	// Between bytes and text a conversion spells hexadecimal digits, which is for the user to ask.
	if to.Kind == types.Invalid || (from.Kind == types.Bytes) != (to.Kind == types.Bytes) || !types.Convertible(from, to) {
		return f, nil
	}
	converter, err := convert.New(from, to)
	if err == nil && (!converter.Unchanged() || from.Kind != to.Kind) {
		f.to, f.converter = to, converter
	}
	return f, err
}

// apply returns the fitted values, which are v or else are in spare.
func (f *fitting) apply(v, spare *vec.Vector, rows []int32, faults *vec.Faults) *vec.Vector {
	before := len(*faults)
	if v.HasNulls && !f.column.Type.Nullable {
		for _, i := range rows {
			if v.IsNull(i) {
				faults.Add(i, vec.CodeNull, "the value is null, which the table's column does not allow; give a default with ??")
			}
		}
	}
	if f.converter != nil {
		if v.Type.Kind == types.String && f.to.Kind.Numeric() {
			f.refuseLeadingZeros(v, rows, faults)
		}
		spare.Reset(v.Len())
		f.converter.Convert(spare, v, rows, faults)
		v = spare
	}
	(*faults)[before:].Blame(f.column.Name)
	return v
}

// refuseLeadingZeros keeps a code such as 01234 from becoming a number that nobody asked for.
func (f *fitting) refuseLeadingZeros(v *vec.Vector, rows []int32, faults *vec.Faults) {
	for _, i := range rows {
		if v.IsNull(i) {
			continue
		}
		if text := strings.TrimSpace(v.Strs[i]); len(text) > 1 && text[0] == '0' && '0' <= text[1] && text[1] <= '9' {
			faults.Add(i, vec.CodeTruncation, fmt.Sprintf("%.80q would lose its leading zeros in the table's %s column; give the table a text column, or convert the value to a number", text, f.column.Declared))
		}
	}
}
