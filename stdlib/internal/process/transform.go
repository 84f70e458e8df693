package process

import (
	"slices"

	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/textcells"
)

type transform struct {
	flow      plugin.Flow
	appendRow textcells.AppendRow
	child     *child
	output    *output
	// header waits for the first rows or, if there are none, for the end of the input.
	header []byte
}

func open(flow plugin.Flow, p *properties) (plugin.Transform, error) {
	header, appendRow, err := p.encoding(flow.Inputs()[0])
	if err != nil {
		return nil, err
	}
	c, err := start(flow, p)
	if err != nil {
		return nil, err
	}
	return &transform{flow: flow, appendRow: appendRow, child: c, output: readOutput(flow, p, c), header: []byte(header)}, nil
}

func (t *transform) NewWorker(input int, out plugin.Output) (plugin.Worker, error) {
	encoder := textcells.Encoder{Flow: t.flow, AppendRow: t.appendRow, Write: func(rows []byte) error { return t.feed(rows, out) }}
	return encoder.NewWorker(input, out)
}

// feed writes rows to the program, and meanwhile emits what that gives back.
func (t *transform) feed(rows []byte, out plugin.Output) error {
	if len(t.header) > 0 {
		rows = slices.Concat(t.header, rows)
		t.header = nil
	}
	written := make(chan error, 1)
	go func() {
		_, err := t.child.stdin.Write(rows)
		written <- err
	}()
	for {
		select {
		case err := <-written:
			if err != nil { // only the end of the program closes the pipe
				return t.child.endedEarly()
			}
			return nil
		case b, more := <-t.output.batches:
			if !more {
				return t.endedDuring(written)
			}
			if err := t.output.pass(b, out); err != nil {
				return err
			}
		}
	}
}

// endedDuring settles a write that the output has not outlasted. Its rows may have been the last.
func (t *transform) endedDuring(written <-chan error) error {
	if t.output.err != nil {
		return t.output.err
	}
	_ = t.child.stdin.Close() // it may be closed already
	if <-written != nil {
		return t.child.endedEarly()
	}
	return t.child.checkAllRead()
}

func (t *transform) EndInput(int) error {
	if len(t.header) == 0 {
		_ = t.child.stdin.Close() // it may be closed already
		return nil
	}
	// A wide header may not fit the pipe, and only Claim takes the output now.
	go func() {
		_, _ = t.child.stdin.Write(t.header) // with no rows, none can be lost
		_ = t.child.stdin.Close()
	}()
	return nil
}

func (t *transform) NewReader(out plugin.Output) (plugin.Reader, error) {
	return &reader{transform: t, out: out}, nil
}

func (t *transform) Close() error {
	t.child.close()
	for range t.output.batches { // until the decoder has ended
	}
	return nil
}

// reader emits what the program writes after its input has ended.
type reader struct {
	*transform
	out     plugin.Output
	claimed parcel
}

func (r *reader) Claim() (more bool, _ error) {
	if r.claimed, more = <-r.output.batches; more {
		return true, nil
	}
	if r.output.err != nil || len(r.header) > 0 {
		return false, r.output.err
	}
	return false, r.child.checkAllRead()
}

func (r *reader) Read() error { return r.output.pass(r.claimed, r.out) }
