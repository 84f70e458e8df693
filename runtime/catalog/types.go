package catalog

import (
	"time"

	"pkgflow/runtime/event"
)

// Result is how a run or an attempt stands: an event.Result, Running or Interrupted.
type Result = event.Result

// The results of what has not ended. The process of an Interrupted run has died.
const (
	Running     Result = "running"
	Interrupted Result = event.Interrupted
)

// Run is one run of a package, however many processes it took.
type Run struct {
	ID      string `json:"run_id"`
	Lineage int64  `json:"lineage"`
	Package string `json:"package"`
	File    string `json:"file"`
	// Version is the hash of the latest Version that it ran, or empty if none was stored.
	Version string    `json:"version,omitempty"`
	Result  Result    `json:"result"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Duration leaves out the time between a run's processes.
	Duration time.Duration `json:"duration_ns"`
	Machine  string        `json:"machine"`
	User     string        `json:"user"`
	// Resumable is set if `--resume-run` can continue it.
	Resumable bool `json:"resumable"`
	// The rows are those of the dataflows that succeeded: what their sources gave, what their
	// destinations took, and what left by `.errors`.
	RowsRead     int64 `json:"rows_read"`
	RowsWritten  int64 `json:"rows_written"`
	RowsRejected int64 `json:"rows_rejected"`
	Errors       int64 `json:"errors"`
	Warnings     int64 `json:"warnings"`
	// Error is the one for which it failed, or else the first of its latest process.
	Error string `json:"error,omitempty"`
	// CPU and Spilled add up its processes; PeakMemory is the highest. Sizes are in bytes.
	CPU        time.Duration `json:"cpu_ns"`
	PeakMemory int64         `json:"peak_memory"`
	Spilled    int64         `json:"spilled"`
}

// Process is one process's part in a run. A run has one more each time that it is resumed.
type Process struct {
	Number     int               `json:"number"`
	Version    string            `json:"version,omitempty"`
	Result     Result            `json:"result"`
	Started    time.Time         `json:"started"`
	Duration   time.Duration     `json:"duration_ns"`
	Machine    string            `json:"machine"`
	User       string            `json:"user"`
	Parameters []event.Parameter `json:"parameters"`
	// Command is how the run is resumed, as the words of a command line. It is empty if unknown.
	Command []string `json:"-"`
}

// Attempt is one try at one step, in one iteration of the loops around it.
type Attempt struct {
	// ID rises within a run, in the order in which attempts start.
	ID      int64 `json:"id"`
	Process int   `json:"process"`
	// Step is its path, which in a child package goes on from the calling task's. It is empty for the package.
	Step       string        `json:"step"`
	Form       string        `json:"form"`
	Iterations []int         `json:"iterations,omitempty"`
	Attempt    int           `json:"attempt"`
	Result     Result        `json:"result"`
	Started    time.Time     `json:"started"`
	Duration   time.Duration `json:"duration_ns"`
	// Worker is the one that ran it, if any did.
	Worker string `json:"worker,omitempty"`
	// Called is the version of the package that a task called, and Parameters are what that was given.
	Called     string            `json:"called,omitempty"`
	Parameters []event.Parameter `json:"parameters,omitempty"`
	// Components has a dataflow's counts and times, so far if it is running.
	Components []event.Component `json:"components,omitempty"`
}

// Step sums up the attempts at one step, over all iterations and processes.
type Step struct {
	Step string `json:"step"`
	Form string `json:"form"`
	// Result is the worst of the last attempts of its iterations: Running, Interrupted, failed,
	// cancelled, undone, succeeded, disabled, skipped. A restored step keeps the result that it had.
	Result Result `json:"result"`
	// Attempts counts those that ran, and Failures those of them that failed.
	Attempts int64 `json:"attempts"`
	Failures int64 `json:"failures"`
	// Started is that of the first attempt, and Ended that of the last, or now. Duration adds them all up.
	Started  time.Time     `json:"started"`
	Ended    time.Time     `json:"ended"`
	Duration time.Duration `json:"duration_ns"`
	// Workers are those that ran it.
	Workers []string `json:"workers,omitempty"`
	// Called is that of the latest attempt.
	Called string `json:"called,omitempty"`
	// Components adds up the last attempts of its iterations.
	Components []event.Component `json:"components,omitempty"`
}

// Message is one line of a run's log.
type Message struct {
	ID         int64       `json:"id"`
	Process    int         `json:"process"`
	Time       time.Time   `json:"time"`
	Level      event.Level `json:"level"`
	Step       string      `json:"step"`
	Iterations []int       `json:"iterations,omitempty"`
	Code       string      `json:"code,omitempty"`
	Text       string      `json:"text"`
	// An error's place is a Line and a Column of the File, among the sources of the Version.
	Version string `json:"version,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
}

// Dataset is a file or a table that a step of a run read or wrote. Each stands once for its step.
type Dataset struct {
	Lineage int64  `json:"-"`
	Step    string `json:"step"`
	event.Dataset
}

// Version is one text of a package, with its libraries and SQL files, that has run.
type Version struct {
	Hash    string `json:"hash"`
	Package string `json:"package"`
	// Number counts the versions of the package, from 1.
	Number int `json:"number"`
	// File is the absolute path from which it last ran.
	File     string    `json:"file"`
	FirstRun time.Time `json:"first_run"`
	LastRun  time.Time `json:"last_run"`
}

// Database is one whose scan is stored.
type Database struct {
	// Key is what column lineage knows it by, and Name is that of the connection that was scanned.
	Key     string    `json:"key"`
	Name    string    `json:"name"`
	Dialect string    `json:"dialect"`
	Scanned time.Time `json:"scanned,omitzero"`
}

// Subject is a database, by its key; a table of it, by its full name; or a column of that.
type Subject struct {
	Database string `json:"database"`
	Table    string `json:"table,omitempty"`
	Column   string `json:"column,omitempty"`
}

// Entry is what the catalog knows of a Subject.
type Entry struct {
	Subject
	// Scanned is set if the latest scan has it. One that has gone keeps its description and comment.
	Scanned bool `json:"scanned"`
	// Type is a column's as the database spells it, or else "table" or "view".
	Type       string `json:"type,omitempty"`
	Nullable   bool   `json:"nullable,omitempty"`
	PrimaryKey bool   `json:"primary_key,omitempty"`
	// Description says what it is, and Comment is for remarks.
	Description string `json:"description,omitempty"`
	Comment     string `json:"comment,omitempty"`
}
