// Package dialect is the one interface behind which databases differ.
package dialect

import (
	"context"
	"time"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// Database is what a connection that provides spec.ProvidesDatabase opens to. Making one
// contacts nothing. It is safe for concurrent use.
type Database interface {
	Speller
	// Open starts a session. With readOnly, it creates nothing, not even a missing file.
	Open(ctx context.Context, readOnly bool) (Session, error)
	Close() error
	Options() spec.DatabaseOptions
	Syntax() spec.SQLSyntax
	// Identity is equal for two connections to the same database. It holds no secret.
	Identity() string
	// SingleWriter is true if a writer locks the whole database. The runtime then queues
	// the steps that use it.
	SingleWriter() bool
	// QuoteName quotes one identifier, and QuoteTable a name that may have several parts.
	QuoteName(name string) string
	QuoteTable(name string) (string, error)
	// Placeholder spells argument number n, from 1. The numbers rise through a statement.
	Placeholder(n int) string
	// ColumnType spells the type of a column that holds every value of t exactly.
	ColumnType(t types.Type) (string, error)
}

// AlwaysWritable is a Database that has no read-only sessions. A preview reads it in a transaction
// that it rolls back.
type AlwaysWritable interface{ AlwaysWritable() }

// Session is one connection to a database. It is used by one goroutine at a time, and a
// call returns soon after its context ends. If a load is in flight, every call that needs the
// server first finishes it, and fails if that does; Rollback, RollbackTo and Close abandon it.
type Session interface {
	Changer
	// Exec runs one statement and returns the number of rows that it changed.
	Exec(ctx context.Context, statement string, args ...types.Typed) (int64, error)
	// Values runs one query and returns its few rows whole, as the types given.
	Values(ctx context.Context, query string, columns []types.Type, args ...types.Typed) ([][]types.Value, error)
	// HasTable reports whether a table exists.
	HasTable(ctx context.Context, name string) (bool, error)

	// Run runs one part of a script: a statement or, where GO ends batches, a batch.
	Run(ctx context.Context, part string, hear Listener, args ...types.Typed) error
	// Query starts one query. Its context lasts, and the session is busy, until Rows is closed.
	Query(ctx context.Context, query string, args ...types.Typed) (Rows, error)
	// DescribeQuery returns the Name and the Type of a query's columns without running it. Each takes null.
	DescribeQuery(ctx context.Context, query string, args ...types.Typed) ([]Column, error)

	// Tables returns the names of the tables and views.
	Tables(ctx context.Context) ([]string, error)
	// DescribeTable returns the columns of a table or a view, or none if it does not exist.
	DescribeTable(ctx context.Context, name string) ([]Column, error)
	// CreateTable makes a table that holds every value of the columns exactly. It does not commit
	// an open transaction, though without TransactionalDDL a rollback leaves the table there.
	CreateTable(ctx context.Context, name string, columns []types.Column) error
	// NewLoader prepares to add rows to a table, and changes nothing yet.
	NewLoader(ctx context.Context, load Load) (Loader, error)

	// Begin starts a transaction that writes. The isolation is one of spec.Options' or "".
	Begin(ctx context.Context, isolation string) error
	Commit(ctx context.Context) error
	// Rollback does nothing if the database has already ended the transaction.
	Rollback(ctx context.Context) error
	// InTransaction reports whether a transaction is open, also one that a script began.
	InTransaction() bool
	// Enclosed reports whether Begin has been called, and neither Commit nor Rollback since.
	Enclosed() bool
	Savepoint(ctx context.Context, name string) error
	// RollbackTo undoes the work since a savepoint and forgets it; Release keeps the work.
	RollbackTo(ctx context.Context, name string) error
	Release(ctx context.Context, name string) error

	// LimitLockWait makes a statement fail that waits longer than this for a lock.
	LimitLockWait(ctx context.Context, limit time.Duration) error

	// Broken reports whether the connection has been lost, or had to be dropped. It is never
	// opened again unasked.
	Broken() bool
	// Close ends the session, and so rolls back.
	Close() error
}
