package dialect

import (
	"context"

	"pkgflow/compiler/types"
)

// The features that a connection kind may list in spec.About. Each is named as the property
// or the kind that needs it, and to use one that the connection lacks is a compile error.
const (
	FeatureBatchRows        = "batch_rows"
	FeatureTableLock        = "table_lock"
	FeatureKeepIdentity     = "keep_identity"
	FeatureKeepNulls        = "keep_nulls"
	FeatureCheckConstraints = "check_constraints"
	FeatureFireTriggers     = "fire_triggers"
	FeatureOrder            = "order"
	FeatureOut              = "out"
	FeatureSwitchPartition  = "switch_partition"
	FeatureChanges          = "cdc"
)

// Speller spells the parts of set-based SQL that differ between databases. Tables and columns
// are given already quoted.
type Speller interface {
	// UpdateFrom changes the rows of Join's table that have a partner. Each Set's Value may
	// read both, as t.x and s.x.
	UpdateFrom(join Join, sets []Set) string
	// DeleteFrom deletes the rows of Join's table that have a partner.
	DeleteFrom(join Join) string
	// Differs is a condition that is true, and never null, where two values of a column's type
	// are not exactly the same: null differs from all but null, and case, accents and trailing
	// spaces count whatever the collation says.
	Differs(a, b string, column Column) string
	// TransactionalDDL is false if creating, altering or truncating a table commits.
	TransactionalDDL() bool
}

// Join pairs the rows of Table, called t, with those of Stage, called s, where On holds.
type Join struct {
	Table, Stage, On string
	// Key, if set, lists columns of both that On demands to be equal. It only helps the planner.
	Key string
}

// Set gives a column, named without its table, an SQL expression.
type Set struct{ Column, Value string }

// Changer is the part of a Session that changes tables wholesale.
type Changer interface {
	// CreateStage makes an empty table that only this session sees, without committing, and
	// returns a name for QuoteTable, DescribeTable and NewLoader. It has the columns `like` of a
	// table, with their exact types and collations but nullable and with no identity, default or
	// constraint, and then the extra ones. A statement may name it only once, as MySQL demands.
	CreateStage(ctx context.Context, table string, like []Column, extra []types.Column) (string, error)
	// TuneStage readies a filled stage for joins on some of its columns, as by statistics or an index.
	TuneStage(ctx context.Context, stage string, key []Column) error
	// ClearStage empties a stage and DropStage removes it. Neither commits.
	ClearStage(ctx context.Context, stage string) error
	DropStage(ctx context.Context, stage string) error
	// InsertFrom runs `insert into table (columns) query`, and returns the number of rows. It
	// keeps the values that it is given for an identity column.
	InsertFrom(ctx context.Context, table string, columns []Column, query string, args ...types.Typed) (int64, error)

	// Truncate empties a table by the fastest means that a rollback undoes.
	Truncate(ctx context.Context, table string) error
	// Indexes returns those of a table that a load can do without: the ones in use that enforce
	// nothing, that nothing depends on and that do not hold the rows.
	Indexes(ctx context.Context, table string) ([]Index, error)
	// Prepare readies a statement that is run for many rows.
	Prepare(ctx context.Context, statement string, args []types.Type) (Statement, error)
}

// Index says how to take an index out of use and bring it back. Restore may be run again
// after it has succeeded.
type Index struct {
	Name    string `json:"name"`
	Suspend string `json:"suspend"`
	Restore string `json:"restore"`
}

// Statement is a prepared statement. A failure that is the fault of its values is an Error
// with Rejected set; the caller then rolls back to a savepoint if it wants to go on.
type Statement interface {
	Run(ctx context.Context, hear Listener, args []types.Value) error
	Close() error
}

// Caller is a Session with FeatureOut.
type Caller interface {
	// Call is Run for a part in which the arguments at the places `out` are output parameters,
	// or take a return value. It returns their last values, as the arguments' types.
	Call(ctx context.Context, part string, hear Listener, args []types.Typed, out []int) ([]types.Value, error)
}

// Switcher is a Session with FeatureSwitchPartition.
type Switcher interface {
	// SwitchPartition makes the rows of a work table one partition of a table, inside the open
	// transaction and without copying them.
	SwitchPartition(ctx context.Context, p Partition) error
}

// Partition is the part of Table that holds the keys from From up to, but not including, To.
type Partition struct {
	Table, WorkTable string
	From, To         types.Typed
	// Replace throws away the rows that the partition has; without it, to have any is an error.
	Replace bool
}
