package dimension

import (
	"fmt"

	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

// Only the join with the table finds these bad rows, and by then they have gone by. So the
// destination keeps its input, and goes through it again as a source of `.errors`.

// A verdict is what the table makes of a staged row. Those above taken refuse it, and are stored.
const (
	verdictKnown = iota - 1
	verdictTaken
	verdictLate
	verdictPastOpen
	verdictFixed // plus the attribute's place
)

// verdictRejected, less a place in outcome.Rejections, refuses a row for the database.
const verdictRejected = verdictKnown - 1

// rejection is why the database refused a member's changes.
type rejection struct {
	Column  string `json:"column,omitempty"`
	Message string `json:"message"`
}

// refusal is an input row, counted from 1, and its verdict.
type refusal [2]int64

func (r refusal) row() int64 { return r[0] }

func (d *destination) fault(r refusal) vec.Fault {
	s := d.shape
	if place := verdictRejected - r[1]; 0 <= place && place < int64(len(d.Rejections)) {
		cause := d.Rejections[place]
		return vec.Fault{Column: cause.Column, Code: vec.CodeRejected, Message: "the database rejected this row, or another of its key: " + cause.Message}
	}
	switch place := r[1] - verdictFixed; {
	case r[1] == verdictLate && s.from != nil:
		return vec.Fault{Column: s.from.Name, Code: codeLate, Message: "the effective date is before the member's latest version, " +
			"and the table has other type 2 values for that date; correct the date, or mend the history with SQL"}
	case r[1] == verdictPastOpen && s.from != nil:
		return vec.Fault{Column: s.from.Name, Code: vec.CodeArgument,
			Message: fmt.Sprintf("the effective date is not before open_valid_to, %s; correct the date", convert.Format(s.open.Value, s.open.Type))}
	case 0 <= place && place < int64(len(s.fixed)):
		return vec.Fault{Column: s.fixed[place].Name, Code: codeFixed,
			Message: "the attribute is fixed, and the member has another value; correct the row, or list the column in type1 or type2"}
	}
	return vec.Fault{Column: s.key[0].Name, Code: codeDimension, Message: "an earlier attempt refused the row, by a rule that the package no longer has"}
}

// keeper is a worker that also spools its rows.
type keeper struct {
	plugin.Worker
	plugin.Flusher
	spool *spill.Spool
	block []byte
}

func (d *destination) NewWorker(input int, out plugin.Output) (plugin.Worker, error) {
	w, err := d.Writer.NewWorker(input, out)
	if flusher, ok := w.(plugin.Flusher); ok && d.input != nil {
		return &keeper{Worker: w, Flusher: flusher, spool: d.input}, err
	}
	return w, err
}

func (k *keeper) Process(b *vec.Batch) error {
	k.block = spill.Encode(k.block, b)
	return k.Worker.Process(b)
}

func (k *keeper) Flush() error {
	block := k.block
	k.block = k.block[:0]
	if err := k.spool.Write(block); err != nil {
		return err
	}
	return k.Flusher.Flush()
}

// rereader reads the spool in one chunk, as far as the last refusal.
type rereader struct {
	d        *destination
	out      plugin.Output
	refusals []refusal
	passed   int64
	faults   vec.Faults
}

func (d *destination) NewReader(out plugin.Output) (plugin.Reader, error) {
	return &rereader{d: d, out: out}, nil
}

func (r *rereader) Claim() (bool, error) {
	claimed := !r.d.reread && len(r.d.Refusals) > 0 && r.d.input != nil
	r.d.reread, r.refusals = true, r.d.Refusals
	return claimed, nil
}

func (r *rereader) Read() (err error) {
	decoder := spill.NewDecoder(r.d.flow.Inputs()[0])
	for block := []byte(nil); len(r.refusals) > 0; {
		if block, err = r.d.input.Read(block); block == nil || err != nil {
			return err
		}
		decoder.Start(block)
		if err := r.rejectFrom(decoder); err != nil {
			return err
		}
	}
	return nil
}

func (r *rereader) rejectFrom(decoder *spill.Decoder) error {
	for {
		b, err := decoder.Next()
		if b == nil {
			return err
		}
		first := r.passed + 1
		r.passed += int64(len(b.Rows))
		for r.faults = r.faults[:0]; len(r.refusals) > 0 && r.refusals[0].row() <= r.passed; r.refusals = r.refusals[1:] {
			fault := r.d.fault(r.refusals[0])
			fault.Row = b.Rows[max(r.refusals[0].row()-first, 0)]
			r.faults = append(r.faults, fault)
		}
		if err := r.out.Reject(b, r.faults); err != nil {
			return err
		}
	}
}
