// Package textrows fills vectors from the rows of a database that sends its values as text.
package textrows

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
)

// fetchBytes ends a batch of long values early.
const fetchBytes = 4 << 20

// Respell appends a cell in the spelling of our own types, or says why it cannot. For a
// column that is wanted as bytes, that is the bytes themselves.
type Respell func(dst, cell []byte) (_ []byte, problem string)

// Result is a dialect.Rows but for Close.
type Result struct {
	Names []string
	// Next returns the cells of the next row, with nil for a null, or nil after the last row.
	// They last until the next call.
	Next func() ([][]byte, error)
	// Speller is asked once about each column that is read. It returns nil for text that needs no
	// change, and an error if the column's type can never give the one that is wanted.
	Speller func(column int, wanted types.Type) (Respell, error)

	readers []*reader
}

// Columns is dialect.Rows'.
func (r *Result) Columns() []string { return r.Names }

// Fetch is dialect.Rows'.
func (r *Result) Fetch(b *vec.Batch, from []int, limit int, faults *vec.Faults) error {
	if err := r.prepare(b, from); err != nil {
		return err
	}
	b.Reset(limit)
	for i, c := range r.readers {
		c.start(b.Cols[i])
	}
	count := 0
	for size := 0; count < limit && size < fetchBytes; count++ {
		cells, err := r.Next()
		if err != nil {
			return err
		}
		if cells == nil {
			break
		}
		for i, c := range r.readers {
			c.read(int32(count), cells[from[i]])
			size += len(cells[from[i]])
		}
	}
	b.Len, b.Rows = count, vec.AllRows(count)
	for _, c := range r.readers {
		*faults = append(*faults, c.finish(b.Rows)...)
	}
	*faults = faults.Sorted()
	KeepRecords(b, *faults, len(r.readers), func(row int32, column int) string { return r.readers[column].text.Strs[row] })
	return nil
}

func (r *Result) prepare(b *vec.Batch, from []int) error {
	for i := len(r.readers); i < len(from); i++ {
		c, wanted := &reader{name: r.Names[from[i]], text: vec.New(types.Of(types.String))}, b.Cols[i].Type
		var err error
		if c.respell, err = r.Speller(from[i], wanted); err == nil {
			c.parser, err = convert.NewParser(wanted, convert.Options{Place: convert.InParameter})
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", c.name, err)
		}
		r.readers = append(r.readers, c)
	}
	return nil
}

// KeepRecords gives each bad row of a fetched batch a record: its cells' texts, as a line of CSV.
func KeepRecords(b *vec.Batch, faults vec.Faults, columns int, text func(row int32, column int) string) {
	if b.Origin == nil {
		return
	}
	if b.Origin.Records = nil; len(faults) == 0 {
		return
	}
	b.Origin.Records = make([]string, b.Len)
	fields := make([]string, columns)
	for _, fault := range faults {
		for i := range fields {
			if fields[i] = text(fault.Row, i); strings.ContainsAny(fields[i], ",\"\r\n") {
				fields[i] = `"` + strings.ReplaceAll(fields[i], `"`, `""`) + `"`
			}
		}
		b.Origin.Records[fault.Row] = strings.Clone(strings.Join(fields, ","))
	}
}

type reader struct {
	name    string
	respell Respell
	parser  *convert.Parser

	into, text *vec.Vector
	scratch    []byte
	faults     vec.Faults
}

func (c *reader) start(into *vec.Vector) {
	c.into, c.faults = into, c.faults[:0]
	c.text.Reset(into.Len())
}

func (c *reader) read(i int32, cell []byte) {
	if cell == nil {
		c.into.SetNull(i)
		c.text.Strs[i] = ""
		return
	}
	value, problem, kind := cell, "", c.into.Type.Kind
	if c.respell != nil {
		c.scratch, problem = c.respell(c.scratch[:0], cell)
		value = c.scratch
	}
	switch {
	case problem != "":
		c.refuse(i, vec.CodeConversion, cell, problem)
	case vec.StorageOf(kind) != vec.InStrs && len(value) == 0:
		c.refuse(i, vec.CodeConversion, cell, "it is empty; make it null in the query")
	case vec.StorageOf(kind) != vec.InStrs:
		c.text.SetCopy(i, vec.View(value))
	case kind != types.Bytes && !utf8.Valid(value):
		c.refuse(i, vec.CodeEncoding, cell, "it is not UTF-8; correct the value, or declare the column as bytes")
	default:
		// The strings leave with the batch, so it must own them.
		c.into.SetCopy(i, vec.View(value))
		c.text.Strs[i] = c.into.Strs[i]
	}
}

func (c *reader) refuse(i int32, code string, cell []byte, why string) {
	shown := fmt.Sprintf("%.80q", cell)
	if c.into.Type.Secret {
		shown = "a secret"
	}
	c.faults.Add(i, code, fmt.Sprintf("cannot read %s as %s: %s", shown, c.into.Type.NotNull(), why))
	c.into.SetNull(i)
	c.text.SetCopy(i, vec.View(cell))
}

// finish converts the texts, and returns the column's faults.
func (c *reader) finish(rows []int32) vec.Faults {
	c.into.Resize(len(rows))
	if c.into.Type.Kind != types.Bytes {
		c.parser.Parse(c.into, c.text.Strs, rows, &c.faults)
	} else if !c.into.Type.Nullable {
		for _, i := range rows {
			if c.into.IsNull(i) {
				c.faults.Add(i, vec.CodeNull, "the value is null; declare the column as bytes?")
			}
		}
	}
	c.faults.Blame(c.name)
	return c.faults
}
