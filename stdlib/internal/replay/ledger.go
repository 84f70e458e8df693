// Package replay lets a destination write each row exactly once, though a resumed dataflow
// starts again from its first row. What a Ledger holds is committed with the rows. The next
// attempt passes over that many, and proves by their digest that they are the same ones.
package replay

import (
	"fmt"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

const codeInputChanged = "input-changed"

// Ledger counts the input rows that a destination has dealt with. It is used in turns.
//
// Its methods take rows as ascending cells of a batch, and hashes indexed as cells are.
type Ledger struct {
	target string
	// kept is what the transaction holds: at first, what an earlier attempt committed.
	kept progress
	// rows and digest are of this attempt, and equal kept's once it has caught up.
	rows   int64
	digest uint64
	// run is the first of kept's runs that is not passed over, and afterRun ends the one before.
	run      int
	afterRun int64
	faults   vec.Faults
}

// NewLedger continues from Target.Committed. Messages name the target, such as "table sales".
func NewLedger(target string, committed []byte) (*Ledger, error) {
	l := &Ledger{target: target}
	if committed == nil {
		return l, nil
	}
	if err := l.kept.decode(committed); err != nil {
		return nil, fmt.Errorf("cannot read what was committed to %s: %w; resume with the program that began the run, or take its rows out and run with --restart", target, err)
	}
	return l, nil
}

// Begun reports whether any attempt has dealt with a row, or seen the input end.
func (l *Ledger) Begun() bool { return l.kept.Rows > 0 || l.kept.Ended }

// Ended reports whether any attempt has seen the input end.
func (l *Ledger) Ended() bool { return l.kept.Ended }

// Rows returns how many rows this attempt has dealt with.
func (l *Ledger) Rows() int64 { return l.rows }

// Ahead returns how many committed rows are still to be passed over.
func (l *Ledger) Ahead() int64 { return l.kept.Rows - l.rows }

// PassOver takes up to Ahead rows, and returns the faults of those that were rejected. They
// last until the next call.
func (l *Ledger) PassOver(rows []int32, hashes []uint64) (vec.Faults, error) {
	first := l.rows
	l.count(rows, hashes)
	if l.Ahead() == 0 && l.digest != l.kept.Digest {
		return nil, l.changed("the input's first rows are no longer those")
	}
	l.faults = l.faults[:0]
	for ; l.run < len(l.kept.Runs); l.run++ {
		run := l.kept.Runs[l.run]
		start, why := l.afterRun+run[0], l.kept.Reasons[run[2]]
		end := start + run[1]
		for row := max(start, first); row < min(end, l.rows); row++ {
			l.faults = append(l.faults, vec.Fault{Row: rows[row-first], Column: why.Column, Code: why.Code, Message: why.Message})
		}
		if end > l.rows {
			break
		}
		l.afterRun = end
	}
	return l.faults, nil
}

// CheckOpen is called before new rows are written. It fails if the committed ones were the
// whole input.
func (l *Ledger) CheckOpen() error {
	if l.kept.Ended {
		return l.changed("the input, which ended there, is longer now")
	}
	return nil
}

// Record notes rows that were written or, if they have one of the sorted faults, rejected.
func (l *Ledger) Record(rows []int32, hashes []uint64, faults vec.Faults) {
	for k := 0; len(faults) > 0; k++ {
		if rows[k] == faults[0].Row {
			l.kept.addReject(l.rows+int64(k), faults[0])
			faults = faults[1:]
		}
	}
	l.count(rows, hashes)
	l.kept.Rows, l.kept.Digest = l.rows, l.digest
}

// End notes that the input has no more rows.
func (l *Ledger) End() error {
	if l.Ahead() > 0 {
		return l.changed(fmt.Sprintf("the input now ends after %d", l.rows))
	}
	l.kept.Ended = true
	return nil
}

// Progress returns what Participant.Settle does. While rows are passed over, it stays as it was.
func (l *Ledger) Progress() ([]byte, error) { return l.kept.encode() }

func (l *Ledger) count(rows []int32, hashes []uint64) {
	for _, i := range rows {
		l.digest = mix(l.digest, hashes[i])
	}
	l.rows += int64(len(rows))
}

func (l *Ledger) changed(how string) error {
	return plugin.Errorf(codeInputChanged, "the input has changed: an earlier attempt committed %d rows of it to %s, and %s; restore the input and resume, or take those rows out and run with --restart", l.kept.Rows, l.target, how)
}
