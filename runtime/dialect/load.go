package dialect

import (
	"context"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// Column is a column of a real table.
type Column = scan.Column

// Names returns the names of columns.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// Load says which columns of a table are written, in the order of the batches' columns.
type Load struct {
	Table   string
	Columns []Column
	// Types are those of the vectors that Encode is given: each its column's Type where a
	// conversion leads there. NewLoader refuses any other that it cannot store.
	Types []types.Type
	// AllRejects asks Send to find every row that the database rejects and to load the
	// others. Without it, Send may stop at the first, and the transaction will be rolled back.
	AllRejects bool
	LoadOptions
}

// LoadOptions tune a load. The zero value is the database's default, and a dialect sees
// another only for its features. An identity column keeps its values if it is among the Columns.
type LoadOptions struct {
	// BatchRows ends a bulk after so many rows, and starts another in the same transaction.
	BatchRows int64
	// TableLock and FireTriggers are nil unless the package sets them.
	TableLock, FireTriggers *bool
	// NullsToDefaults is keep_nulls = false, and SkipConstraints is check_constraints = false.
	NullsToDefaults, SkipConstraints bool
	// Order promises that the rows come sorted by these columns of the table.
	Order []ir.Key
}

// Loader adds rows to a table by the database's fastest path that reports every bad one.
type Loader interface {
	// NewBulk returns an empty Bulk. It is safe for concurrent use.
	NewBulk() Bulk
	// Finish waits until the database has taken every row that was sent. More may follow.
	Finish(ctx context.Context) error
	// Close abandons the rows in flight.
	Close() error
}

// Bulk is some rows on their way to a table. It is used again and again, by one worker.
type Bulk interface {
	// Encode replaces the bulk's contents with the live rows of b, and adds a fault for each
	// value that its column would not hold exactly. It does not use the session, so workers
	// encode while another sends. The bulk keeps nothing of b.
	Encode(b *vec.Batch, faults *vec.Faults)
	// Send loads some of the encoded rows, named by their cells in b, inside the open
	// transaction. It adds a fault for each that the database rejects, in row order, and
	// returns how many the table's own rules dropped without complaint. Without AllRejects
	// it may return while the rows are in flight, as part of one long bulk; a rejection is then
	// an Error from a later call.
	Send(ctx context.Context, rows []int32, rejects *vec.Faults) (ignored int64, err error)
}
