package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/scalar"
	"pkgflow/stdlib/internal/dbshared"
	"pkgflow/stdlib/internal/textrows"
)

// statement is SQL that is ready to run, and that the server has prepared if it has a handle.
type statement struct {
	session *session
	text    string
	args    []types.Type
	handle  driver.Stmt
}

// prepare leaves as text what has no arguments and is no query, for not everything can be
// prepared. A query always is, since only then does a FLOAT come with all of its digits.
func (s *session) prepare(ctx context.Context, text string, args []types.Type) (*statement, error) {
	p := &statement{session: s, args: args, text: fill(text, len(args), func(i int) string { return typed(args[i]) })}
	if len(args) == 0 && !isQuery.MatchString(head(text)) && !isCall.MatchString(head(text)) {
		return p, nil
	}
	if err := s.ready(ctx, text); err != nil {
		return nil, err
	}
	stop := s.watch(ctx)
	handle, err := s.conn.PrepareContext(s.life, p.text)
	if stop(); err != nil {
		return nil, s.explain(ctx, err)
	}
	if p.handle = handle; handle.NumInput() != len(args) {
		return nil, errors.Join(errors.New("nothing gives ? a value; write a value of the package as :name"), p.Close())
	}
	return p, nil
}

func (s *session) Prepare(ctx context.Context, text string, args []types.Type) (dialect.Statement, error) {
	if !s.readOnly {
		return s.prepare(ctx, text, args)
	}
	// A session that only reads may not even prepare a change, though that runs nothing.
	if err := s.command(ctx, "set session transaction read write"); err != nil {
		return nil, err
	}
	p, err := s.prepare(ctx, text, args)
	return p, errors.Join(err, s.command(context.WithoutCancel(ctx), onlyRead))
}

func (p *statement) Close() error {
	if p.handle != nil {
		_ = p.handle.Close() // the server does not answer, and a lost connection shows at its next use
	}
	return nil
}

func (p *statement) bind(ctx context.Context, values []types.Value) ([]driver.NamedValue, error) {
	bound := make([]driver.NamedValue, len(values))
	for i, value := range values {
		switch t := p.args[i]; {
		case value.Null:
		case t.Kind == types.Int, t.Kind == types.Bool:
			bound[i].Value = value.Int
		case t.Kind == types.Float:
			bound[i].Value = value.Float
		case dbshared.HasTicks(t.Kind) && value.Int%calendar.TicksPerMicrosecond != 0:
			return nil, &dialect.Error{Rejected: true, Message: fmt.Sprintf(
				"MySQL would round %s to a microsecond; cut it with dateTrunc first", convert.Format(value, t))}
		case t.Kind == types.DateTimeOffset:
			bound[i].Value = scalar.AppendDateTime(nil, value.Int)
		default:
			bound[i].Value = convert.Format(value, t)
		}
	}
	return bound, p.session.ready(ctx, p.text)
}

func (p *statement) exec(ctx context.Context, values []types.Value) (int64, error) {
	bound, err := p.bind(ctx, values)
	if err != nil {
		return 0, err
	}
	var result driver.Result
	s := p.session
	stop := s.watch(ctx)
	if p.handle == nil {
		result, err = s.conn.ExecContext(s.life, p.text, nil)
	} else {
		result, err = p.handle.(driver.StmtExecContext).ExecContext(s.life, bound)
	}
	if stop(); err != nil {
		return 0, s.explain(ctx, err)
	}
	return result.RowsAffected()
}

func (p *statement) query(ctx context.Context, values []types.Value) (*results, error) {
	bound, err := p.bind(ctx, values)
	if err != nil {
		return nil, err
	}
	var source driver.Rows
	s := p.session
	stop := s.watch(ctx)
	if p.handle == nil {
		source, err = s.conn.QueryContext(s.life, p.text, nil)
	} else {
		source, err = p.handle.(driver.StmtQueryContext).QueryContext(s.life, bound)
	}
	if err != nil {
		stop()
		return nil, s.explain(ctx, err)
	}
	return &results{ctx: ctx, session: s, source: source.(resultSource), unwatch: stop}, nil
}

