// Package event is the one stream that leaves the runtime. The console, logs and the
// catalog all subscribe to it. No event holds a secret.
package event

import (
	"slices"
	"time"
)

// Kind says what happened.
type Kind string

// The kinds of event.
const (
	// Start and Finish frame each step that runs, the package first and last. A step that
	// does not run has only a Finish.
	Start  Kind = "start"
	Finish Kind = "finish"
	// Error, Warning and Message have a Message; the first two have a Code as well.
	Error   Kind = "error"
	Warning Kind = "warning"
	Message Kind = "message"
	// Progress has the counts so far of a dataflow, a few times a second.
	Progress Kind = "progress"
)

// The kinds that tell what a run is made of, for the catalog and for traces. No log has them.
const (
	// Enter follows the Start of the package, or of the task that calls one. It has the File, and the
	// Parameters unless one of them could not be computed.
	Enter Kind = "enter"
	// Retry starts a step's next Attempt. Duration is the delay since the last one failed, and
	// Components has that one's counts.
	Retry Kind = "retry"
	// Touch has a Dataset that the step has begun to read or to write.
	Touch Kind = "touch"
	// Counted has a dataflow's Components once its rows have all passed, before it commits.
	Counted Kind = "counted"
	// Undo says that a dataflow which had succeeded has been rolled back with the transaction around it.
	Undo Kind = "undo"
	// Taken has the Worker that has taken the step from its queue.
	Taken Kind = "taken"
)

// Logged reports whether logs take events of this kind.
func (k Kind) Logged() bool {
	return !slices.Contains([]Kind{Enter, Retry, Touch, Counted, Undo, Taken}, k)
}

// Level orders events by how much they matter.
type Level string

// The levels, rising. Nothing has the level None, so as a threshold it passes nothing.
const (
	Debug    Level = "debug"
	Info     Level = "info"
	Warn     Level = "warning"
	Critical Level = "error"
	None     Level = "none"
)

var levels = []Level{Debug, Info, Warn, Critical, None}

// Passes reports whether l is at least the threshold.
func (l Level) Passes(threshold Level) bool {
	return slices.Index(levels, l) >= slices.Index(levels, threshold)
}

// Result is how a step ended.
type Result string

// The results. Disabled and Restored steps did not run: the one counts as succeeded, and
// the other had finished before the run was resumed.
const (
	Succeeded Result = "succeeded"
	Failed    Result = "failed"
	Cancelled Result = "cancelled"
	Skipped   Result = "skipped"
	Disabled  Result = "disabled"
	Restored  Result = "restored"
	// Interrupted is the end of a step whose worker was lost.
	Interrupted Result = "interrupted"
	// Undone is the catalog's, after an Undo.
	Undone Result = "undone"
)

// Event is one thing that happened.
type Event struct {
	Kind  Kind      `json:"event"`
	Level Level     `json:"level"`
	Time  time.Time `json:"time"`
	RunID string    `json:"run_id"`
	// Package is the name of the package that the step is written in.
	Package string `json:"package"`
	Machine string `json:"machine"`
	User    string `json:"user"`
	// Worker is set for what happened on a worker.
	Worker string `json:"worker,omitempty"`
	// Step is the step's path, which for a child package goes on from the calling task's.
	// It is empty for the package that was started.
	Step string `json:"step,omitempty"`
	// Form is the step's keyword.
	Form string `json:"form,omitempty"`
	// Iterations numbers the current iteration of each loop around the step, from 1.
	Iterations []int `json:"iterations,omitempty"`
	Attempt    int   `json:"attempt,omitempty"`

	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
	// Place is the file:line:column of the package's text that an error belongs to.
	Place string `json:"place,omitempty"`

	Result   Result        `json:"result,omitempty"`
	Duration time.Duration `json:"duration_ns,omitempty"`
	// Components has a dataflow's counts, in its Progress and its Finish.
	Components []Component `json:"components,omitempty"`

	// Threshold is the log_level that the step or a container around it set, if any did. A
	// log honours it; a summary or a catalog does not.
	Threshold Level `json:"-"`

	Lineage int64 `json:"-"`
	// Cause is the message of the error for which a step failed, in its Finish.
	Cause string `json:"-"`
	// Frame numbers one run of one step within this process, from 1, and Parent is the Frame of
	// the step around it, or 0. What a called package says of itself has the calling task's Frame.
	Frame, Parent int64 `json:"-"`
	// File is the package's absolute path, in an Enter.
	File       string      `json:"-"`
	Parameters []Parameter `json:"-"`
	Dataset    *Dataset    `json:"-"`
}

// Parameter is a parameter's value as text, with *** for a secret or a password.
type Parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Dataset is a file or a table that a step reads or writes.
type Dataset struct {
	// Component is empty for a task.
	Component string      `json:"component,omitempty"`
	Written   bool        `json:"written"`
	Kind      DatasetKind `json:"kind"`
	// Name is a file's absolute path, a remote file's URL, or a table's name as the package gives it.
	Name string `json:"name"`
	// Connection is the name of a table's connection, Dialect its kind, and Database its address:
	// a path for SQLite, and otherwise as in "postgres://host:5432/name".
	Connection string `json:"connection,omitempty"`
	Dialect    string `json:"dialect,omitempty"`
	Database   string `json:"database,omitempty"`
	// Size and Modified are those of a local file that is read.
	Size     int64     `json:"size,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
}

// DatasetKind says what a Dataset is.
type DatasetKind string

// The kinds of dataset.
const (
	File   DatasetKind = "file"
	Remote DatasetKind = "remote"
	Table  DatasetKind = "table"
	// Hidden stands for whatever a procedure, or SQL that builds SQL, touches. It has no Name.
	Hidden DatasetKind = "hidden"
)

// Component is what one component of a dataflow has done.
type Component struct {
	Name  string `json:"name"`
	Class string `json:"class"`
	// Rows is `.component.rows`: what a destination took, and what others gave on their main
	// output or, without one, on all but `errors`.
	Rows int64 `json:"rows"`
	// Outputs has the rows of each named output.
	Outputs []Count `json:"outputs,omitempty"`
	// Notes has other counts, such as "blank lines skipped" and "bytes spilled".
	Notes []Count `json:"notes,omitempty"`
	// Done of Total bytes are read, if the source knows.
	Done  int64 `json:"done,omitempty"`
	Total int64 `json:"total,omitempty"`
	// Time is its share of the dataflow's time: each moment is divided among the components at work in it.
	Time time.Duration `json:"time_ns,omitempty"`
}

// Count is a named number.
type Count struct {
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// Subscriber hears every event, one at a time and in order.
type Subscriber func(Event)
