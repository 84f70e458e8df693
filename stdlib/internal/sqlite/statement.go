package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/dbshared"
	"pkgflow/stdlib/internal/textrows"
)

// prepare compiles one statement and binds its arguments.
func (s *session) prepare(statement string, args []types.Typed) (*sqlite3.Stmt, error) {
	if strings.ContainsRune(statement, 0) {
		return nil, errors.New("the SQL holds a zero byte, where SQLite would stop reading; take it out")
	}
	stmt, tail, err := s.conn.Prepare(statement)
	if err != nil {
		return nil, err
	}
	if stmt == nil || strings.TrimSpace(tail) != "" {
		err = errors.New("exactly one statement is needed here")
	} else {
		err = bindAll(stmt, args)
	}
	if err != nil {
		_ = stmt.Close()
		return nil, err
	}
	return stmt, nil
}

func bindAll(stmt *sqlite3.Stmt, args []types.Typed) error {
	for n := 1; n <= stmt.BindCount(); n++ {
		// SQLite would take a parameter of its own spelling as null.
		if name := stmt.BindName(n); n > len(args) || name != placeholder(n) {
			if name == "" {
				name = "?"
			}
			return fmt.Errorf("nothing gives %s a value; write a value of the package as :name", name)
		}
	}
	for i, arg := range args {
		if err := bind(stmt, i+1, arg); err != nil {
			return err
		}
	}
	return nil
}

func bind(stmt *sqlite3.Stmt, n int, arg types.Typed) error {
	switch value, kind := arg.Value, arg.Type.Kind; {
	case value.Null:
		return stmt.BindNull(n)
	case kind == types.Int, kind == types.Bool:
		return stmt.BindInt64(n, value.Int)
	case kind == types.Float:
		return stmt.BindFloat(n, value.Float)
	case kind == types.Bytes:
		return bindBlob(stmt, n, vec.Bytes(value.Str))
	default:
		return stmt.BindText(n, convert.Format(value, arg.Type))
	}
}

func bindBlob(stmt *sqlite3.Stmt, n int, blob []byte) error {
	if len(blob) == 0 {
		return stmt.BindZeroBlob(n, 0) // a nil slice would be null
	}
	return stmt.BindBlob(n, blob)
}

// with prepares a statement for the length of some work.
func (s *session) with(ctx context.Context, statement string, args []types.Typed, work func(*sqlite3.Stmt) error) error {
	return s.do(ctx, statement, func() error {
		stmt, err := s.prepare(statement, args)
		if err != nil {
			return err
		}
		defer func() { _ = stmt.Close() }()
		return work(stmt)
	})
}

func (s *session) Exec(ctx context.Context, statement string, args ...types.Typed) (changed int64, err error) {
	err = s.with(ctx, statement, args, func(stmt *sqlite3.Stmt) error {
		// Changes keeps its count through statements that change no rows.
		before := s.conn.TotalChanges()
		err := stmt.Exec()
		if s.conn.TotalChanges() != before {
			changed = s.conn.Changes()
		}
		return err
	})
	return changed, err
}

func (s *session) Run(ctx context.Context, part string, hear dialect.Listener, args ...types.Typed) error {
	return s.with(ctx, part, args, func(stmt *sqlite3.Stmt) error { return s.run(ctx, stmt, hear) })
}

func (s *session) run(ctx context.Context, stmt *sqlite3.Stmt, hear dialect.Listener) error {
	if stmt.ColumnCount() == 0 || hear.Result == nil {
		return stmt.Exec()
	}
	result := &rows{ctx: ctx, session: s, stmt: stmt}
	if err := hear.Result(result); err != nil || result.ended {
		return err
	}
	return stmt.Exec()
}

func (s *session) Values(ctx context.Context, query string, columns []types.Type, args ...types.Typed) (values [][]types.Value, err error) {
	err = s.with(ctx, query, args, func(stmt *sqlite3.Stmt) (err error) {
		values, err = textrows.Values(&rows{ctx: ctx, session: s, stmt: stmt}, columns)
		return err
	})
	return values, err
}

func (s *session) Query(ctx context.Context, query string, args ...types.Typed) (dialect.Rows, error) {
	result := &rows{ctx: ctx, session: s}
	err := s.do(ctx, query, func() (err error) {
		if result.stmt, err = s.prepare(query, args); err != nil {
			return err
		}
		if !result.stmt.ReadOnly() || result.stmt.ColumnCount() == 0 {
			_ = result.Close()
			return dbshared.ErrNoResult
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (s *session) DescribeQuery(ctx context.Context, query string, args ...types.Typed) ([]dialect.Column, error) {
	result, err := s.Query(ctx, query, args...) // nothing runs before the first Fetch
	if err != nil {
		return nil, err
	}
	var columns []dialect.Column
	for i, name := range result.Columns() {
		declared := result.(*rows).stmt.ColumnDeclType(i)
		t := promisedType(declared)
		if affinityOf(declared, false) == realAffinity {
			t = types.Of(types.Float)
		}
		columns = append(columns, dialect.Column{Name: name, Type: t.OrNull()})
	}
	return columns, result.Close()
}

type prepared struct {
	session *session
	stmt    *sqlite3.Stmt
	text    string
	args    []types.Type
}

func (s *session) Prepare(ctx context.Context, statement string, args []types.Type) (dialect.Statement, error) {
	p := &prepared{session: s, text: statement, args: args}
	nulls := make([]types.Typed, len(args))
	for i := range nulls {
		nulls[i].Value.Null = true
	}
	return p, s.do(ctx, statement, func() (err error) {
		p.stmt, err = s.prepare(statement, nulls)
		return err
	})
}

func (p *prepared) Run(ctx context.Context, hear dialect.Listener, args []types.Value) error {
	return p.session.do(ctx, p.text, func() error {
		for i, value := range args {
			if err := bind(p.stmt, i+1, types.Typed{Type: p.args[i], Value: value}); err != nil {
				return err
			}
		}
		defer func() { _ = p.stmt.Reset() }() // it repeats the statement's last error
		return p.session.run(ctx, p.stmt, hear)
	})
}

func (p *prepared) Close() error {
	_ = p.stmt.Close() // likewise
	return nil
}
