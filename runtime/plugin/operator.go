package plugin

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

// Work is cut by data. A Source is cut into chunks; each worker claims one and takes it
// through every streaming component below, while it is in cache. A chunk's turn comes when
// all the chunks before it are done. So each component has a Reader or a Worker for each
// worker, which needs no lock for what it owns, nor for what it touches only in its turn.

// Flow is the dataflow, as one component sees it.
type Flow interface {
	Context
	// Name returns the component's name.
	Name() string
	// Inputs returns the columns of each input, and Outputs those of each output, in the
	// order of the kind's spec.
	Inputs() [][]types.Column
	Outputs() [][]types.Column
	// Reads reports whether anything reads an output, and ReadsErrors whether `.errors` is read.
	Reads(output int) bool
	ReadsErrors() bool
	// NeedsRecords reports whether a component below has its `.errors` read, which show raw records.
	NeedsRecords() bool
	// BatchRows is the most rows that a batch should have. Tests make it tiny, and a source
	// then makes its chunks tiny as well.
	BatchRows() int
	// Memory is the component's part of the run's budget. It is closed with the dataflow.
	Memory() *spill.Account
	// Compile prepares a row expression for one worker.
	Compile(e *ir.Expr, layout Layout) (Expression, error)
	// Note adds to a count in the summary, such as "blank lines skipped".
	Note(name string, add int64)
	// Progress says how many of a source's bytes are read.
	Progress(done, total int64)
	// Searched returns the source of an input that is OnDemand.
	Searched(input int) (Searchable, error)
	// Writes returns what the dataflow's components say of their changes to databases.
	Writes() []spec.Write
	// RunFolder returns a folder that lasts through every resume, until the run succeeds.
	RunFolder() string
	// Pin returns the value that it is given and stores it, unless an earlier attempt may have
	// committed rows: then it returns that attempt's. So a source can read the same rows in a replay.
	Pin(value []byte) []byte
	// ChangeFiles starts a plan for many files, as a task's does.
	ChangeFiles(folder spec.Path) (*FileChanges, error)
	// Target joins the transaction in which the dataflow writes to a connection.
	Target(spec.Connection, Participant) (Target, error)
}

// Layout says where an expression finds its columns.
type Layout func(input int, name string) int

// Expression is a compiled row expression. It belongs to one worker.
type Expression interface {
	// Eval computes the live rows of b. It adds a fault for each row that fails, in row
	// order, and returns the others. Both results last until the next call, and may be b's own.
	Eval(b *vec.Batch, faults *vec.Faults) (result *vec.Vector, good []int32)
}

// Output is where a Reader or a Worker sends rows. After an error, the caller returns it.
type Output interface {
	// Emit takes a batch through everything that reads an output. The batch is the
	// caller's again when Emit returns. An output that nothing reads only counts the rows.
	Emit(output int, b *vec.Batch) error
	// Reject sends bad rows to `.errors`, or else makes the dataflow fail once the rows
	// before the first of them have been emitted. The faults are Sorted, and b has the first
	// input's columns; a source's b needs only Len and Origin. Call it before Emit, for the
	// same cells.
	Reject(b *vec.Batch, faults vec.Faults) error
	// AwaitTurn waits for the chunk's turn, which lasts until the chunk is done.
	AwaitTurn() error
}

// Source gives rows. A Transform that is also a Source is read after its inputs have ended.
type Source interface {
	NewReader(Output) (Reader, error)
}

// Reader is one worker's part of a Source.
type Reader interface {
	// Claim takes the next chunk, and reports false if there is none. One Reader claims
	// at a time, so it should leave all the work that it can to Read.
	Claim() (bool, error)
	// Read emits the rows of the chunk that it claimed.
	Read() error
}

// Transform takes rows; a destination is one without outputs. Its inputs come one after
// the other: references first, then those of the `from` line in order.
type Transform interface {
	NewWorker(input int, out Output) (Worker, error)
}

// Worker is one worker's part of a Transform.
type Worker interface {
	// Process takes a batch that has at least one live row.
	Process(b *vec.Batch) error
}

// Flusher is a Worker with work that must be done in row order.
type Flusher interface {
	// Flush deals with all that Process has been given since the last call. It runs in the
	// chunk's turn, so while no other Flush of the dataflow does. It may Emit and Reject.
	Flush() error
}

// Settler is a Flusher that leaves long work for the end of a chunk, when no other worker waits for it.
type Settler interface{ Settle() }

// InputOrderer is a Transform that wants its inputs in an order of its own.
type InputOrderer interface{ InputOrder() []int }

// Spender is a Transform and a Source that may have nothing left to give when its inputs have ended.
type Spender interface{ Spent() bool }

// InputEnder is a Transform that is told when an input has no more rows, also if it had none.
type InputEnder interface{ EndInput(input int) error }

// A Source or a Transform that is an io.Closer is closed when the dataflow ends, however
// it does, before anything is committed or rolled back.

// Participant is a component that writes to a database.
type Participant interface {
	// Settle sends what it still holds back, and returns its progress: whatever it will need
	// in a replay to pass over the rows that it has written so far. It is called before each
	// commit on the connection, whichever participant asks for that.
	Settle() (progress []byte, err error)
}

// Target is an open transaction, shared by the dataflow's destinations on one connection.
// Its session is used only while the component is opened, in a turn, and in EndInput. The
// runtime makes the last commit, or rolls back.
type Target interface {
	Database() dialect.Database
	Session() dialect.Session
	// Committed returns the progress that an earlier attempt committed, or nil.
	Committed() []byte
	// Folder is for files that a replay needs beside the progress. It may not exist yet, and
	// goes when the run has succeeded.
	Folder() string
	// FeedsBack reports whether what an unfinished attempt committed may be among the input now,
	// because the dataflow also reads this database.
	FeedsBack() bool
	// Commit settles every participant, commits their rows with their progress, and begins anew.
	Commit() error
	// Nested reports whether the transaction is a container's, which outlasts the dataflow.
	Nested() bool
	// AfterRollback has a function called if the dataflow fails or is cancelled, once its own
	// transaction has ended.
	AfterRollback(func())
}
