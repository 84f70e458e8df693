package postgres

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textrows"
)

// rows reads a result as the server sends it, so the socket's buffers bound the memory.
type rows struct {
	textrows.Result
	result *pgconn.ResultReader
	ended  bool
}

func newRows(ctx context.Context, result *pgconn.ResultReader, statement string) *rows {
	r, fields := &rows{result: result}, result.FieldDescriptions()
	oids := make([]uint32, len(fields))
	for i, field := range fields {
		oids[i] = field.DataTypeOID
	}
	r.Names = namesOf(fields)
	r.Speller = func(column int, wanted types.Type) (textrows.Respell, error) {
		return spellerOf(oids[column], wanted.Kind)
	}
	r.Next = func() ([][]byte, error) {
		if !r.ended && result.NextRow() {
			return result.Values(), nil
		}
		r.ended = true
		_, err := result.Close()
		return nil, explain(ctx, err, statement)
	}
	return r
}

func namesOf(fields []pgconn.FieldDescription) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// Close does nothing, since the session skips what is left of a script's result.
func (r *rows) Close() error { return nil }

// cursor is the result of Session.Query.
type cursor struct {
	*rows
	session *session
	cancel  context.CancelFunc
	// guarded is set if a savepoint keeps a cancellation from failing the open transaction.
	guarded bool
}

const querySavepoint = "pkg_query"

// Close cancels a query that has rows left, which could be billions.
func (q *cursor) Close() error {
	q.cancel()
	q.ended = true
	_, _ = q.result.Close() // Fetch has given its error, or it is the cancellation
	s, guarded := q.session, q.guarded
	switch q.guarded = false; {
	case !guarded || s.Broken():
		return nil
	case s.conn.TxStatus() == 'E':
		return s.RollbackTo(context.Background(), querySavepoint)
	}
	return s.Release(context.Background(), querySavepoint)
}

const moneyOID = 790

func spellerOf(oid uint32, wanted types.Kind) (textrows.Respell, error) {
	switch {
	case oid == pgtype.ByteaOID && wanted == types.Bytes:
		return respellBytes, nil
	case oid == pgtype.ByteaOID:
		return nil, errors.New("it is a bytea; declare it as bytes, or decode it in the query")
	case oid == moneyOID && wanted != types.String:
		return nil, errors.New("it is money, whose text depends on the server's locale; cast it to numeric in the query")
	case oid == pgtype.BoolOID:
		return respellBool(wanted), nil
	case oid == pgtype.TimestamptzOID && wanted != types.String:
		return respellInstant(wanted), nil
	}
	return nil, nil
}

func respellBytes(dst, cell []byte) ([]byte, string) {
	digits, isHex := bytes.CutPrefix(cell, []byte(`\x`))
	decoded, err := hex.AppendDecode(dst, digits)
	if !isHex || err != nil {
		return dst, "the server does not send it in hexadecimal; add bytea_output=hex to the dsn"
	}
	return decoded, ""
}

func respellBool(wanted types.Kind) textrows.Respell {
	no, yes := "0", "1"
	if wanted == types.String {
		no, yes = "false", "true"
	}
	return func(dst, cell []byte) ([]byte, string) {
		if string(cell) == "t" {
			return append(dst, yes...), ""
		}
		return append(dst, no...), ""
	}
}

// respellInstant gives a timestamptz with its offset or, for a type that has none, in UTC.
func respellInstant(wanted types.Kind) textrows.Respell {
	return func(dst, cell []byte) ([]byte, string) {
		text, odd := dst, int64(0)
		text = append(text, cell...)
		switch zone := cell[bytes.LastIndexAny(cell, "+-")+1:]; {
		case len(zone) == len("00"):
			text = append(text, ":00"...)
		case len(zone) == len("00:00:00") && zone[5] == ':':
			// The local mean times of old have seconds in their offsets, which ours have not.
			text, odd = text[:len(text)-len(":00")], int64((zone[6]-'0')*10+zone[7]-'0')*calendar.TicksPerSecond
			if cell[len(cell)-len(zone)-1] == '-' {
				odd = -odd
			}
		}
		utc, _, err := scalar.ParseDateTimeOffset(vec.View(text))
		switch {
		case err != nil, wanted == types.DateTimeOffset && odd == 0:
			return text, ""
		case wanted == types.DateTimeOffset:
			return scalar.AppendDateTimeOffset(text[:0], utc-odd, 0), ""
		}
		return scalar.AppendDateTime(text[:0], utc-odd), ""
	}
}
