package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"time"
)

const (
	// cancelPatience is how long a killed statement has to end before the connection is dropped.
	cancelPatience = 5 * time.Second
	// A kill is repeated, because one that comes before its statement has begun is forgotten.
	killInterval = 200 * time.Millisecond
)

// watch kills the session's statement if ctx ends before stop is called: the server would
// carry on with one whose client had merely hung up. No kill is under way once stop returns.
func (s *session) watch(ctx context.Context) (stop func()) {
	ended, killed := make(chan struct{}), make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		defer close(killed)
		if !s.kill(ended) {
			s.hangUp()
		}
	})
	return func() {
		if close(ended); !unwatch() {
			<-killed
		}
	}
}

// kill reports whether the statement ended in time.
func (s *session) kill(ended <-chan struct{}) bool {
	ctx, stop := context.WithTimeout(context.Background(), cancelPatience)
	defer stop()
	conn, err := s.database.connect(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	if !s.sameServer(ctx, conn) {
		return false
	}
	for {
		if _, err := conn.ExecContext(ctx, fmt.Sprint("kill query ", s.id), nil); err != nil {
			return false
		}
		select {
		case <-ended:
			return true
		case <-time.After(killInterval):
		}
	}
}

// sameServer is false where a balancer has led elsewhere, so that the id is another's.
func (s *session) sameServer(ctx context.Context, conn connection) bool {
	result, err := conn.QueryContext(ctx, "select "+serverName, nil)
	if err != nil {
		return false
	}
	defer result.Close()
	row := make([]driver.Value, 1)
	return result.Next(row) == nil && fmt.Sprintf("%s", row[0]) == s.server
}
