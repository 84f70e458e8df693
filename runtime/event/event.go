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
}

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
}

// Count is a named number.
type Count struct {
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// Subscriber hears every event, one at a time and in order.
type Subscriber func(Event)
