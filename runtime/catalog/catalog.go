// Package catalog answers what ran, with what, and how it went, from the state store. It also keeps
// the scans of databases with their descriptions, and removes old runs. Package run does the recording.
package catalog

import (
	"context"
	"fmt"
	"strings"

	"pkgflow/runtime/internal/state"
)

// Catalog is an open state store. It is safe for concurrent use.
type Catalog struct{ store *state.Store }

var (
	// ErrNotFound is in the error for a run, a version or an entry that the catalog does not have.
	ErrNotFound = state.ErrNotFound
	// ErrAddress is in the error for an address that can be no state store's.
	ErrAddress = state.ErrAddress
)

// Open opens the store in a folder or at a postgres:// URL; given "", that of PKG_STATE or else the user's own.
func Open(ctx context.Context, address string) (*Catalog, error) {
	store, err := state.Open(ctx, address)
	if err != nil {
		return nil, err
	}
	return &Catalog{store}, nil
}

// Close closes the store.
func (c *Catalog) Close() error { return c.store.Close() }

// query gathers the conditions of a statement, with their arguments.
type query struct {
	conditions []string
	args       []any
}

// mark adds an argument, and returns what stands for it.
func (q *query) mark(value any) string {
	q.args = append(q.args, value)
	return fmt.Sprintf("?%d", len(q.args))
}

// need adds a condition that ends in a value, if given is set.
func (q *query) need(given bool, condition string, value any) {
	if given {
		q.conditions = append(q.conditions, condition+" "+q.mark(value))
	}
}

func needOneOf[T ~string](q *query, column string, values []T) {
	marks := make([]string, len(values))
	for i, value := range values {
		marks[i] = q.mark(string(value))
	}
	if len(marks) > 0 {
		q.conditions = append(q.conditions, column+" IN ("+strings.Join(marks, ", ")+")")
	}
}

func (q *query) where() string {
	if len(q.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(q.conditions, " AND ")
}

// limited is no limit for 0.
func limited(limit int) string {
	if limit <= 0 {
		return ""
	}
	return fmt.Sprintf(" LIMIT %d", limit)
}

// containing is the pattern for LIKE … ESCAPE '!' that finds text among what is stored in lower case.
func containing(text string) string {
	return "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(strings.ToLower(text)) + "%"
}
