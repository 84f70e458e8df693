package postgres

import (
	"bufio"
	"context"
	"errors"
	"io"
)

// stream is one COPY, which a goroutine of its own sends while the workers encode.
type stream struct {
	loader *loader
	pipe   *io.PipeWriter
	buffer *bufio.Writer
	cancel context.CancelFunc
	rows   int64

	done   chan struct{}
	stored int64
	err    error
}

const binaryHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"

func (l *loader) startCopy(ctx context.Context, statement string) (*stream, error) {
	const bufferBytes = 32 << 10
	s := l.session
	if err := s.ready(ctx, statement); err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	c := &stream{loader: l, pipe: writer, buffer: bufio.NewWriterSize(writer, bufferBytes), done: make(chan struct{})}
	ctx, c.cancel = context.WithCancel(ctx)
	go func() {
		defer close(c.done)
		tag, err := s.conn.CopyFrom(ctx, reader, statement)
		c.stored, c.err = tag.RowsAffected(), err
		_ = reader.Close() // it cannot fail, and makes the next write do so
	}()
	if s.copying = c; l.binary {
		_, _ = c.buffer.WriteString(binaryHeader) // the buffer has room
	}
	return c, nil
}

func (c *stream) finish(ctx context.Context) error {
	defer context.AfterFunc(ctx, c.cancel)()
	// If a write fails, the COPY has ended, and its own error says why.
	if c.loader.binary {
		_, _ = c.buffer.WriteString("\xff\xff")
	}
	_ = c.buffer.Flush()
	c.end(nil)
	if c.err == nil {
		c.loader.ignored += c.rows - c.stored
	}
	return explain(ctx, c.err, "")
}

func (c *stream) end(cause error) {
	_ = c.pipe.CloseWithError(cause) // it cannot fail
	<-c.done
	c.cancel()
	c.loader.session.copying = nil
}

// abandonCopy leaves the transaction failed. Cancelling ends a COPY that waits for a lock.
func (s *session) abandonCopy() {
	if c := s.copying; c != nil {
		c.cancel()
		c.end(errors.New("the load was abandoned"))
	}
}
