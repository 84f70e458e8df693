package sqlserver

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"time"

	"github.com/golang-sql/sqlexp"
	mssql "github.com/microsoft/go-mssqldb"
)

// cancelGrace is how long the server has to confirm a cancellation before it is cut off. It is
// shorter than the driver's own patience, after which the stream's state would be unknown.
const cancelGrace = 3 * time.Second

// guard cuts the session off if it is still waiting a while after a context has ended.
func (s *session) guard(ctx context.Context) (release func()) {
	released := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-released:
		case <-time.After(cancelGrace):
			s.sockets.cut()
		}
	})
	return func() { stop(); close(released) }
}

// response is the server's answer to one request, which is always read to its end.
//
// A plain Query of the driver gives up at an error that precedes the first result, and leaves
// the rest for the next statement to hang on; Exec reports only the first error. With a message
// queue it does neither. The queue is short and says nothing when the connection fails, so it
// is only drained here, and the results alone tell where the response has got to.
type response struct {
	session   *session
	ctx       context.Context
	cancel    context.CancelFunc
	release   func()
	statement string
	results   *mssql.Rowsq
	inResult  bool
	failure   error // of the connection
	outcome   error

	queue   sqlexp.ReturnMessage
	drained chan struct{}
	// These two belong to drain until it has ended.
	refusals []mssql.Error
	garbled  error
}

type endOfMessages struct{}

func (s *session) request(ctx context.Context, statement string, args []driver.NamedValue, hear func(string, bool)) (*response, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if s.Broken() {
		return nil, errBroken
	}
	r := &response{session: s, statement: statement, drained: make(chan struct{})}
	// The line break keeps the driver from taking a single word for a procedure to call.
	stmt, err := s.conn.PrepareContext(ctx, statement+"\n")
	if err != nil {
		return nil, s.explain(err, statement)
	}
	r.ctx, r.cancel = context.WithCancel(context.WithValue(ctx, sessionKey{}, s))
	r.release = s.guard(r.ctx)
	_ = s.conn.CheckNamedValue(&driver.NamedValue{Value: &r.queue}) // it takes the queue, and asks to drop the argument
	results, err := stmt.(*mssql.Stmt).QueryContext(r.ctx, args)
	if err != nil {
		r.release()
		r.cancel()
		return nil, causeOr(ctx, s.explain(err, statement))
	}
	r.results, s.reading = results.(*mssql.Rowsq), r
	go r.drain(hear)
	return r, nil
}

// The numbers of messages that only repeat what an error or a statement has said.
const statementTerminated, changedDatabase, changedLanguage = 3621, 5701, 5703

func (r *response) drain(hear func(string, bool)) {
	defer close(r.drained)
	for {
		switch message := r.queue.Message(context.Background()).(type) {
		case endOfMessages:
			return
		case sqlexp.MsgError:
			if refusal, ok := errors.AsType[mssql.Error](message.Error); ok {
				r.refusals = append(r.refusals, refusal)
			} else {
				r.garbled = message.Error
			}
		case sqlexp.MsgNotice:
			notice, _ := message.Message.(mssql.Error)
			if n := notice.Number; hear != nil && n != statementTerminated && n != changedDatabase && n != changedLanguage {
				hear(notice.Message, n != 0 && n < firstUserNumber)
			}
		}
	}
}

// nextResult skips to the next result and returns its columns, or none at the response's end.
func (r *response) nextResult() []string {
	for r.nextRow(nil) {
	}
	if r.failure != nil {
		return nil
	}
	if err := r.results.NextResultSet(); err != nil {
		r.note(err)
		return nil
	}
	names := r.results.Columns() // it passes over the statements that have no result
	r.inResult = len(names) > 0
	return names
}

func (r *response) nextRow(cells []driver.Value) bool {
	if r.inResult {
		err := r.results.Next(cells)
		r.inResult = err == nil
		r.note(err)
	}
	return r.inResult
}

// note keeps a failure. The driver gives io.EOF both for an end and for a connection that has
// closed, but it queues the second too.
func (r *response) note(err error) {
	if err != nil && err != io.EOF && r.failure == nil { //nolint:errorlint // a wrapped EOF is a lost connection
		r.failure = err
	}
}

func (r *response) isOpen() bool { return r.session.reading == r }

// finish reads what is left, and returns all that went wrong. It may be called again.
func (r *response) finish() error {
	if !r.isOpen() {
		return r.outcome
	}
	for len(r.nextResult()) > 0 {
	}
	if r.failure == nil {
		r.note(r.results.Next(nil)) // Close would cancel a response whose reader has yet to return
	}
	cancelled := r.failure != nil && errors.Is(r.failure, r.ctx.Err())
	if r.failure != nil && !cancelled {
		r.session.sockets.cut()
	}
	r.note(r.results.Close())
	_ = sqlexp.ReturnMessageEnqueue(context.Background(), &r.queue, endOfMessages{})
	<-r.drained
	r.release()
	if r.garbled != nil {
		r.failure, cancelled = r.garbled, false
	}
	if r.failure != nil && !cancelled {
		r.outcome = r.session.explain(r.failure, "")
	}
	if len(r.refusals) > 0 {
		r.outcome = r.session.explain(mssql.Error{All: r.refusals}, r.statement)
	}
	// Once the context has ended the driver drops messages, so success is not known.
	r.outcome, r.session.reading = causeOr(r.ctx, r.outcome), nil
	r.cancel()
	if r.statement != transactionCount && (r.outcome != nil || outlastsBatch.MatchString(r.statement)) {
		r.session.confirmTransaction()
	}
	return r.outcome
}

// abandon asks the server to stop, which leaves a transaction open.
func (r *response) abandon() {
	r.cancel()
	_ = r.finish()
}
