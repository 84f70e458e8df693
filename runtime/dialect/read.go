package dialect

import "pkgflow/runtime/vec"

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
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }
