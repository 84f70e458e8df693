// Package loading takes a dataflow's rows to a table, or to a stage from which set-based SQL
// applies them. It matches and fits columns, and passes over what an earlier attempt committed.
//
// A destination embeds the Writer that Join returns, and calls IntoTable or IntoStage while it
// is opened. Sources and tasks use only the functions that match and validate.
package loading

import (
	"errors"
	"sync"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/replay"
)

// The codes of failures, as event.code gives them.
const (
	CodeSQL   = "sql"
	CodeTable = "table-mismatch"
)

// Job is what a destination's properties say.
type Job struct {
	Connection spec.Connection
	Table      string
	Lines      spec.Computed
	CommitRows *int64
	// Replaces is set if loading the whole input again repeats no row.
	Replaces bool
	// Begin, if set, is called once, before the first rows are sent.
	Begin func() error
}

// Writer is the part of a load that its workers share, and touch only in their turns. It is a
// plugin.Transform, InputEnder, Participant and io.Closer.
type Writer struct {
	Target plugin.Target
	Ledger *replay.Ledger

	job     Job
	flow    plugin.Flow
	written []types.Column
	columns []dialect.Column
	loader  dialect.Loader
	stage   *Stage // nil for a load straight into the table
	// places numbers the rows as the loader does, and sent is the last number.
	places places
	sent   int64
	// halted is set at a bad row that fails the dataflow, so that nothing after it is committed.
	halted bool
	begun  bool
}

// Join enters the dataflow's transaction. The participant's Settle must call the Writer's.
func Join(flow plugin.Flow, job Job, participant plugin.Participant) (w *Writer, err error) {
	w = &Writer{job: job, flow: flow}
	if w.Target, err = flow.Target(job.Connection, participant); err != nil {
		return nil, err
	}
	plugin.WritesTable(flow, job.Connection, job.Table)
	committed := w.Target.Committed()
	if job.Replaces && !w.Target.FeedsBack() {
		committed = nil
	}
	if w.Ledger, err = replay.NewLedger("table "+job.Table, committed); err != nil {
		return nil, err
	}
	return w, w.Finish()
}

// IntoTable sends the written columns, which are some or all of plugin.Written, straight to
// the table's real ones.
func (w *Writer) IntoTable(written []types.Column, columns []dialect.Column, options dialect.LoadOptions) error {
	w.written, w.columns = written, make([]dialect.Column, len(columns))
	for i, column := range columns {
		column.Type.Nullable = column.Type.Nullable || options.NullsToDefaults && column.Defaulted
		w.columns[i] = column
	}
	fitter, err := newFitter(written, w.columns)
	if err == nil {
		w.loader, err = w.Target.Session().NewLoader(w.flow, dialect.Load{
			Table: w.job.Table, Columns: columns, Types: fitter.fittedTypes(), AllRejects: w.flow.ReadsErrors(), LoadOptions: options,
		})
	}
	return w.Blame(err)
}

// senders holds, for each session, the Writer that may have rows in flight on it. Destinations
// share a session, and one must not take a rejection of another's row for its own.
var senders sync.Map

// Finish frees the session for other statements: it waits until the database has taken the
// rows in flight, and fails with the place of one that it rejects.
func (w *Writer) Finish() error { return Finish(w.Target.Session()) }

// Finish is Writer.Finish for a component that shares the session and loads nothing itself.
func Finish(session dialect.Session) error {
	if sender, ok := senders.LoadAndDelete(session); ok {
		return sender.(*Writer).finishOwn()
	}
	return nil
}

func (w *Writer) finishOwn() error { return w.blameSent(w.loader.Finish(w.flow)) }

// takeSession is called before rows are sent.
func (w *Writer) takeSession() error {
	if !w.begun && w.job.Begin != nil {
		if err := w.Finish(); err != nil {
			return err
		}
		if err := w.job.Begin(); err != nil {
			return err
		}
	}
	w.begun = true
	if sender, ok := senders.Swap(w.Target.Session(), w); ok && sender != w {
		return sender.(*Writer).finishOwn()
	}
	return nil
}

// EndInput leaves every row in the table, or in the stage and given to its Apply.
func (w *Writer) EndInput(int) error {
	if err := w.drain(); err != nil {
		return err
	}
	return w.Ledger.End()
}

// Settle is like EndInput for the rows so far, and returns the ledger's progress.
func (w *Writer) Settle() ([]byte, error) {
	if err := w.drain(); err != nil {
		return nil, err
	}
	return w.Ledger.Progress()
}

func (w *Writer) drain() error {
	if w.halted {
		return plugin.Errorf(CodeSQL, "table %s has met a bad row, so nothing more is committed", w.job.Table)
	}
	if err := w.Finish(); err != nil || w.stage == nil {
		return err
	}
	return w.stage.applyAll()
}

// Close abandons the rows in flight, and drops the stage.
func (w *Writer) Close() (err error) {
	senders.CompareAndDelete(w.Target.Session(), w)
	if w.loader != nil {
		err = w.loader.Close()
	}
	if w.stage != nil {
		w.stage.drop()
	}
	return err
}

// Blame names the table in a database's error. It passes nil on, and an error that has a code.
func (w *Writer) Blame(err error) error {
	if _, coded := errors.AsType[*plugin.Error](err); err == nil || coded {
		return err
	}
	return plugin.Errorf(CodeSQL, "table %s: %w", w.job.Table, err)
}

func (w *Writer) blameSent(err error) error {
	if refusal, ok := errors.AsType[*dialect.Error](err); ok && refusal.Rejected {
		return w.places.rejection(w.flow, w.job.Table, refusal.Row, refusal)
	}
	return w.Blame(err)
}

func rejection(cell int32, refusal *dialect.Error) vec.Fault {
	return vec.Fault{Row: cell, Column: refusal.Column, Code: vec.CodeRejected, Message: rejectedRow + refusal.Message}
}