func (p *statement) Run(ctx context.Context, hear dialect.Listener, values []types.Value) error {
	all, err := p.query(ctx, values)
	if err != nil {
		return err
	}
	for more := true; more && err == nil; more = all.advance() {
		if hear.Result != nil && len(all.source.Columns()) > 0 {
			err = hear.Result(all.current())
		}
	}
	if failure := all.end(); failure != nil {
		return failure
	}
	if err != nil || hear.Message == nil {
		return err
	}
	warnings, err := p.session.Values(ctx, "show warnings", []types.Type{textType, intType, textType})
	for _, row := range warnings {
		hear.Message(row[2].Str, row[0].Str != "Note")
	}
	return err
}

func unzip(args []types.Typed) (of []types.Type, values []types.Value) {
	for _, arg := range args {
		of, values = append(of, arg.Type), append(values, arg.Value)
	}
	return of, values
}

func (s *session) Exec(ctx context.Context, text string, args ...types.Typed) (int64, error) {
	of, values := unzip(args)
	p, err := s.prepare(ctx, text, of)
	if err != nil {
		return 0, err
	}
	defer p.Close()
	count, err := p.exec(ctx, values)
	return count, unlessRestored(text, err)
}

func (s *session) Run(ctx context.Context, part string, hear dialect.Listener, args ...types.Typed) error {
	if (isQuery.MatchString(head(part)) || isChange.MatchString(head(part))) && asksRowCount.MatchString(head(part)) {
		return errors.New("ROW_COUNT() would give -1, because the warnings are fetched after each statement; use it inside a procedure, or count the rows with a query")
	}
	of, values := unzip(args)
	p, err := s.prepare(ctx, part, of)
	if err != nil {
		return err
	}
	defer p.Close()
	return unlessRestored(part, p.Run(ctx, hear, values))
}

func (s *session) Values(ctx context.Context, query string, columns []types.Type, args ...types.Typed) ([][]types.Value, error) {
	return textrows.ValuesByRun(ctx, s, query, columns, args)
}

// Call passes each output parameter through a variable of the session.
func (s *session) Call(ctx context.Context, part string, hear dialect.Listener, args []types.Typed, out []int) ([]types.Value, error) {
	variable := func(place int) string { return fmt.Sprint("@pkg_out_", place) }
	var inputs []types.Typed
	part = fill(part, len(args), func(place int) string {
		if slices.Contains(out, place) {
			return variable(place)
		}
		inputs = append(inputs, args[place])
		return placeholder
	})
	variables, wanted := make([]string, len(out)), make([]types.Type, len(out))
	for i, place := range out {
		variables[i], wanted[i] = variable(place), args[place].Type
		if _, err := s.Exec(ctx, "set "+variables[i]+" = "+placeholder, args[place]); err != nil {
			return nil, err
		}
	}
	if err := s.Run(ctx, part, hear, inputs...); err != nil || len(out) == 0 {
		return nil, err
	}
	found, err := s.Values(ctx, "select "+strings.Join(variables, ", ")+" limit 1", wanted)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

func (s *session) Query(ctx context.Context, query string, args ...types.Typed) (dialect.Rows, error) {
	if !isQuery.MatchString(query) {
		return nil, dbshared.ErrNoResult
	}
	// WITH may lead to an UPDATE or a DELETE.
	if isWith.MatchString(query) {
		if _, err := s.DescribeQuery(ctx, query, args...); err != nil {
			return nil, err
		}
	}
	of, values := unzip(args)
	p, err := s.prepare(ctx, query, of)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	all, err := p.query(ctx, values)
	if err != nil {
		cancel()
		return nil, errors.Join(err, p.Close())
	}
	r := all.current()
	r.close = func() error {
		// The rows that are left could be billions.
		if !r.ended {
			cancel()
		}
		_ = all.end() // Fetch has given its error, or it is the cancellation
		cancel()
		return p.Close()
	}
	return r, nil
}

// DescribeQuery asks for no rows, since the driver keeps a prepared statement's columns to itself.
func (s *session) DescribeQuery(ctx context.Context, query string, args ...types.Typed) (columns []dialect.Column, err error) {
	if !isQuery.MatchString(query) {
		return nil, dbshared.ErrNoResult
	}
	of, _ := unzip(args)
	p, err := s.prepare(ctx, query, of)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	hear := dialect.Listener{Result: func(result dialect.Rows) error {
		columns = result.(*rows).describe()
		return nil
	}}
	err = s.Run(ctx, "select * from ("+query+"\n) as pkg_query limit 0", hear, args...)
	if isError(err, duplicateColumn) {
		err = s.Run(ctx, "("+query+"\n) limit 0", hear, args...)
	}
	if isError(err, syntaxError) {
		return nil, dbshared.ErrNoResult
	}
	return columns, err
}
