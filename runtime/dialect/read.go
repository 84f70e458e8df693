package dialect

import (
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// Rows is a result that is read as it arrives.
type Rows interface {
	// Columns returns the names of the result's columns.
	Columns() []string
	// Fetch resets b and fills it with up to limit rows; none means that the result has ended.
	// Column i of b takes the result's column from[i]. A value that does not fit its vector's
	// type exactly adds a fault, one to a row and in row order, which names the result's column.
	// If b has an Origin, its Records then hold the text of the rows that have a fault.
	Fetch(b *vec.Batch, from []int, limit int, faults *vec.Faults) error
	Close() error
}

// Listener hears what a script gives back. Either function may be nil.
type Listener struct {
	// Result is called for each result, also an empty one. The session skips the rows that it
	// leaves unread and closes them. An error ends the script.
	Result func(Rows) error
	// Message is called for what the server says by the way, such as PRINT and NOTICE.
	Message func(text string, warning bool)
}

// Error is a database's refusal of a statement.
type Error struct {
	// Line is the line of the statement that the database blames, from 1, or else 0.
	Line    int
	Message string
	Cause   error
	// Transient is set if the statement is not at fault and may succeed later, as after a
	// lock or a full disk.
	Transient bool
	// Rejected is set if the values of a row are at fault, as when they break a constraint.
	Rejected bool
	// Row is the row of a Loader that the database blames, counted from 1 over all that it has
	// been sent, or else 0.
	Row int64
	// Column is the one that the database blames, if it names one.
	Column string
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// Collect reads rows whole, as Fetch would, and fails at the first bad value. It stops after
// limit rows, unless that is 0.
func Collect(rows Rows, columns []types.Column, from []int, limit int) ([][]types.Value, error) {
	const rowsPerFetch = 64
	var (
		all    [][]types.Value
		faults vec.Faults
	)
	for b := vec.NewBatch(columns); limit == 0 || len(all) < limit; {
		wanted := rowsPerFetch
		if limit > 0 {
			wanted = min(wanted, limit-len(all))
		}
		if err := rows.Fetch(b, from, wanted, &faults); err != nil || b.Len == 0 {
			return all, err
		}
		if len(faults) > 0 {
			return nil, fmt.Errorf("row %d, column %s: %s", len(all)+int(faults[0].Row)+1, faults[0].Column, faults[0].Message)
		}
		for _, i := range b.Rows {
			row := make([]types.Value, len(columns))
			for c, column := range b.Cols {
				row[c] = column.Value(i)
			}
			all = append(all, row)
		}
	}
	return all, nil
}
