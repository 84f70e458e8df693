package tdstest

import (
	"fmt"
	"slices"
	"strings"
)

// Table takes bulk copies of all its columns, from one session at a time, and gives them back.
type Table struct {
	Name    string
	Columns []Column
	// Refuse returns a message if a row, spelled as by Server.Rows, breaks a constraint.
	Refuse func(row string) string
	// Miscount is added to the count of a bulk's rows.
	Miscount int

	rows [][][]byte
}

func (t *Table) spell(row [][]byte) string {
	values := make([]string, len(row))
	for i, value := range row {
		values[i] = t.Columns[i].Spell(value)
	}
	return strings.Join(values, "|")
}

// runOnTable answers the statements that describe, read and load a table. Any other select has
// no rows, and any other statement succeeds.
func (s *session) runOnTable(request Request, r *Reply) {
	sql, t := request.SQL, &Table{}
	for _, table := range s.server.Tables {
		if strings.Contains(sql+fmt.Sprint(request.Args), "["+table.Name+"]") {
			t = table
		}
	}
	switch {
	case strings.Contains(sql, "collation_name"):
		t.describe(r)
	case strings.HasPrefix(sql, "INSERT BULK"):
		s.loading = t
	case !strings.HasPrefix(sql, "select"):
	case strings.Contains(sql, "sys.objects"):
		r.Result(Columns("name nvarchar(128)", "schema nvarchar(128)", "own nvarchar(128)"))
	case t.Name == "" || strings.Contains(sql, " sys."):
		r.Result(Columns("nothing bigint"))
	case strings.HasPrefix(sql, "select top 0") || strings.Contains(sql, "FMTONLY"):
		r.Result(t.Columns)
	default:
		s.server.locked(func() { r.Result(t.Columns, t.rows...) })
	}
}

// describe answers pkgflow's query of sys.columns.
func (t *Table) describe(r *Reply) {
	var rows [][][]byte
	for _, c := range t.Columns {
		size, nullable := c.size, 1
		if size == unlimited {
			size = -1
		}
		if c.notNull {
			nullable = 0
		}
		row := [][]byte{Text(c.name), Text(c.base), nil, Int(size), Int(c.precision), Int(c.scale), nil, Int(nullable), Int(0), Int(0), Int(0), Int(0), nil, Int(1252)}
		if c.hasCollation() {
			row[2], row[6] = Text("SQL_Latin1_General_CP1_CI_AS"), Int(c.CodePage)
		}
		rows = append(rows, row)
	}
	r.Result(Columns(slices.Concat(slices.Repeat([]string{"c nvarchar(128)"}, 3), slices.Repeat([]string{"c bigint"}, 11))...), rows...)
}

// load reads a BulkLoadBCP message (MS-TDS 2.2.6.1) to its last byte, and takes all its rows or none.
func (s *session) load(t *Table, in *cursor, r *Reply) {
	if in.number(1) != tokenColumns || in.number(2) != len(t.Columns) {
		panic("a bulk must start with the table's columns")
	}
	columns := make([]Column, len(t.Columns))
	for i := range columns {
		in.take(6) // user type and flags
		if columns[i] = readTypeInfo(in); columns[i].isLegacy() {
			in.name(2)
		}
		if name := in.name(1); name != t.Columns[i].name {
			panic("the column " + name + " is out of place")
		}
	}
	var rows [][][]byte
	token := in.number(1)
	for ; token == tokenRow; token = in.number(1) {
		row := make([][]byte, len(columns))
		for i := range columns {
			row[i] = columns[i].readValue(in)
		}
		rows = append(rows, row)
	}
	if token != tokenDone || len(in.rest) != doneSize-1 {
		panic("the rows do not end in DONE")
	}
	for _, row := range rows {
		if t.Refuse == nil {
			break
		}
		if message := t.Refuse(t.spell(row)); message != "" {
			r.Error(547, 1, message)
			return
		}
	}
	s.server.locked(func() { t.rows = append(t.rows, rows...) })
	r.done(doneCount, len(rows)+t.Miscount)
}
