package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textrows"
)

// fetchBytes ends a batch of long values early.
const fetchBytes = 4 << 20

type rows struct {
	ctx     context.Context
	session *session
	stmt    *sqlite3.Stmt
	readers []*columnReader
	ended   bool // one more step would run the statement again
}

func (r *rows) Columns() []string {
	names := make([]string, r.stmt.ColumnCount())
	for i := range names {
		names[i] = r.stmt.ColumnName(i)
	}
	return names
}

func (r *rows) Close() error {
	r.ended = true
	_ = r.stmt.Close() // it repeats the error that Fetch gave
	return nil
}

func (r *rows) Fetch(b *vec.Batch, from []int, limit int, faults *vec.Faults) error {
	b.Reset(limit)
	for i := len(r.readers); i < len(from); i++ {
		reader, err := newColumnReader(r.stmt, from[i], b.Cols[i].Type)
		if err != nil {
			return err
		}
		r.readers = append(r.readers, reader)
	}
	for i, reader := range r.readers {
		reader.start(b.Cols[i])
	}
	var count int32
	err := r.session.do(r.ctx, "", func() error {
		for size := 0; int(count) < limit && size < fetchBytes && !r.ended; count++ {
			if !r.stmt.Step() {
				r.ended = true
				return r.stmt.Err()
			}
			for _, reader := range r.readers {
				size += reader.read(count)
			}
		}
		return nil
	})
	for i, reader := range r.readers {
		*faults = append(*faults, reader.finish()...)
		b.Cols[i].Resize(int(count))
	}
	b.Len, b.Rows = int(count), vec.AllRows(int(count))
	*faults = faults.Sorted()
	textrows.KeepRecords(b, *faults, len(r.readers), func(row int32, column int) string { return r.readers[column].spell(row) })
	return err
}

// columnReader fills a vector from a column whose cells may each have any storage class. A
// cell that is not stored as the vector holds it goes by way of its exact text.
type columnReader struct {
	stmt   *sqlite3.Stmt
	index  int
	name   string
	parser *convert.Parser

	into    *vec.Vector
	text    *vec.Vector
	pending []int32 // the cells that are null or have a text
	faults  vec.Faults
	scratch []byte
}

func newColumnReader(stmt *sqlite3.Stmt, index int, t types.Type) (*columnReader, error) {
	parser, err := convert.NewParser(t, convert.Options{Place: convert.InParameter})
	return &columnReader{stmt: stmt, index: index, name: stmt.ColumnName(index), parser: parser, text: vec.New(types.Of(types.String))}, err
}

func (c *columnReader) start(into *vec.Vector) {
	c.into, c.pending, c.faults = into, c.pending[:0], c.faults[:0]
	c.text.Reset(into.Len())
}

// read takes the current row's cell, and returns its size.
func (c *columnReader) read(i int32) int {
	switch c.stmt.ColumnType(c.index) {
	case sqlite3.INTEGER:
		c.readInteger(i, c.stmt.ColumnInt64(c.index))
	case sqlite3.FLOAT:
		c.readReal(i, c.stmt.ColumnFloat(c.index))
	case sqlite3.NULL:
		c.into.SetNull(i)
		c.setText(i, nil)
	case sqlite3.TEXT:
		text := c.stmt.ColumnRawText(c.index)
		c.readText(i, text)
		return len(text)
	case sqlite3.BLOB:
		blob := c.stmt.ColumnRawBlob(c.index)
		c.readBlob(i, blob)
		return len(blob)
	}
	return 0
}

func (c *columnReader) readInteger(i int32, n int64) {
	kind := c.into.Type.Kind
	if kind == types.Int {
		c.into.Ints[i] = n
		return
	}
	c.scratch = scalar.AppendInt(c.scratch[:0], n)
	if kind == types.Float && !exactAsFloat(n) {
		c.refuse(i, vec.CodeTruncation, string(c.scratch), "a float would round it; declare the column as int")
		return
	}
	c.readNumber(i)
}

func (c *columnReader) readReal(i int32, f float64) {
	switch kind := c.into.Type.Kind; {
	case f-f != 0:
		c.refuse(i, vec.CodeOverflow, fmt.Sprint(f), "it is not finite; replace it in the query")
		return
	case kind == types.Float:
		c.into.Floats[i] = f
		return
	case kind.Numeric():
		c.scratch = strconv.AppendFloat(c.scratch[:0], f, 'f', -1, 64)
	default:
		c.scratch = scalar.AppendFloat(c.scratch[:0], f, '.')
	}
	c.readNumber(i)
}

// readNumber takes the number that scratch spells.
func (c *columnReader) readNumber(i int32) {
	switch c.into.Type.Kind {
	case types.Date, types.Time, types.DateTime, types.DateTimeOffset:
		c.refuse(i, vec.CodeConversion, string(c.scratch), "a number may count days or seconds; say which in the query, as in datetime(x, 'unixepoch')")
	case types.Bytes, types.UUID:
		c.refuse(i, vec.CodeConversion, string(c.scratch), "it is a number; correct the value or the column's type")
	default:
		c.setText(i, c.scratch)
	}
}

func (c *columnReader) readText(i int32, text []byte) {
	switch {
	case c.into.Type.Kind == types.Bytes:
		c.into.SetCopy(i, vec.View(text))
	case utf8.Valid(text):
		c.setText(i, text)
	default:
		c.refuse(i, vec.CodeEncoding, fmt.Sprintf("%q", text), "it is not UTF-8; correct the value, or declare the column as bytes")
	}
}

func (c *columnReader) readBlob(i int32, blob []byte) {
	if c.into.Type.Kind == types.Bytes {
		c.into.SetCopy(i, vec.View(blob))
		return
	}
	c.refuse(i, vec.CodeConversion, fmt.Sprintf("x'%x'", blob), "it is a blob; declare the column as bytes, or cast it in the query")
}

func (c *columnReader) setText(i int32, text []byte) {
	if vec.StorageOf(c.into.Type.Kind) == vec.InStrs {
		// The strings leave with the batch, so it must own them.
		c.into.SetCopy(i, vec.View(text))
		c.text.Strs[i] = c.into.Strs[i]
	} else {
		c.text.SetCopy(i, vec.View(text))
	}
	c.pending = append(c.pending, i)
}

func (c *columnReader) refuse(i int32, code, value, why string) {
	if c.into.Type.Secret {
		value = "a secret"
	}
	c.faults.Add(i, code, fmt.Sprintf("cannot read %.80s as %s: %s", value, c.into.Type.NotNull(), why))
	c.into.SetNull(i)
	c.text.Strs[i] = value
}

// finish converts the texts, and returns the column's faults.
func (c *columnReader) finish() vec.Faults {
	c.parser.Parse(c.into, c.text.Strs, c.pending, &c.faults)
	c.faults.Blame(c.name)
	return c.faults
}

// spell returns a cell as the text that it came as, or else as its value.
func (c *columnReader) spell(i int32) string {
	if _, hasText := slices.BinarySearch(c.pending, i); !hasText && !c.into.IsNull(i) {
		return convert.Format(c.into.Value(i), c.into.Type)
	}
	return c.text.Strs[i]
}
