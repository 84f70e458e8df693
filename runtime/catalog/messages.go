package catalog

import (
	"context"
	"slices"

	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/state"
)

// MessageFilter picks messages. Its zero value picks all.
type MessageFilter struct {
	// Level is the least that they must have or, with Exactly, the only one.
	Level   event.Level
	Exactly bool
	// Step is a path; the messages of the steps inside it come too.
	Step    string
	Process int
	// After is an ID that the messages must be above.
	After int64
	// Limit keeps the first so many or, with Latest, the last.
	Limit  int
	Latest bool
}

// Messages returns a run's log, in order.
func (c *Catalog) Messages(ctx context.Context, r Run, f MessageFilter) ([]Message, error) {
	var q query
	q.need(true, "lineage =", r.Lineage)
	q.need(f.After > 0, "id >", f.After)
	q.need(f.Process > 0, "process =", f.Process)
	if q.need(f.Exactly, "level =", string(f.Level)); f.Level != "" {
		levels := []event.Level{event.Debug, event.Info, event.Warn, event.Critical, event.None}
		needOneOf(&q, "level", slices.DeleteFunc(levels, func(l event.Level) bool { return !l.Passes(f.Level) }))
	}
	// The character after / is 0.
	q.need(f.Step != "", "step || '/' >=", f.Step+"/")
	q.need(f.Step != "", "step || '/' <", f.Step+"0")
	order := " ORDER BY id"
	if f.Latest {
		order += " DESC"
	}
	messages, err := state.Select(ctx, c.store, func(m *Message) []any {
		return []any{
			&m.ID, &m.Process, &m.Time, &m.Level, &m.Step, (*state.JSON[int])(&m.Iterations), &m.Code, &m.Text, &m.Version, &m.File, &m.Line, &m.Column,
		}
	}, "SELECT id, process, logged, level, step, iterations, code, message, version, file, line, line_column FROM message"+
		q.where()+order+limited(f.Limit), q.args...)
	if f.Latest {
		slices.Reverse(messages)
	}
	return messages, err
}
