package postgres

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/dbshared"
	"pkgflow/stdlib/internal/textrows"
)

var parameterTypes = map[types.Kind]uint32{
	types.Bool: pgtype.BoolOID, types.Int: pgtype.Int8OID, types.Float: pgtype.Float8OID, types.Decimal: pgtype.NumericOID,
	types.String: pgtype.TextOID, types.Path: pgtype.TextOID, types.Bytes: pgtype.ByteaOID, types.Date: pgtype.DateOID,
	types.Time: pgtype.TimeOID, types.DateTime: pgtype.TimestampOID, types.DateTimeOffset: pgtype.TimestamptzOID,
	types.UUID: pgtype.UUIDOID,
}

// parameter spells a value for the server; nil is null.
func parameter(value types.Value, t types.Type) ([]byte, error) {
	switch {
	case value.Null:
		return nil, nil
	case t.Kind == types.Bytes:
		return hex.AppendEncode([]byte(`\x`), vec.Bytes(value.Str)), nil
	case dbshared.HasTicks(t.Kind) && value.Int%calendar.TicksPerMicrosecond != 0:
		return nil, &dialect.Error{Rejected: true, Message: fmt.Sprintf(
			"PostgreSQL would round %s to a microsecond; cut it with dateTrunc first", convert.Format(value, t))}
	}
	return append([]byte{}, convert.Format(value, t)...), nil
}

func (s *session) start(ctx context.Context, statement string, args []types.Typed) (*pgconn.ResultReader, error) {
	if err := s.ready(ctx, statement); err != nil {
		return nil, err
	}
	values := make([][]byte, len(args))
	for i, arg := range args {
		var err error
		if values[i], err = parameter(arg.Value, arg.Type); err != nil {
			return nil, err
		}
	}
	return s.conn.ExecParams(ctx, statement, values, typesOf(args), nil, nil), nil
}

// typesOf makes a small int an integer, as a literal would be: most functions take no bigint.
func typesOf(args []types.Typed) []uint32 {
	oids := make([]uint32, len(args))
	for i, arg := range args {
		if oids[i] = parameterTypes[arg.Type.Kind]; arg.Type.Kind == types.Int && arg.Value.Int == int64(int32(arg.Value.Int)) {
			oids[i] = pgtype.Int4OID
		}
	}
	return oids
}

const leadingComments = `^(?:\s|--[^\n]*\n|/\*.*?\*/)*`

var (
	copiesFromClient = regexp.MustCompile(`(?is)` + leadingComments + `copy\b.*\bfrom\s+stdin\b`)
	callsProcedure   = regexp.MustCompile(`(?is)` + leadingComments + `call\b`)
)

func (s *session) Exec(ctx context.Context, statement string, args ...types.Typed) (int64, error) {
	result, err := s.start(ctx, statement, args)
	if err != nil {
		return 0, err
	}
	tag, err := result.Close()
	return tag.RowsAffected(), explain(ctx, err, statement)
}

func (s *session) Run(ctx context.Context, part string, hear dialect.Listener, args ...types.Typed) error {
	return s.listen(ctx, part, hear, func() (*pgconn.ResultReader, error) { return s.start(ctx, part, args) })
}

func (s *session) listen(ctx context.Context, statement string, hear dialect.Listener, start func() (*pgconn.ResultReader, error)) error {
	// The server would wait for rows that never come.
	if copiesFromClient.MatchString(statement) {
		return errors.New("COPY … FROM STDIN has no rows to read here; load the file with a dataflow or a bulk_insert task")
	}
	if err := s.ready(ctx, statement); err != nil {
		return err
	}
	s.hear = hear.Message
	defer func() { s.hear = nil }()
	result, err := start()
	if err != nil {
		return err
	}
	if hear.Result != nil && len(result.FieldDescriptions()) > 0 {
		err = hear.Result(newRows(ctx, result, statement))
	}
	if _, closeErr := result.Close(); closeErr != nil {
		return explain(ctx, closeErr, statement)
	}
	return err
}

// Call reads the outputs from the row that CALL gives, which has the procedure's OUT and INOUT
// parameters in order.
func (s *session) Call(ctx context.Context, part string, hear dialect.Listener, args []types.Typed, out []int) ([]types.Value, error) {
	wanted := make([]types.Type, len(out))
	for i, place := range out {
		wanted[i] = args[place].Type
	}
	var found [][]types.Value
	hear.Result = func(result dialect.Rows) (err error) {
		if len(result.Columns()) != len(out) {
			return fmt.Errorf("the procedure has %d output parameters, and `out` names %d; name them all", len(result.Columns()), len(out))
		}
		found, err = textrows.Values(result, wanted)
		return err
	}
	if err := s.Run(ctx, part, hear, args...); err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, errors.New("the statement gave no output parameters; `out` is for CALL of a procedure with OUT or INOUT parameters, and `into` for a query")
	}
	return found[0], nil
}

func (s *session) Values(ctx context.Context, query string, columns []types.Type, args ...types.Typed) ([][]types.Value, error) {
	return textrows.ValuesByRun(ctx, s, query, columns, args)
}

func (s *session) Query(ctx context.Context, query string, args ...types.Typed) (dialect.Rows, error) {
	// Asking first keeps a statement that gives no rows from being run.
	if _, err := s.DescribeQuery(ctx, query, args...); err != nil {
		return nil, err
	}
	q := &cursor{session: s, guarded: s.InTransaction()}
	if q.guarded {
		if err := s.Savepoint(ctx, querySavepoint); err != nil {
			return nil, err
		}
	}
	ctx, q.cancel = context.WithCancel(ctx)
	result, err := s.start(ctx, query, args)
	if err != nil {
		q.cancel()
		return nil, err
	}
	if q.rows = newRows(ctx, result, query); len(q.Names) == 0 {
		_, err = q.Next()
		return nil, errors.Join(cmp.Or(err, dbshared.ErrNoResult), q.Close())
	}
	return q, nil
}

func (s *session) DescribeQuery(ctx context.Context, query string, args ...types.Typed) ([]dialect.Column, error) {
	if err := s.ready(ctx, query); err != nil {
		return nil, err
	}
	described, err := s.conn.Prepare(ctx, "", query, typesOf(args))
	if err != nil {
		return nil, explain(ctx, err, query)
	}
	if len(described.Fields) == 0 {
		return nil, dbshared.ErrNoResult
	}
	columns := make([]dialect.Column, len(described.Fields))
	for i, field := range described.Fields {
		columns[i] = dialect.Column{Name: field.Name, Type: nearestType(field.DataTypeOID, int64(field.TypeModifier)).OrNull()}
	}
	return columns, nil
}

type prepared struct {
	session    *session
	name, text string
	args       []types.Type
	values     [][]byte
}

func (s *session) Prepare(ctx context.Context, statement string, args []types.Type) (dialect.Statement, error) {
	if err := s.ready(ctx, statement); err != nil {
		return nil, err
	}
	s.prepared++
	p := &prepared{session: s, name: fmt.Sprint("pkg_", s.prepared), text: statement, args: args, values: make([][]byte, len(args))}
	oids := make([]uint32, len(args))
	for i, t := range args {
		// A procedure with an integer parameter takes no bigint.
		if oids[i] = parameterTypes[t.Kind]; t.Kind == types.Int && callsProcedure.MatchString(statement) {
			oids[i] = 0
		}
	}
	_, err := s.conn.Prepare(ctx, p.name, statement, oids)
	return p, explain(ctx, err, statement)
}

func (p *prepared) Run(ctx context.Context, hear dialect.Listener, args []types.Value) error {
	return p.session.listen(ctx, p.text, hear, func() (_ *pgconn.ResultReader, err error) {
		for i, value := range args {
			if p.values[i], err = parameter(value, p.args[i]); err != nil {
				return nil, err
			}
		}
		return p.session.conn.ExecPrepared(ctx, p.name, p.values, nil, nil), nil
	})
}

// Close leaves the statement to go with the session if the connection is not free.
func (p *prepared) Close() error {
	if s := p.session; s.copying == nil && !s.Broken() {
		ctx, stop := context.WithTimeout(context.Background(), cancelPatience)
		defer stop()
		return explain(ctx, s.conn.Deallocate(ctx, p.name), "")
	}
	return nil
}
