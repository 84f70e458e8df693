// Package plugin is what an implementation of a kind or a function is written against,
// and the registry that binds each to its declaration.
package plugin

import (
	"context"
	"fmt"
	"io"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
)

// Connection is what a connection kind opens to, such as a dialect.Database.
type Connection interface{ Close() error }

// Context is the run, as one attempt of one step sees it. It is safe for concurrent use.
type Context interface {
	context.Context
	// Dir returns the folder of the package.
	Dir() string
	// Show returns a path as messages give it: from the package's folder, if it is below that.
	Show(path spec.Path) string
	// Bundled returns a source file, such as spec.Checker's ReadFile reads, if the package was built
	// with it. The disk may then lack the file, or have another version.
	Bundled(path spec.Path) (data []byte, ok bool)
	// Eval evaluates an expression that reads no column.
	Eval(*ir.Expr) (types.Value, error)
	// Lookup reads a value in scope by its written name, such as "total" or "event.source".
	Lookup(name string) (types.Typed, error)
	// Assign gives a variable a value of its own type. All that a step assigns takes
	// effect at once, if and when it succeeds.
	Assign(target ir.Ref, value types.Value)
	// Log sends a message to the event stream. A warning also visits the handlers.
	Log(level event.Level, message string)
	// Touch tells the catalog of something that the step reads or writes. The runtime fills in what it
	// knows of the component, the connection and a local file. See ReadsFile, ReadsTable and WritesTable.
	Touch(in spec.Connection, d event.Dataset)

	// Connection returns an open connection, which the runtime closes.
	Connection(spec.Connection) (Connection, error)
	// Session returns a database session that the runtime closes or takes back when the
	// step ends. It is that of the enclosing transaction, if there is one.
	Session(spec.Connection) (dialect.Database, dialect.Session, error)
	// CreateFile starts a file that appears whole when the step, or the transaction around
	// it, succeeds, and otherwise not at all. It creates missing folders.
	CreateFile(FileOptions) (io.Writer, error)
}

// TaskContext is the Context of a task.
type TaskContext interface {
	Context
	PartDescriber
	// Call runs a child package. Its outputs become those of the step.
	Call(path spec.Path, arguments spec.Arguments) error
	// ChangeFiles starts a plan whose scratch folder is inside the folder given.
	ChangeFiles(folder spec.Path) (*FileChanges, error)
	// Target begins, or joins, the transaction in which the task writes to a connection that is
	// tagged `writes`. The runtime commits it, with the participant's progress, when the task
	// succeeds; a resumed run that finds that commit does not run the task again.
	Target(spec.Connection, Participant) (Target, error)
	// RunDataflow takes the rows of a source to a destination, exactly once as any dataflow does,
	// and returns how many arrived.
	RunDataflow(source, destination Part) (rows int64, err error)
}

// PartDescriber asks a source that is a Describer for all its columns.
type PartDescriber interface {
	Describe(source Part) ([]types.Column, error)
}

// Part is a source or a destination that a task runs. It takes each property of the task that its
// kind has under the same name; see spec.About's Borrows.
type Part struct {
	Name, Kind string
	// Columns are those that a source declares. Each takes the type and the properties of the
	// task's `column` line of its name, if there is one.
	Columns []types.Column
}

// FileOptions describes a file to create.
type FileOptions struct {
	Path spec.Path
	// Append adds to the file that is there when this one is published.
	Append bool
	// Header is written first, unless the file is appended to and is not empty.
	Header []byte
	// LineEnd is what a file must end in to be appended to; if it does not, it gets Newline first.
	LineEnd, Newline []byte
}

// Error is a failure with a stable code, which handlers read as event.code.
type Error struct {
	Code string
	Err  error
}

// Errorf returns an Error.
func Errorf(code, format string, args ...any) error {
	return &Error{Code: code, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }
