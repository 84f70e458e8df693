package mysql

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-sql-driver/mysql"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/dbshared"
)

const (
	// fewestToLoad rows pay for the round trips that LOAD DATA takes beyond an INSERT's one.
	fewestToLoad = 64
	// statementBytes bounds the rows of one statement, unless a single one is larger.
	statementBytes = 1 << 20
)

// loader sends rows by LOAD DATA LOCAL where it can. That stores a bad value changed and skips
// a duplicate, with only a warning; so after any warning it is undone, and INSERT, which is
// strict, judges the same rows.
type loader struct {
	session *session
	load    dialect.Load
	fields  []field
	insert  string
	// loadData is "" where only INSERT is used. It reads `sending` as the file named reader.
	loadData, reader string
	sending          []byte
}

func (s *session) NewLoader(ctx context.Context, load dialect.Load) (dialect.Loader, error) {
	// A script on this session may have changed them.
	if err := s.command(ctx, s.exactSettings()); err != nil {
		return nil, err
	}
	table, err := s.database.QuoteTable(load.Table)
	if err != nil {
		return nil, err
	}
	columns, err := s.describeSome(ctx, load.Table, load.Columns)
	if err != nil {
		return nil, err
	}
	list := "(" + dbshared.List(load.Columns, quote) + ")"
	l := &loader{session: s, load: load, insert: "insert into " + table + " " + list + " values "}
	for i, c := range columns {
		f, err := newField(c, load.Types[i])
		if err != nil {
			return nil, err
		}
		l.fields = append(l.fields, f)
	}
	if suits, err := l.suitsLoadData(ctx); err != nil || !suits {
		return l, err
	}
	l.reader = rand.Text()
	mysql.RegisterReaderHandler(l.reader, func() io.Reader { return bytes.NewReader(l.sending) })
	// In this format, a file is spelled just as the rows of an INSERT are.
	l.loadData = fmt.Sprintf(`load data local infile 'Reader::%s' into table %s character set utf8mb4 `+
		`fields terminated by ',' optionally enclosed by '''' escaped by '\\' lines starting by '(' terminated by '),' %s`, l.reader, table, list)
	return l, nil
}

// suitsLoadData is false for a view; for a table with triggers, whose own warnings would go
// unseen; and for one that numbers the rows, where each LOAD DATA would leave a gap.
func (l *loader) suitsLoadData(ctx context.Context) (bool, error) {
	s, table := l.session, l.load.Table
	engine, err := s.transactionalEngine(ctx, table)
	if err != nil || engine == "" || !s.loadsFiles || slices.ContainsFunc(l.fields, func(f field) bool { return f.insertOnly }) {
		return false, err
	}
	all, err := s.columnsOf(ctx, table)
	numbers := slices.ContainsFunc(all, func(c column) bool { return c.Identity })
	if err != nil || numbers && !slices.ContainsFunc(l.fields, func(f field) bool { return f.Identity }) {
		return false, err
	}
	triggers, err := s.about(ctx, table,
		"select trigger_name from information_schema.triggers where (event_object_schema, event_object_table) = %s and event_manipulation = 'INSERT'")
	return len(triggers) == 0, err
}

func (l *loader) NewBulk() dialect.Bulk        { return &bulk{loader: l} }
func (l *loader) Finish(context.Context) error { return nil }

func (l *loader) Close() error {
	mysql.DeregisterReaderHandler(l.reader)
	return nil
}

// bulk holds each row as `(1,'text',NULL),`.
type bulk struct {
	*loader
	data []byte
	// starts and ends place each cell's row in data.
	starts, ends []int
}

// room is how many bytes of rows fit a statement.
func (l *loader) room() int {
	const framing = 16
	return l.session.packetBytes - len(l.insert) - framing
}

func (b *bulk) Encode(batch *vec.Batch, faults *vec.Faults) {
	for c := range b.fields {
		f := &b.fields[c]
		f.check.Apply(&f.Column, batch.Cols[c], batch.Rows, faults)
	}
	b.starts, b.ends = slices.Grow(b.starts[:0], batch.Len)[:batch.Len], slices.Grow(b.ends[:0], batch.Len)[:batch.Len]
	data := b.data[:0]
	for _, i := range batch.Rows {
		b.starts[i], data = len(data), append(data, '(')
		for c, v := range batch.Cols {
			if v.IsNull(i) {
				data = append(data, "NULL,"...)
			} else {
				data = append(b.fields[c].literal(data, v, i), ',')
			}
		}
		data = append(data[:len(data)-1], "),"...)
		if b.ends[i] = len(data); len(data)-b.starts[i] > b.room() {
			faults.Add(i, vec.CodeTruncation, fmt.Sprintf(
				"the row takes %d bytes to send, and the server's max_allowed_packet is %d; raise that", len(data)-b.starts[i], b.session.packetBytes))
		}
	}
	b.data = data
}

var errEnough = errors.New("a row has been rejected")

func (b *bulk) Send(ctx context.Context, rows []int32, rejects *vec.Faults) (_ int64, err error) {
	before := len(*rejects)
	try := func(rows []int32) error {
		if len(*rejects) > before && !b.load.AllRejects {
			return errEnough
		}
		b.gather(b.insert, rows)
		return b.session.command(ctx, vec.View(b.sending[:len(b.sending)-len(",")]))
	}
	for len(rows) > 0 && err == nil {
		part := b.firstStatement(rows)
		rows = rows[len(part):]
		fast, loaded := b.loadData != "" && len(part) >= fewestToLoad, false
		if fast {
			loaded, err = b.loadCleanly(ctx, part)
		}
		if err == nil && !loaded {
			err = dialect.Sift(part, rejects, try)
			if fast && len(*rejects) == before {
				b.loadData = "" // it is forbidden, or warns of something other than the rows
			}
		}
	}
	if errors.Is(err, errEnough) {
		return 0, nil
	}
	return 0, err
}

func (b *bulk) firstStatement(rows []int32) []int32 {
	if most := b.load.BatchRows; most > 0 && int64(len(rows)) > most {
		rows = rows[:most]
	}
	count, room := 1, min(statementBytes, b.room())
	for count < len(rows) && b.ends[rows[count]]-b.starts[rows[0]] <= room {
		count++
	}
	return rows[:count]
}

func (b *bulk) gather(prefix string, rows []int32) {
	b.sending = append(b.sending[:0], prefix...)
	for _, i := range rows {
		b.sending = append(b.sending, b.data[b.starts[i]:b.ends[i]]...)
	}
}

// loadCleanly loads all the rows without a warning, or else none.
func (b *bulk) loadCleanly(ctx context.Context, rows []int32) (bool, error) {
	const savepoint = "pkg_rows"
	s := b.session
	if !s.InTransaction() {
		return false, nil
	}
	if err := s.Savepoint(ctx, savepoint); err != nil {
		return false, err
	}
	b.gather("", rows)
	stored, err := s.Exec(ctx, b.loadData)
	if refusal, ok := errors.AsType[*dialect.Error](err); err != nil && (!ok || refusal.Transient) {
		return false, err
	}
	if err == nil && stored == int64(len(rows)) {
		warnings, err := s.Values(ctx, "show count(*) warnings", []types.Type{intType})
		if err != nil || len(warnings) == 1 && warnings[0][0].Int == 0 {
			return true, err // the next savepoint replaces this one
		}
	}
	return false, s.RollbackTo(ctx, savepoint)
}
