package state

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Select returns the rows of a query, which has ?1, ?2 … for its arguments. Fields gives the
// places of a row's columns; a *time.Time takes microseconds, and a *JSON the text of a value.
func Select[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	err = Each(ctx, s, fields, func(row *T) { all = append(all, *row) }, query, args...)
	return all, err
}

// Each is Select for rows that need not be kept. The visit must not use the store.
func Each[T any](ctx context.Context, s *Store, fields func(*T) []any, visit func(*T), query string, args ...any) (err error) {
	ctx, stop := s.bound(ctx)
	defer stop()
	rows, err := s.db.QueryContext(ctx, s.spell(query), storable(args)...)
	if err != nil {
		return s.Explain(err)
	}
	defer func() { err = s.Explain(errors.Join(err, rows.Err(), rows.Close())) }()
	var row, blank T
	places := fields(&row)
	for i, place := range places {
		if t, ok := place.(*time.Time); ok {
			places[i] = (*micros)(t)
		}
	}
	for rows.Next() {
		row = blank
		if err := rows.Scan(places...); err != nil {
			return err
		}
		visit(&row)
	}
	return nil
}

// One is the fields of a query that has one column.
func One[T any](value *T) []any { return []any{value} }

type micros time.Time

func (t *micros) Scan(value any) error {
	var n sql.NullInt64
	err := n.Scan(value)
	if n.Valid {
		*t = micros(time.UnixMicro(n.Int64).UTC())
	}
	return err
}

// JSON is a list that is stored as JSON text.
type JSON[T any] []T

// Scan is sql.Scanner's.
func (j *JSON[T]) Scan(value any) error {
	var text sql.NullString
	if err := text.Scan(value); err != nil || text.String == "[]" {
		return err
	}
	if err := json.Unmarshal([]byte(text.String), j); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

// Text returns the stored form.
func (j JSON[T]) Text() string {
	if len(j) == 0 {
		return "[]"
	}
	text, _ := json.Marshal(j) // of strings and numbers
	// PostgreSQL's JSON functions refuse a zero byte. A backslash that is itself escaped starts none.
	return strings.NewReplacer(`\\`, `\\`, `\u0000`, `\ufffd`).Replace(string(text))
}

// storable gives each argument the form in which both databases take it.
func storable(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		switch v := arg.(type) {
		case string:
			args[i] = strings.ToValidUTF8(strings.ReplaceAll(v, "\x00", "\uFFFD"), "\uFFFD")
		case bool:
			args[i] = map[bool]int64{true: 1}[v]
		case time.Duration:
			args[i] = int64(v)
		case time.Time:
			if args[i] = v.UnixMicro(); v.IsZero() {
				args[i] = nil
			}
		}
	}
	return args
}

// Tx is a transaction. After a statement has failed, the others do nothing.
type Tx struct {
	ctx   context.Context
	tx    *sql.Tx
	spell func(string) string
	// kept is nil unless the statements are worth keeping.
	kept *keptStatements
	err  error
}

// Exec returns the number of rows that a statement changed.
func (t *Tx) Exec(statement string, args ...any) (changed int64) {
	if t.err != nil {
		return 0
	}
	var result sql.Result
	if t.kept != nil {
		result, t.err = t.kept.exec(t.ctx, statement, storable(args))
	} else {
		result, t.err = t.tx.ExecContext(t.ctx, t.spell(statement), storable(args)...)
	}
	if t.err == nil {
		changed, t.err = result.RowsAffected()
	}
	return changed
}

// Number returns the one number that a query gives, or 0 if it gives no row.
func (t *Tx) Number(query string, args ...any) int64 { return one[int64](t, query, args) }

// Text is Number for a text.
func (t *Tx) Text(query string, args ...any) string { return one[string](t, query, args) }

func one[T int64 | string](t *Tx, query string, args []any) (value T) {
	if t.err == nil {
		if t.err = t.tx.QueryRowContext(t.ctx, t.spell(query), storable(args)...).Scan(&value); errors.Is(t.err, sql.ErrNoRows) {
			t.err = nil
		}
	}
	return value
}

// Insert adds rows, many to a statement. The statement has %s where VALUES and the rows belong.
func (t *Tx) Insert(statement string, rows [][]any) {
	const rowsAtOnce = 50
	for some := range slices.Chunk(rows, rowsAtOnce) {
		values, n := []byte("VALUES "), int64(0)
		for _, row := range some {
			separator := "(?"
			for range row {
				n++
				values, separator = strconv.AppendInt(append(values, separator...), n, 10), ",?"
			}
			values = append(values, "),"...)
		}
		t.Exec(fmt.Sprintf(statement, values[:len(values)-1]), slices.Concat(some...)...)
	}
}

// Write runs a transaction.
func (s *Store) Write(ctx context.Context, work func(*Tx)) error { return s.write(ctx, s.db, work) }

func (s *Store) write(ctx context.Context, db beginner, work func(*Tx)) error {
	ctx, stop := s.bound(ctx)
	defer stop()
	return s.Explain(inTransaction(ctx, db, func(tx *sql.Tx) error {
		t := &Tx{ctx: ctx, tx: tx, spell: s.spell}
		work(t)
		return cmp.Or(t.err, ctx.Err())
	}))
}

type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

func inTransaction(ctx context.Context, db beginner, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite has often done so already
		return err
	}
	return tx.Commit()
}
