package sqlserver

import (
	"context"
	"fmt"

	mssql "github.com/microsoft/go-mssqldb"
)

// bulkCopy is one INSERT BULK. Its rows are a single message, to which the server replies only
// at the end.
type bulkCopy struct {
	loader *loader
	stream *mssql.Bulk
	// cancel ends the stream's context, which outlasts the call that began it.
	cancel context.CancelFunc
	sent   int64
}

func (s *session) startCopy(ctx context.Context, l *loader) error {
	// Under NOCOUNT the server would not say how many rows it took.
	if err := s.command(ctx, "set nocount off"); err != nil {
		return err
	}
	streamCtx, cancel := context.WithCancel(context.WithValue(context.Background(), sessionKey{}, s))
	s.copying = &bulkCopy{loader: l, stream: s.conn.CreateBulkContext(streamCtx, l.table, l.names), cancel: cancel}
	s.copying.stream.Options = l.options
	return nil
}

// duringCopy runs a call of the driver so that ctx interrupts it. While it writes rows the driver
// heeds no context, so only the guard ends that.
func (s *session) duringCopy(ctx context.Context, call func() error) error {
	defer s.guard(ctx)()
	stop := context.AfterFunc(ctx, s.copying.cancel)
	err := call()
	if !stop() {
		s.sockets.cut() // the stream's context has ended, so it cannot be finished
		return context.Cause(ctx)
	}
	return s.explain(err, "")
}

// addRows writes rows of cells to the open bulk.
func (s *session) addRows(ctx context.Context, cells []any, rows []int32) error {
	c := s.copying
	width := len(c.loader.names)
	err := s.duringCopy(ctx, func() error {
		for _, i := range rows {
			if err := c.stream.AddRow(cells[int(i)*width:][:width]); err != nil {
				return err
			}
			c.sent++
		}
		return nil
	})
	if err != nil {
		// The first row sets the bulk up. If that is refused, Done would report success.
		c.cancel()
		s.copying, s.spoiled = nil, err
	}
	return err
}

// finishCopy waits for the server to take the open bulk, and returns how many rows an index with
// IGNORE_DUP_KEY dropped. A failure spoils the transaction, for the rows' sender may not hear of it.
func (s *session) finishCopy(ctx context.Context) (ignored int64, err error) {
	c := s.copying
	var taken int64
	err = s.duringCopy(ctx, func() (err error) {
		taken, err = c.stream.Done()
		return err
	})
	c.cancel()
	if s.copying = nil; err != nil {
		s.confirmTransaction()
	}
	switch {
	case err != nil, taken == c.sent:
	case taken < c.sent && c.loader.ignoresDuplicates:
		ignored = c.sent - taken
	case taken < c.sent || !c.loader.options.FireTriggers: // the count includes what triggers changed
		err = fmt.Errorf("%d rows were sent to %s, but the server counted %d, so the load is not kept", c.sent, c.loader.load.Table, taken)
	}
	s.spoiled = err
	return ignored, err
}

// abandonCopy ends the open bulk, whose rows can then only be rolled back. The driver cannot
// abort one, so the server gets a moment to take it before the connection is dropped.
func (s *session) abandonCopy() {
	if !s.InTransaction() {
		s.sockets.cut() // to finish it would commit it
	}
	ctx, cancel := context.WithTimeout(context.Background(), cancelGrace)
	defer cancel()
	table := s.copying.loader.load.Table
	_, _ = s.finishCopy(ctx)
	s.spoiled = fmt.Errorf("the load of %s was abandoned, so its transaction can only be rolled back", table)
}
