package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// output turns what the program writes into batches. It is the plugin.Output of a decoder.
type output struct {
	child *child
	shown string
	rows  int64
	spare sync.Pool

	// batches is closed after the last, once err is set. If that is nil, the program has ended well.
	batches chan *vec.Batch
	err     error
}

// quietFlow keeps a decoder from reporting progress, which is the sources' to give.
type quietFlow struct{ plugin.Flow }

func (quietFlow) Progress(_, _ int64) {}

func readOutput(flow plugin.Flow, p *properties, c *child) *output {
	o := &output{child: c, shown: "the output of " + c.name, batches: make(chan *vec.Batch, 2)}
	o.spare.New = func() any { return vec.NewBatch(p.Columns.Columns()) }
	go func() {
		defer close(o.batches)
		in := &watched{in: c}
		buffered := bufio.NewReader(in)
		if _, err := buffered.Peek(1); err == nil { // no output at all is no rows, and needs no header
			o.err = p.decode(quietFlow{flow}, buffered, o.shown, o)
		}
		if in.err != nil {
			o.err = in.err // the cause of whatever the decoder made of it
		} else if named, ok := errors.AsType[*plugin.Error](o.err); ok {
			o.err = plugin.Errorf(named.Code, "%s", c.secrets.Hide(named.Error()))
		}
	}()
	return o
}

// watched remembers a reader's failure.
type watched struct {
	in  io.Reader
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.in.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

func (o *output) Emit(_ int, b *vec.Batch) error {
	own := o.spare.Get().(*vec.Batch)
	origin := own.Origin
	if origin == nil {
		origin = &vec.Origin{}
	}
	own.Reset(0)
	own.Append(b)
	own.Origin, origin.Lines = origin, origin.Lines[:0]
	for range b.Rows {
		o.rows++
		origin.Lines = append(origin.Lines, o.rows)
	}
	select {
	case o.batches <- own:
		return nil
	case <-o.child.ctx.Done():
		return context.Cause(o.child.ctx)
	}
}

// Reject fails: `.errors` has the input's columns, and no input row goes with a line of output.
func (o *output) Reject(b *vec.Batch, faults vec.Faults) error {
	fault := faults[0]
	place := fmt.Sprintf("%s, line %d", o.shown, b.Origin.Lines[fault.Row])
	if fault.Column != "" {
		place += ", column " + fault.Column
	}
	return plugin.Errorf(fault.Code, "%s: %s", place, fault.Message)
}

func (*output) AwaitTurn() error { return nil }

func (o *output) pass(b *vec.Batch, to plugin.Output) error {
	defer o.spare.Put(b)
	return to.Emit(0, b)
}
