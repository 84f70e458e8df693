package sqlserver

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textrows"
)

// rows reads a result as the server sends it, so the socket's buffers bound the memory.
type rows struct {
	textrows.Result
	response *response
	// alone is set for the result of a query, with which its response ends.
	alone bool

	bases  []string
	values []driver.Value
	cells  [][]byte
	// text backs the cells. It is never nil, so that an empty cell is not taken for null.
	text []byte
}

func newRows(response *response, names []string, alone bool) *rows {
	r := &rows{response: response, alone: alone, values: make([]driver.Value, len(names)), cells: make([][]byte, len(names)), text: []byte{}}
	for i := range names {
		r.bases = append(r.bases, strings.ToLower(response.results.ColumnTypeDatabaseTypeName(i)))
	}
	r.Result = textrows.Result{Names: names, Next: r.next, Speller: r.speller}
	return r
}

func (r *rows) next() ([][]byte, error) {
	if !r.response.nextRow(r.values) {
		return nil, r.end()
	}
	r.text = r.text[:0]
	for i, value := range r.values {
		if r.cells[i] = nil; value != nil {
			start := len(r.text)
			r.text = appendValue(r.text, value, r.bases[i])
			r.cells[i] = r.text[start:]
		}
	}
	return r.cells, nil
}

// end tells a whole result from one that an error cut short. For a script, Call does.
func (r *rows) end() error {
	if !r.alone {
		return nil
	}
	var surplus error
	if r.response.isOpen() && len(r.response.nextResult()) > 0 {
		surplus = errors.New("the SQL gave a second result, which would be lost; keep one select, or join them with union all")
	}
	return cmp.Or(r.response.finish(), surplus)
}

// Close cancels a query that has rows left, which could be billions.
func (r *rows) Close() error {
	if r.alone {
		r.response.abandon()
	}
	return nil
}

func appendValue(dst []byte, value driver.Value, base string) []byte {
	switch v := value.(type) {
	case int64:
		return scalar.AppendInt(dst, v)
	case bool:
		if v {
			return append(dst, '1')
		}
		return append(dst, '0')
	case float64:
		if base == "real" { // it is read as the digits that the server shows: 0.1, not 0.10000000149
			v, _ = strconv.ParseFloat(vec.View(strconv.AppendFloat(dst[len(dst):], v, 'e', -1, 32)), 64)
		}
		return scalar.AppendFloat(dst, v, '.')
	case string:
		return append(dst, v...)
	case time.Time:
		return appendTime(dst, v, base)
	case []byte:
		if base != "uniqueidentifier" {
			return append(dst, v...) // decimals come as digits
		}
		swapUUID(v)
		high, low := scalar.UUIDHalves([16]byte(v))
		return scalar.AppendUUID(dst, high, low)
	}
	return fmt.Append(dst, value)
}

func appendTime(dst []byte, t time.Time, base string) []byte {
	if base == "datetimeoffset" {
		utc, offset, _ := calendar.FromOffsetTime(t)
		return scalar.AppendDateTimeOffset(dst, utc, offset)
	}
	ticks, _ := calendar.FromWallClock(t) // the server's range is ours
	switch days, timeOfDay := calendar.Split(ticks); base {
	case "date":
		return scalar.AppendDate(dst, days)
	case "time":
		return scalar.AppendTime(dst, timeOfDay)
	}
	return scalar.AppendDateTime(dst, ticks)
}

func (r *rows) speller(column int, wanted types.Type) (textrows.Respell, error) {
	base := r.bases[column]
	kind, known := kinds[base]
	isBinary := kind == types.Bytes || !known // a CLR type goes by its own name
	switch {
	case base == "sql_variant":
		return nil, errors.New("it is an sql_variant, whose decimals, uuids and bytes the driver gives alike; cast it in the query")
	case isBinary && wanted.Kind != types.Bytes:
		return nil, fmt.Errorf("it is %s; declare it as bytes, or convert it in the query", base)
	case !isBinary && kind != types.String && wanted.Kind == types.Bytes:
		return nil, fmt.Errorf("it is %s, not bytes; declare it as %s, or convert it in the query", base, kind)
	case kind == types.Bool && wanted.Kind == types.String:
		return func(dst, cell []byte) ([]byte, string) { return scalar.AppendBool(dst, cell[0] == '1'), "" }, nil
	}
	return nil, nil
}
