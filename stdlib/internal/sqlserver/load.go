package sqlserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
)

type loader struct {
	session *session
	load    dialect.Load
	// table is quoted, and names are spelled as in a result, which is where the driver looks them up.
	table             string
	names             []string
	options           mssql.BulkOptions
	columns           []column
	encoders          []encoder
	ignoresDuplicates bool
}

func (s *session) NewLoader(ctx context.Context, load dialect.Load) (dialect.Loader, error) {
	table, err := parseTable(load.Table)
	if err != nil {
		return nil, err
	}
	l := &loader{session: s, load: load, table: table.quoted(), options: bulkOptions(load.LoadOptions)}
	if l.columns, err = s.describeSome(ctx, load.Table, load.Columns); err != nil {
		return nil, err
	}
	if err := l.chooseEncoders(ctx); err != nil {
		return nil, err
	}
	if _, isStage := s.stages[load.Table]; !isStage {
		found, err := s.lookUp(ctx, table, `select 1 from sys.indexes where object_id = object_id(@p1) and ignore_dup_key = 1`, []types.Type{intType})
		if err != nil {
			return nil, err
		}
		l.ignoresDuplicates = len(found) > 0
	}
	return l, nil
}

func bulkOptions(o dialect.LoadOptions) mssql.BulkOptions {
	options := mssql.BulkOptions{
		Tablock: o.TableLock == nil || *o.TableLock, FireTriggers: o.FireTriggers != nil && *o.FireTriggers,
		CheckConstraints: !o.SkipConstraints, KeepNulls: !o.NullsToDefaults,
	}
	for _, key := range o.Order {
		direction := " ASC"
		if key.Descending {
			direction = " DESC"
		}
		options.Order = append(options.Order, quote(key.Name)+direction)
	}
	return options
}

// chooseEncoders reads the table as the driver will, which sends each column in the type that
// it has in a result. That also finds a missing SELECT permission before any row is sent.
func (l *loader) chooseEncoders(ctx context.Context) error {
	r, err := l.session.start(ctx, "select top 0 * from "+l.table, nil)
	if err != nil {
		return err
	}
	names := r.nextResult()
	sentAs := make([]string, len(names))
	for i := range names {
		sentAs[i] = r.results.ColumnTypeDatabaseTypeName(i)
	}
	if err := r.finish(); err != nil {
		return err
	}
	for i, c := range l.columns {
		at := slices.Index(names, c.Name)
		if at < 0 {
			at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, c.Name) })
		}
		if at < 0 {
			return fmt.Errorf("column %s is hidden or in a column set, where a bulk copy cannot reach it; leave it out, or load a view that lists it", c.Name)
		}
		encode, err := encoderFor(l.load.Types[i], c, sentAs[at])
		if err != nil {
			return err
		}
		l.names, l.encoders = append(l.names, names[at]), append(l.encoders, encode)
	}
	return nil
}

func (l *loader) NewBulk() dialect.Bulk { return &bulk{loader: l, bytes: []byte{}} }

func (l *loader) Finish(ctx context.Context) error { return l.session.ready(ctx) }

func (l *loader) Close() error {
	if l.isCopying() {
		l.session.abandonCopy()
	}
	return nil
}

func (l *loader) isCopying() bool { return l.session.copying != nil && l.session.copying.loader == l }

func (b *bulk) Send(ctx context.Context, rows []int32, rejects *vec.Faults) (ignored int64, _ error) {
	for len(rows) > 0 {
		some := rows[:b.room(len(rows))]
		rows = rows[len(some):]
		send := b.stream
		if b.load.AllRejects {
			send = func(ctx context.Context, rows []int32) (int64, error) { return b.sift(ctx, rows, rejects) }
		}
		dropped, err := send(ctx, some)
		if ignored += dropped; err != nil {
			return ignored, err
		}
	}
	return ignored, nil
}

// room returns how many of some rows the current bulk may take.
func (l *loader) room(rows int) int64 {
	room := cmp.Or(l.load.BatchRows, int64(rows))
	if l.load.BatchRows > 0 && l.isCopying() {
		room -= l.session.copying.sent
	}
	return min(room, int64(rows))
}

// stream adds rows to the loader's bulk, and leaves it open unless its outcome is needed now.
func (b *bulk) stream(ctx context.Context, rows []int32) (ignored int64, _ error) {
	s := b.session
	if !b.isCopying() {
		if err := s.startCopy(ctx, b.loader); err != nil {
			return 0, err
		}
	}
	if err := s.addRows(ctx, b.cells, rows); err != nil {
		return 0, err
	}
	if b.load.AllRejects || b.ignoresDuplicates || s.copying.sent == b.load.BatchRows {
		return s.finishCopy(ctx)
	}
	return 0, nil
}

// sift loads the rows that the server takes. It rejects a bulk whole and names no row, so the
// halves are tried in turn; of two rows with one key, the first is kept.
func (b *bulk) sift(ctx context.Context, rows []int32, rejects *vec.Faults) (ignored int64, _ error) {
	const point = "pkg_bulk"
	s := b.session
	err := dialect.Sift(rows, rejects, func(rows []int32) error {
		if err := s.Savepoint(ctx, point); err != nil {
			return err
		}
		dropped, err := b.stream(ctx, rows)
		refusal, refused := errors.AsType[*dialect.Error](err)
		switch {
		case err == nil:
			ignored += dropped
			return s.Release(ctx, point)
		case !refused || !refusal.Rejected:
			return err
		case !s.InTransaction():
			return fmt.Errorf("%s; that made SQL Server roll back the whole load, as XACT_ABORT and errors in triggers do, so the row cannot go to .errors", refusal.Message)
		}
		if at := slices.IndexFunc(b.columns, func(c column) bool { return strings.Contains(refusal.Message, "column '"+c.Name+"'") }); at >= 0 {
			refusal.Column = b.columns[at].Name
		}
		return cmp.Or(s.RollbackTo(ctx, point), err)
	})
	return ignored, err
}
