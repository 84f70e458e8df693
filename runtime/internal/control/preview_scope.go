package control

import (
	"context"
	"errors"
	"fmt"
	"io"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// readingScope is the dataflow.Scope of a preview. It refuses every way to write, for the sake of
// a kind that does not declare its Effect.
type readingScope struct {
	componentScope
	sessions []dialect.Session
}

var errPreviewWrites = errors.New("it writes, which a preview never does; preview a point above it")

func (*readingScope) CreateFile(plugin.FileOptions) (io.Writer, error) { return nil, errPreviewWrites }

func (*readingScope) ChangeFiles(spec.Path) (*plugin.FileChanges, error) {
	return nil, errPreviewWrites
}

func (*readingScope) Target(spec.Connection, plugin.Participant) (plugin.Target, error) {
	return nil, errPreviewWrites
}

func (*readingScope) Assign(ir.Ref, types.Value)           {}
func (*readingScope) Touch(spec.Connection, event.Dataset) {}
func (*readingScope) Pin(value []byte) []byte              { return value }

// Log visits no handler.
func (s *readingScope) Log(level event.Level, message string) {
	e := event.Event{Kind: event.Message, Level: level, Message: message}
	if level == event.Warn {
		e.Kind, e.Code = event.Warning, codeWarning
	}
	s.frame.emit(e)
}

func (s *readingScope) Session(ref spec.Connection) (dialect.Database, dialect.Session, error) {
	c, err := s.frame.database(ref.Ref)
	if err != nil {
		return nil, nil, err
	}
	session, err := c.database.Open(s, true)
	if err != nil {
		return nil, nil, fmt.Errorf("connection %s: %w", c.name, err)
	}
	s.lock.Lock()
	s.sessions = append(s.sessions, session)
	s.lock.Unlock()
	if _, writable := c.database.(dialect.AlwaysWritable); writable {
		err = session.Begin(s, "")
	}
	return c.database, session, err
}

func (s *readingScope) close() {
	for _, session := range s.sessions {
		if session.Enclosed() {
			_ = session.Rollback(context.WithoutCancel(s)) // closing rolls back too
		}
		_ = session.Close() // nothing was written
	}
}
