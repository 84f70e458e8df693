package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/textrows"
)

type resultSource interface {
	driver.RowsNextResultSet
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypePrecisionScale
}

// results are all that one statement gives. They are read as the server sends them, so the
// socket's buffers bound the memory.
type results struct {
	ctx     context.Context
	session *session
	source  resultSource
	unwatch func() // nil once they have ended
	err     error
}

// advance moves to the next result, if there is one.
func (r *results) advance() bool {
	if r.unwatch == nil {
		return false
	}
	// If NextResultSet itself skipped the rows and met an error, Close would wait for more of them.
	var err error
	for skipped := make([]driver.Value, len(r.source.Columns())); err == nil; {
		err = r.source.Next(skipped)
	}
	if errors.Is(err, io.EOF) {
		err = r.source.NextResultSet()
	}
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return err == nil
}

// end skips what is left, and returns the statement's failure. A killed one may seem to have
// succeeded, as SLEEP does.
func (r *results) end() error {
	if r.unwatch == nil {
		return r.err
	}
	if err := r.source.Close(); r.err == nil {
		r.err = err
	}
	r.unwatch()
	if r.unwatch, r.err = nil, r.session.explain(r.ctx, r.err); r.err == nil {
		r.err = context.Cause(r.ctx)
	}
	return r.err
}

// rows is one result.
type rows struct {
	textrows.Result
	all            *results
	values         []driver.Value
	cells, numbers [][]byte
	ended          bool
	close          func() error // nil for the result of a script
}

func (r *results) current() *rows {
	names := r.source.Columns()
	one := &rows{all: r, values: make([]driver.Value, len(names)), cells: make([][]byte, len(names)), numbers: make([][]byte, len(names))}
	declared := make([]string, len(names))
	for i := range declared {
		declared[i] = r.source.ColumnTypeDatabaseTypeName(i)
	}
	one.Names, one.Next = names, one.next
	one.Speller = func(column int, wanted types.Type) (textrows.Respell, error) {
		return spellerOf(declared[column], wanted.Kind)
	}
	return one
}

// describe gives a decimal all the digits that we have, since the driver only estimates its precision.
func (r *rows) describe() []dialect.Column {
	columns := make([]dialect.Column, len(r.Names))
	for i, name := range r.Names {
		var c column
		c.base, c.unsigned = strings.CutPrefix(strings.ToLower(r.all.source.ColumnTypeDatabaseTypeName(i)), "unsigned ")
		if _, scale, _ := r.all.source.ColumnTypePrecisionScale(i); c.base == "decimal" {
			c.size, c.scale = types.MaxDigits, int(scale)
		}
		columns[i] = dialect.Column{Name: name, Type: c.nearestType().OrNull()}
	}
	return columns
}

func (r *rows) next() ([][]byte, error) {
	if r.ended {
		return nil, nil
	}
	if err := r.all.source.Next(r.values); err != nil {
		if r.ended = true; errors.Is(err, io.EOF) {
			return nil, context.Cause(r.all.ctx)
		}
		r.all.err = err
		return nil, r.all.end()
	}
	for i, value := range r.values {
		number := r.numbers[i][:0]
		switch v := value.(type) {
		case nil:
			r.cells[i] = nil
			continue
		case []byte:
			r.cells[i] = v
			continue
		case int64:
			number = strconv.AppendInt(number, v, 10)
		case float32:
			number = strconv.AppendFloat(number, float64(v), 'f', -1, 32)
		case float64:
			number = strconv.AppendFloat(number, v, 'f', -1, 64)
		default:
			number = fmt.Append(number, v)
		}
		r.cells[i], r.numbers[i] = number, number
	}
	return r.cells, nil
}

func (r *rows) Close() error {
	if closer := r.close; closer != nil {
		r.close = nil
		return closer()
	}
	return nil
}

func spellerOf(declared string, wanted types.Kind) (textrows.Respell, error) {
	isText := strings.HasSuffix(declared, "CHAR") || strings.HasSuffix(declared, "TEXT")
	isBytes := strings.HasSuffix(declared, "BINARY") || strings.HasSuffix(declared, "BLOB") || declared == "GEOMETRY" || declared == "VECTOR"
	switch {
	case wanted == types.Bytes && !isBytes && !isText && declared != "BIT" && declared != "NULL":
		return nil, fmt.Errorf("it is %s, and not binary; declare it as that, or cast it in the query", declared)
	case declared == "BIT" && wanted != types.Bytes:
		return respellBits, nil
	case declared == "TIMESTAMP" && wanted == types.DateTimeOffset:
		return func(dst, cell []byte) ([]byte, string) { return append(append(dst, cell...), "+00:00"...), "" }, nil
	}
	return nil, nil
}

func respellBits(dst, cell []byte) ([]byte, string) {
	var n uint64
	for _, b := range cell {
		n = n<<8 | uint64(b)
	}
	return strconv.AppendUint(dst, n, 10), ""
}
