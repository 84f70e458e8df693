package rowsql

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/loading"
	"pkgflow/stdlib/internal/replay"
	"pkgflow/stdlib/internal/sqltext"
)

// runner is the part of a command or a dispatch that its workers share, and touch only in their turns.
type runner struct {
	writing
	flow   plugin.Flow
	target plugin.Target
	cases  []branch
	// bound holds the input's columns that the statements read.
	bound  []int
	hear   dialect.Listener
	result *result
	ledger *replay.Ledger
	kept   *keptOutputs // nil without output columns
	// halted is set at a failure, so that nothing after it is committed.
	halted bool
}

const progressVersion = 1

type progress struct {
	Version int             `json:"version"`
	Ledger  json.RawMessage `json:"ledger"`
	Outputs *keptProgress   `json:"outputs,omitempty"`
}

func openRunner(flow plugin.Flow, p writing, cases []branch, columns outputs) (_ plugin.Transform, err error) {
	r := &runner{writing: p, flow: flow, cases: cases, result: newResult(columns)}
	r.hear.Message = r.log
	if len(r.result.wanted) > 0 {
		r.hear.Result = r.result.read
	}
	if r.target, err = flow.Target(p.Connection, r); err != nil {
		return nil, err
	}
	for _, b := range cases {
		sqltext.Touch(flow, p.Connection, b.query, r.target.Database().Syntax())
	}
	if err = r.prepare(columns); err == nil {
		err = r.restore(columns.Columns())
	}
	if err != nil {
		_ = r.Close() // the first failure says more
		return nil, err
	}
	return r, nil
}

func (r *runner) prepare(columns outputs) error {
	if err := loading.Finish(r.target.Session()); err != nil {
		return err
	}
	for i := range r.cases {
		b := &r.cases[i]
		if err := b.bind(r.flow, r.target.Database(), r.flow.Inputs()[0], columns); err != nil {
			return err
		}
		if err := b.prepare(r.flow, r.target.Session()); err != nil {
			return err
		}
		for _, s := range b.statements {
			for _, arg := range s.args {
				if arg.from >= 0 && !slices.Contains(r.bound, arg.from) {
					r.bound = append(r.bound, arg.from)
				}
			}
		}
	}
	return nil
}

// restore continues from what an earlier attempt committed.
func (r *runner) restore(columns []types.Column) (err error) {
	var committed progress
	if data := r.target.Committed(); data != nil {
		if json.Unmarshal(data, &committed) != nil || committed.Version != progressVersion || committed.Ledger == nil {
			return errors.New("cannot read what an earlier attempt committed; resume with the program and the package that began the run")
		}
	}
	if r.ledger, err = replay.NewLedger(r.Connection.Name, committed.Ledger); err != nil || len(columns) == 0 {
		return err
	}
	if r.ledger.Ahead() == 0 {
		committed.Outputs = nil
	} else if committed.Outputs == nil {
		return errOtherColumns
	}
	r.kept, err = openKept(r.target.Folder(), columns, committed.Outputs)
	return err
}

func (r *runner) log(text string, warning bool) {
	level := event.Info
	if warning {
		level = event.Warn
	}
	r.flow.Log(level, text)
}

const rowSavepoint = "pkg_row"

// apply runs a branch for one row. Where the dataflow goes on after a bad row, that leaves nothing behind.
func (r *runner) apply(b *branch, input *vec.Batch, row int32) (*vec.Fault, error) {
	session := r.target.Session()
	if err := loading.Finish(session); err != nil {
		return nil, err
	}
	if !r.flow.ReadsErrors() {
		return r.execute(b, input, row)
	}
	if err := session.Savepoint(r.flow, rowSavepoint); err != nil {
		return nil, err
	}
	switch fault, err := r.execute(b, input, row); {
	case err != nil:
		return nil, err
	case fault == nil:
		return nil, session.Release(r.flow, rowSavepoint)
	default:
		if err := session.RollbackTo(r.flow, rowSavepoint); err != nil {
			return nil, failureAt(r.flow, input, row, fmt.Errorf("%s, and the transaction cannot go on: %w", fault.Message, err))
		}
		return fault, nil
	}
}

func (r *runner) execute(b *branch, input *vec.Batch, row int32) (*vec.Fault, error) {
	session := r.target.Session()
	r.result.reset()
	for i := range b.statements {
		s := &b.statements[i]
		err := s.run(r.flow, session, r.hear, input, row, r.result.values)
		if refusal, ok := errors.AsType[*dialect.Error](err); ok && refusal.Rejected {
			return &vec.Fault{Column: refusal.Column, Code: vec.CodeRejected, Message: b.label() + "the database rejected the row: " + refusal.Message}, nil
		}
		if err != nil {
			return nil, failureAt(r.flow, input, row, b.blameLine(s.line, err))
		}
		if !session.InTransaction() {
			return nil, failureAt(r.flow, input, row, b.blame(plugin.Errorf(codeTransaction,
				"line %d of the query ended the transaction, so a resumed run may repeat the rows up to this one; run it in an sql task", s.line)))
		}
	}
	return r.result.judge()
}

// failureAt places a failure that is not the fault of the row at which it came.
func failureAt(c plugin.Context, b *vec.Batch, row int32, err error) error {
	switch o := b.Origin; {
	case o == nil:
		return err
	case o.File == "":
		return fmt.Errorf("row %d: %w", o.Lines[row], err)
	default:
		return fmt.Errorf("%s line %d: %w", c.Show(spec.Path(o.File)), o.Lines[row], err)
	}
}

func (r *runner) EndInput(int) error {
	if r.halted {
		return nil
	}
	return r.ledger.End()
}

func (r *runner) Settle() (_ []byte, err error) {
	if r.halted {
		return nil, plugin.Errorf(codeSQL, "it has failed, so nothing more is committed")
	}
	p := progress{Version: progressVersion}
	if p.Ledger, err = r.ledger.Progress(); err == nil && r.kept != nil {
		p.Outputs, err = &r.kept.keptProgress, r.kept.sync()
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(p)
}

func (r *runner) Close() (err error) {
	for i := range r.cases {
		err = errors.Join(err, r.cases[i].close())
	}
	if r.kept != nil {
		err = errors.Join(err, r.kept.close())
	}
	return err
}
