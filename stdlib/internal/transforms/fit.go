package transforms

import (
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
)

// Fitter converts columns to the types of their namesakes. One that is missing is null.
type Fitter struct {
	wanted     []types.Column
	places     []int
	converters []*convert.Converter
	owned      []*vec.Vector
	result     []*vec.Vector
}

// NewFitter returns one for a worker whose batches have some columns.
func NewFitter(have, wanted []types.Column) (*Fitter, error) {
	f := &Fitter{
		wanted: wanted, owned: vec.NewBatch(wanted).Cols, result: make([]*vec.Vector, len(wanted)),
		places: make([]int, len(wanted)), converters: make([]*convert.Converter, len(wanted)),
	}
	for c, column := range wanted {
		if f.places[c] = types.Index(have, column.Name); f.places[c] < 0 {
			continue
		}
		var err error
		if f.converters[c], err = convert.New(have[f.places[c]].Type, column.Type); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return f, nil
}

// Apply returns the wanted columns in the cells of b. They last until the next call.
func (f *Fitter) Apply(b *vec.Batch, faults *vec.Faults) []*vec.Vector {
	for c, converter := range f.converters {
		column := f.owned[c]
		switch {
		case converter == nil:
			column.Fill(b.Len, vec.Value{Null: true})
		case converter.Unchanged():
			column = b.Cols[f.places[c]]
		default:
			before := len(*faults)
			column.Reset(b.Len)
			converter.Convert(column, b.Cols[f.places[c]], b.Rows, faults)
			(*faults)[before:].Blame(f.wanted[c].Name)
		}
		f.result[c] = column
	}
	return f.result
}
