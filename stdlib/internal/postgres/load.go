package postgres

import (
	"context"
	"errors"
	"slices"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/dbshared"
)

type loader struct {
	session   *session
	load      dialect.Load
	table     string
	fields    []field
	binary    bool
	statement string
	// sifts is set if each batch is a COPY of its own, whose bad rows are then looked for.
	sifts bool
	// sent counts all rows, and ignored those that a trigger dropped and no Send has reported.
	sent, ignored int64
}

// rowHooksQuery finds what one long COPY cannot tell of a row: that it breaks a key to another
// table, or what a row trigger (bit 1) on insert (bit 4) made of it.
const rowHooksQuery = `
	with family as (select to_regclass($1) as id union select relid from pg_partition_tree(to_regclass($1)))
	select 1 from family
	where (exists (select from pg_constraint where conrelid = id and contype = 'f' and not condeferred)
		or exists (select from pg_trigger where tgrelid = id and not tgisinternal and tgtype & 5 = 5 and tgenabled <> 'D'))
	-- A row may refer to one of a later batch.
	and not exists (select from pg_constraint where conrelid = to_regclass($1) and confrelid = conrelid)`

func (s *session) NewLoader(ctx context.Context, load dialect.Load) (dialect.Loader, error) {
	columns, err := s.columnsOf(ctx, load.Table)
	if err != nil {
		return nil, err
	}
	l := &loader{session: s, load: load, binary: true}
	if l.table, err = s.database.QuoteTable(load.Table); err != nil {
		return nil, err
	}
	if columns, err = dbshared.Pick(columns, load.Columns); err != nil {
		return nil, err
	}
	for i, c := range columns {
		f, err := newField(c, load.Types[i])
		if err != nil {
			return nil, err
		}
		l.fields, l.binary = append(l.fields, f), l.binary && f.form != unknownForm
	}
	hooks, err := s.about(ctx, load.Table, rowHooksQuery, intType)
	if err != nil {
		return nil, err
	}
	l.sifts = load.AllRejects || len(hooks) > 0
	if l.statement = "copy " + l.table + " (" + dbshared.List(load.Columns, quote) + ") from stdin"; l.binary {
		l.statement += " (format binary)"
	}
	if load.TableLock != nil && *load.TableLock {
		l.statement = "lock table " + l.table + " in exclusive mode; " + l.statement
	}
	return l, nil
}

func (l *loader) NewBulk() dialect.Bulk { return &bulk{loader: l} }

func (l *loader) inFlight() *stream {
	if c := l.session.copying; c != nil && c.loader == l {
		return c
	}
	return nil
}

func (l *loader) endCopy(ctx context.Context) error {
	c := l.inFlight()
	if c == nil {
		return nil
	}
	err := c.finish(ctx)
	if refusal, ok := errors.AsType[*dialect.Error](err); ok && refusal.Row > 0 {
		refusal.Row += l.sent - c.rows
	}
	return err
}

func (l *loader) Finish(ctx context.Context) error {
	if err := l.endCopy(ctx); err != nil || l.sent == 0 {
		return err
	}
	return l.session.advanceSequences(ctx, l.table, l.load.Columns)
}

func (l *loader) Close() error {
	if l.inFlight() != nil {
		l.session.abandonCopy()
	}
	return nil
}

// bulk holds rows as COPY takes them.
type bulk struct {
	*loader
	data []byte
	// starts and ends place each cell's row in data.
	starts, ends []int
}

func (b *bulk) Encode(batch *vec.Batch, faults *vec.Faults) {
	for c := range b.fields {
		f := &b.fields[c]
		f.check.Apply(&f.Column, batch.Cols[c], batch.Rows, faults)
	}
	b.starts, b.ends = slices.Grow(b.starts[:0], batch.Len)[:batch.Len], slices.Grow(b.ends[:0], batch.Len)[:batch.Len]
	data := b.data[:0]
	for _, i := range batch.Rows {
		b.starts[i] = len(data)
		if b.binary {
			data = be.AppendUint16(data, uint16(len(b.fields)))
			for c, v := range batch.Cols {
				data = b.fields[c].appendBinary(data, v, i)
			}
		} else {
			for c, v := range batch.Cols {
				data = append(b.fields[c].appendText(data, v, i), '\t')
			}
			data[len(data)-1] = '\n'
		}
		b.ends[i] = len(data)
	}
	b.data = data
}

func (b *bulk) Send(ctx context.Context, rows []int32, rejects *vec.Faults) (ignored int64, err error) {
	for len(rows) > 0 && err == nil {
		part := rows[:b.room(len(rows))]
		rows = rows[len(part):]
		if b.sifts {
			err = dialect.Sift(part, rejects, func(rows []int32) error { return b.try(ctx, rows) })
		} else {
			err = b.stream(ctx, part)
		}
	}
	ignored, b.ignored = b.ignored, 0
	return ignored, err
}

// room returns how many of some rows the current COPY may take.
func (l *loader) room(rows int) int {
	room := l.load.BatchRows
	if room == 0 {
		return rows
	}
	if c := l.inFlight(); c != nil {
		room -= c.rows
	}
	return int(min(room, int64(rows)))
}

func (b *bulk) stream(ctx context.Context, rows []int32) (err error) {
	c := b.inFlight()
	if c == nil {
		if c, err = b.startCopy(ctx, b.statement); err != nil {
			return err
		}
	}
	if !b.write(c, rows) || c.rows == b.load.BatchRows {
		return b.endCopy(ctx)
	}
	return nil
}

// try loads rows whole or not at all.
func (b *bulk) try(ctx context.Context, rows []int32) error {
	const savepoint = "pkg_rows"
	c, err := b.startCopy(ctx, "savepoint "+savepoint+"; "+b.statement)
	if err != nil {
		return err
	}
	b.write(c, rows)
	err = c.finish(ctx)
	if refusal, ok := errors.AsType[*dialect.Error](err); ok && refusal.Rejected {
		if undoErr := b.session.RollbackTo(ctx, savepoint); undoErr != nil {
			return undoErr
		}
	}
	if err != nil {
		return err
	}
	return b.session.Release(ctx, savepoint)
}

// write sends the rows that lie side by side at once. It reports false if the COPY has ended.
func (b *bulk) write(c *stream, rows []int32) bool {
	c.rows += int64(len(rows))
	b.sent += int64(len(rows))
	for len(rows) > 0 {
		run := 1
		for run < len(rows) && b.starts[rows[run]] == b.ends[rows[run-1]] {
			run++
		}
		if _, err := c.buffer.Write(b.data[b.starts[rows[0]]:b.ends[rows[run-1]]]); err != nil {
			return false
		}
		rows = rows[run:]
	}
	return true
}
