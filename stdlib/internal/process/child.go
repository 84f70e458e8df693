package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/program"
)

// The values of event.code, beside those of package program.
const (
	codeInput  = "exec-input"
	codeOutput = "exec-output"
)

// child is a program that is running, and the pipes to it.
type child struct {
	name    string
	secrets program.Mask
	stderr  *program.Log
	ctx     context.Context
	stop    context.CancelFunc

	stdin, stdout *os.File
	// unread is the program's own end of stdin. Held open, it shows what the program has left.
	unread *os.File

	exited  chan struct{}
	failure error // set before exited is closed
}

func start(flow plugin.Flow, p *properties) (_ *child, err error) {
	if err := p.Named(); err != nil {
		return nil, err
	}
	c := &child{secrets: program.NewMask(flow, p.Secrets()), exited: make(chan struct{})}
	c.name, c.stderr = c.secrets.Hide(p.Command[0]), program.NewLog(flow, c.secrets)
	if c.unread, c.stdin, err = os.Pipe(); err != nil {
		return nil, err
	}
	var written *os.File
	if c.stdout, written, err = os.Pipe(); err != nil {
		return nil, errors.Join(err, c.unread.Close(), c.stdin.Close())
	}
	c.ctx, c.stop = context.WithCancel(flow)
	cmd := p.Cmd(c.ctx, flow.Dir())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.unread, written, c.stderr
	go func() {
		err := program.RunAndSweep(c.ctx, cmd)
		c.stderr.Flush()
		switch c.failure = p.Failure(cmd, err, p.OkCodes, c.stderr); {
		case c.ctx.Err() != nil:
			c.failure = context.Cause(c.ctx)
		case c.failure == nil && errors.Is(err, exec.ErrWaitDelay):
			c.failure = c.abandoned()
		}
		close(c.exited)
		_ = written.Close()
		c.limitWait()
	}()
	return c, nil
}

func (c *child) abandoned() error {
	return plugin.Errorf(codeOutput, "%s has ended, but left a process that holds its output, so rows may be missing; make it wait for what it starts", c.name)
}

// limitWait keeps a process that has left the group from holding us for ever.
func (c *child) limitWait() {
	_ = c.stdout.SetReadDeadline(time.Now().Add(program.Grace)) // Windows has none, but its job holds them all
}

// Read gives the program's output. Only a program that succeeded has an io.EOF.
func (c *child) Read(p []byte) (int, error) {
	select {
	case <-c.exited:
		c.limitWait()
	default:
	}
	n, err := c.stdout.Read(p)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = c.abandoned()
	case errors.Is(err, io.EOF):
		if <-c.exited; c.failure != nil {
			err = c.failure
		}
	}
	return n, err
}

// checkAllRead is called once the program has ended well, and stdin is closed.
func (c *child) checkAllRead() error {
	if n, _ := c.unread.Read(make([]byte, 1)); n > 0 {
		return c.endedEarly()
	}
	return nil
}

func (c *child) endedEarly() error {
	return plugin.Errorf(codeInput, "%s ended before it had read all its rows; make it read its standard input to the end%s", c.name, c.stderr.Tail())
}

// close ends the program, if it still runs. Its input stays open until then, so that it cannot
// take a part of the rows for all of them.
func (c *child) close() {
	c.stop()
	<-c.exited
	for _, pipe := range []*os.File{c.stdin, c.stdout, c.unread} {
		_ = pipe.Close() // stdin may be closed already, and nothing is waiting to be written
	}
}
