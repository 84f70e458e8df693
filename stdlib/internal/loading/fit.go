package loading

import (
	"fmt"
	"strconv"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
)

// fitter brings written columns to the types of a table's. It belongs to one worker.
type fitter struct {
	fittings []fitting
	fitted   vec.Batch
}

// newFitter pairs each written column with the real one in the same place. A null is a bad value
// where the real one's Type is not nullable.
func newFitter(written []types.Column, columns []dialect.Column) (*fitter, error) {
	f := &fitter{fittings: make([]fitting, len(columns))}
	for i, column := range columns {
		var err error
		if f.fittings[i], err = newFitting(written[i].Type, column); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// fittedTypes returns those of the fitted vectors, for dialect.Load.
func (f *fitter) fittedTypes() []types.Type {
	list := make([]types.Type, len(f.fittings))
	for i := range f.fittings {
		list[i] = f.fittings[i].to
	}
	return list
}

// fit returns b's rows for Bulk.Encode, and adds faults in no order. The result lasts until the next call.
func (f *fitter) fit(b *vec.Batch, faults *vec.Faults) *vec.Batch {
	f.fitted = vec.Batch{Cols: f.fitted.Cols[:0], Len: b.Len, Rows: b.Rows}
	for i := range f.fittings {
		f.fitted.Cols = append(f.fitted.Cols, f.fittings[i].apply(b.Cols[i], b.Rows, faults))
	}
	return &f.fitted
}

// fitting brings the values of one written column to the type of the table's.
type fitting struct {
	column    dialect.Column
	to        types.Type
	converter *convert.Converter // nil if the values pass as they are
	spare     *vec.Vector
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
		f.to, f.converter, f.spare = to, converter, vec.New(to)
	}
	return f, err
}

// apply returns the fitted values, which are v or else last until the next call.
func (f *fitting) apply(v *vec.Vector, rows []int32, faults *vec.Faults) *vec.Vector {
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
		f.spare.Reset(v.Len())
		f.converter.Convert(f.spare, v, rows, faults)
		if f.to.Kind == types.Float && (v.Type.Kind == types.Int || v.Type.Kind == types.Decimal) {
			f.refuseRounding(v, rows, faults)
		}
		v = f.spare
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

// refuseRounding lets a number become a float only if it can be read back: the float's
// shortest spelling, or for a whole number its exact value, is the number.
func (f *fitting) refuseRounding(v *vec.Vector, rows []int32, faults *vec.Faults) {
	const alwaysHeld = 1e15
	for _, i := range rows {
		if v.IsNull(i) {
			continue
		}
		if high, low := v.Words(i); high == low>>63 && -alwaysHeld < low && low < alwaysHeld {
			continue
		}
		text, float := convert.Format(v.Value(i), v.Type), f.spare.Floats[i]
		if strings.Contains(text, ".") {
			text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
		shortest := strconv.FormatFloat(float, 'f', -1, 64)
		if text != shortest && text != strconv.FormatFloat(float, 'f', 0, 64) {
			faults.Add(i, vec.CodeTruncation, fmt.Sprintf("%s would be rounded to %s in the table's %s column; give the table an exact column, or convert the value to a float", text, shortest, f.column.Declared))
		}
	}
}
