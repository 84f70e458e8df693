package process

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// output turns what the program writes into batches. It is the plugin.Output of a decoder.
type output struct {
	child *child
	shown string
	rows  int64
	spare sync.Pool
	// absent is the input's columns, as a bad line has them.
	absent []types.Column

	// batches is closed after the last, once err is set. If that is nil, the program has ended well.
	batches chan parcel
	err     error
}

// parcel is a batch of good rows or, if it has faults, of bad ones.
type parcel struct {
	batch  *vec.Batch
	faults vec.Faults
}

// quietFlow keeps a decoder from reporting progress, which is the sources' to give.
type quietFlow struct{ plugin.Flow }

func (quietFlow) Progress(_, _ int64) {}

func readOutput(flow plugin.Flow, p *properties, c *child) *output {
	o := &output{child: c, shown: "the output of " + c.name, batches: make(chan parcel, 2)}
	o.spare.New = func() any { return vec.NewBatch(p.Columns.Columns()) }
	for _, column := range flow.Inputs()[0] {
		o.absent = append(o.absent, types.Column{Name: column.Name, Type: column.Type.OrNull()})
	}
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
	return o.send(parcel{batch: own})
}

// Reject passes bad lines on. `.errors` has the input's columns, and no input row goes with a
// line of output, so they are null.
func (o *output) Reject(b *vec.Batch, faults vec.Faults) error {
	bad := parcel{batch: vec.NewBatch(o.absent)}
	bad.batch.Reset(len(faults))
	origin := &vec.Origin{File: o.shown}
	for i, fault := range faults {
		origin.Lines = append(origin.Lines, b.Origin.Lines[fault.Row])
		if len(b.Origin.Records) > 0 {
			origin.Records = append(origin.Records, o.keep(b.Origin.Records[fault.Row]))
		}
		fault.Row, fault.Message = int32(i), o.keep(fault.Message)
		bad.faults = append(bad.faults, fault)
		for _, column := range bad.batch.Cols {
			column.SetNull(fault.Row)
		}
	}
	bad.batch.Origin = origin
	return o.send(bad)
}

// keep copies a text out of the decoder's buffer, without the program's secrets.
func (o *output) keep(text string) string { return strings.Clone(o.child.secrets.Hide(text)) }

func (o *output) send(p parcel) error {
	select {
	case o.batches <- p:
		return nil
	case <-o.child.ctx.Done():
		return context.Cause(o.child.ctx)
	}
}

func (*output) AwaitTurn() error { return nil }

func (o *output) pass(p parcel, to plugin.Output) error {
	if len(p.faults) > 0 {
		return to.Reject(p.batch, p.faults)
	}
	defer o.spare.Put(p.batch)
	return to.Emit(0, p.batch)
}
