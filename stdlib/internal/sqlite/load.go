package sqlite

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
)

// rowsPerInsert loads twice as fast as one row a statement; more gains nothing.
const rowsPerInsert = 64

type loader struct {
	session  *session
	load     dialect.Load
	habits   habits
	encoders []encoder
	// many inserts groupRows rows at once.
	one, many *sqlite3.Stmt
	groupRows int
}

func (s *session) NewLoader(ctx context.Context, load dialect.Load) (dialect.Loader, error) {
	table, err := parseTable(load.Table)
	if err != nil {
		return nil, err
	}
	l := &loader{session: s, load: load}
	if l.habits, err = s.habitsOf(ctx, table); err != nil {
		return nil, err
	}
	names := make([]string, len(load.Columns))
	for i, column := range load.Columns {
		encode, err := encoderFor(load.Types[i], column, affinityOf(column.Declared, l.habits.strict))
		if err != nil {
			return nil, err
		}
		l.encoders, names[i] = append(l.encoders, encode), quote(column.Name)
	}
	row := "(?" + strings.Repeat(",?", len(names)-1) + ")"
	insert := "insert into " + table.quoted() + " (" + strings.Join(names, ", ") + ") values " + row
	l.groupRows = max(1, min(rowsPerInsert, s.conn.Limit(sqlite3.LIMIT_VARIABLE_NUMBER, -1)/len(names)))
	err = s.do(ctx, "", func() (err error) {
		if l.one, _, err = s.conn.Prepare(insert); err == nil && !l.habits.delicate {
			l.many, _, err = s.conn.Prepare(insert + strings.Repeat(","+row, l.groupRows-1))
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *loader) NewBulk() dialect.Bulk { return &bulk{loader: l} }

func (l *loader) Finish(context.Context) error { return nil }

func (l *loader) Close() error { return errors.Join(l.one.Close(), l.many.Close()) }

func (b *bulk) Send(ctx context.Context, rows []int32, rejects *vec.Faults) (ignored int64, err error) {
	err = b.session.do(ctx, "", func() error {
		for len(rows) > 0 {
			group := rows[:min(len(rows), b.groupRows)]
			rows = rows[len(group):]
			if b.many != nil && len(group) == b.groupRows {
				// A statement that fails is undone whole, so its rows can be tried singly.
				if err := b.insert(b.many, group); err == nil {
					continue
				} else if !rejected(err) || !b.session.InTransaction() {
					return err
				}
			}
			if stop, err := b.sendSingly(group, rejects, &ignored); stop || err != nil {
				return err
			}
		}
		return nil
	})
	return ignored, err
}

func (b *bulk) sendSingly(rows []int32, rejects *vec.Faults, ignored *int64) (stop bool, _ error) {
	for k, i := range rows {
		stored, err := b.insertOne(rows[k : k+1])
		switch {
		case err == nil && !stored:
			*ignored++
		case err == nil:
		case !rejected(err):
			return true, err
		case !b.load.AllRejects:
			*rejects = append(*rejects, b.rejection(i, err))
			return true, nil
		case !b.session.InTransaction():
			return true, fmt.Errorf("%s, and the table's ROLLBACK rule undid the whole load; use ABORT in its place to send such rows to .errors", message(err))
		default:
			*rejects = append(*rejects, b.rejection(i, err))
		}
	}
	return false, nil
}

// insertOne leaves no trace of a row that fails, even under a FAIL rule.
func (b *bulk) insertOne(row []int32) (stored bool, _ error) {
	conn, guarded := b.session.conn, b.habits.delicate && b.load.AllRejects
	if guarded {
		if err := conn.Exec("savepoint pkg_row"); err != nil {
			return false, err
		}
	}
	err := b.insert(b.one, row)
	stored = b.habits.view || conn.Changes() > 0
	if !guarded || !b.session.InTransaction() {
		return stored, err
	}
	end := "release pkg_row"
	if err != nil {
		end = "rollback to pkg_row; release pkg_row"
	}
	if endErr := conn.Exec(end); endErr != nil {
		return false, endErr
	}
	return stored, err
}

func (b *bulk) insert(stmt *sqlite3.Stmt, rows []int32) (err error) {
	width, n := len(b.encoders), 0
	for _, i := range rows {
		for _, c := range b.cells[int(i)*width:][:width] {
			switch n++; c.class {
			case sqlite3.INTEGER:
				err = stmt.BindInt64(n, c.word)
			case sqlite3.FLOAT:
				err = stmt.BindFloat(n, math.Float64frombits(uint64(c.word)))
			case sqlite3.TEXT:
				err = stmt.BindText(n, vec.View(b.bytes[c.word:][:c.length]))
			case sqlite3.BLOB:
				err = bindBlob(stmt, n, b.bytes[c.word:][:c.length])
			case sqlite3.NULL:
				err = stmt.BindNull(n)
			}
			if err != nil {
				return err
			}
		}
	}
	return stmt.Exec()
}

func (b *bulk) rejection(row int32, err error) vec.Fault {
	text := message(err)
	fault := vec.Fault{Row: row, Code: vec.CodeRejected, Message: "the database rejected the row: " + text}
	// SQLite ends some messages with a list of table.column.
	for _, column := range b.load.Columns {
		if strings.HasSuffix(text, "."+column.Name) && !strings.Contains(text, ",") {
			fault.Column = column.Name
		}
	}
	return fault
}
