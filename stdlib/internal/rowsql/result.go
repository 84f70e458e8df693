package rowsql

import (
	"errors"
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/loading"
)

// result gathers the output values of one row's statements. Only their end tells which result is
// the last, so one that does not fit is no error until then.
type result struct {
	columns outputs
	values  []types.Value
	// wanted are the columns that come from a result, and places theirs among all.
	wanted []types.Column
	places []int

	batch  *vec.Batch
	faults vec.Faults
	misfit error
}

var errNoResult = errors.New("no statement gave a result for the command's columns; add a select or a returning clause")

func newResult(columns outputs) *result {
	r := &result{columns: columns, values: make([]types.Value, len(columns))}
	for i, column := range columns.Columns() {
		if !columns[i].Options.Out {
			r.wanted, r.places = append(r.wanted, column), append(r.places, i)
		}
	}
	r.batch = vec.NewBatch(r.wanted)
	return r
}

func (r *result) reset() {
	if r.misfit = nil; len(r.wanted) > 0 {
		r.misfit = errNoResult
	}
}

// read is a dialect.Listener's Result.
func (r *result) read(rows dialect.Rows) error {
	var from []int
	if from, r.misfit = loading.MatchColumns(types.Names(r.wanted), rows.Columns(), "the query's result"); r.misfit != nil {
		return nil //nolint:nilerr // judge reports it if this result is the last
	}
	r.faults = r.faults[:0]
	if err := rows.Fetch(r.batch, from, 2, &r.faults); err != nil {
		return err
	}
	found := r.batch.Len
	for i, place := range r.places {
		if r.values[place] = (types.Value{Null: true}); found > 0 && len(r.faults) == 0 {
			r.values[place] = r.batch.Cols[i].Value(0)
		}
	}
	// A long value ends a fetch early.
	if found == 1 && len(r.faults) == 0 {
		if err := rows.Fetch(r.batch, from, 1, &r.faults); err != nil {
			return err
		}
		found += r.batch.Len
	}
	if found > 1 {
		r.faults = append(r.faults[:0], vec.Fault{Code: codeResult, Message: "the result has several rows; narrow the query"})
	}
	for _, column := range r.wanted {
		if found == 0 && !column.Type.Nullable {
			r.faults = append(r.faults, vec.Fault{Column: column.Name, Code: vec.CodeNoMatch,
				Message: fmt.Sprintf("the result has no row; if that is no mistake, declare the column as %s", column.Type.OrNull())})
		}
	}
	return nil
}

// judge returns what makes the row a bad one, or an error if the query would fit no row.
func (r *result) judge() (*vec.Fault, error) {
	if r.misfit != nil {
		return nil, &plugin.Error{Code: codeResult, Err: r.misfit}
	}
	if len(r.faults) > 0 {
		return &r.faults[0], nil
	}
	for i, column := range r.columns {
		if r.values[i].Null && !column.Type.Nullable {
			return &vec.Fault{Column: column.Name, Code: vec.CodeNull,
				Message: fmt.Sprintf("the output parameter is null; if that is no mistake, declare the column as %s", column.Type.OrNull())}, nil
		}
	}
	return nil, nil
}
