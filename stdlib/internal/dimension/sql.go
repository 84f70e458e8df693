package dimension

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/loading"
)

var intType = types.Of(types.Int)

// script spells and runs statements. In them, t is the table that is compared or changed and s
// the rows that come in.
type script struct {
	*shape
	ctx     context.Context
	db      dialect.Database
	session dialect.Session
	// name is the dimension's, and table the same quoted.
	name, table string
	values      []types.Typed
	work        []string
}

// A value stands in a statement as its place between zero bytes, which no name can hold.
var valueMark = regexp.MustCompile("\x00[0-9]+\x00")

func (q *script) value(v types.Typed) string {
	q.values = append(q.values, v)
	return fmt.Sprintf("\x00%d\x00", len(q.values)-1)
}

func (q *script) bind(statement string) (_ string, args []types.Typed) {
	statement = valueMark.ReplaceAllStringFunc(statement, func(mark string) string {
		place, _ := strconv.Atoi(strings.Trim(mark, "\x00"))
		args = append(args, q.values[place])
		return q.db.Placeholder(len(args))
	})
	return statement, args
}

func (q *script) exec(statement string) (int64, error) {
	statement, args := q.bind(statement)
	return q.session.Exec(q.ctx, statement, args...)
}

// numbers runs a query of so many integers.
func (q *script) numbers(width int, query string) ([][]types.Value, error) {
	return q.session.Values(q.ctx, query, slices.Repeat([]types.Type{intType}, width))
}

// count returns, for each condition, how many rows of a table meet it.
func (q *script) count(table string, conditions ...string) ([]int64, error) {
	list := make([]string, len(conditions))
	for i, condition := range conditions {
		list[i] = "count(case when " + condition + " then 1 end)"
	}
	rows, err := q.numbers(len(list), "select "+commas(list)+" from "+table+" s")
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(list))
	for i := range counts {
		counts[i] = rows[0][i].Int
	}
	return counts, nil
}

// fill makes a work table of some real columns and some integers from a query, readies it for
// joins on the key, and returns its quoted name and its number of rows. The query leaves out the
// empty columns.
func (q *script) fill(like []dialect.Column, own []string, query string, empty ...dialect.Column) (string, int64, error) {
	extra := make([]types.Column, len(own))
	for i, name := range own {
		extra[i] = types.Column{Name: name, Type: intType}
	}
	name, err := q.session.CreateStage(q.ctx, q.name, slices.Concat(like, empty), extra)
	if err != nil {
		return "", 0, err
	}
	q.work = append(q.work, name)
	quoted, err := q.db.QuoteTable(name)
	if err != nil {
		return "", 0, err
	}
	rows, err := q.exec(fmt.Sprintf("insert into %s (%s) %s", quoted, commas(q.list("", like), own), query))
	if err == nil && rows > 0 {
		err = q.session.TuneStage(q.ctx, name, q.key)
	}
	return quoted, rows, err
}

// dropWork can fail only along with the load, and the tables then go with the session.
func (q *script) dropWork() {
	for _, name := range q.work {
		_ = q.session.DropStage(context.WithoutCancel(q.ctx), name)
	}
}

func commas(lists ...[]string) string { return strings.Join(slices.Concat(lists...), ", ") }

// of spells a column after a prefix such as "t.".
func (q *script) of(prefix string, c *dialect.Column) string { return prefix + q.db.QuoteName(c.Name) }

func (q *script) list(prefix string, columns []dialect.Column) []string {
	list := make([]string, len(columns))
	for i := range columns {
		list[i] = q.of(prefix, &columns[i])
	}
	return list
}

func (q *script) sameKey(a, b string) string {
	list := make([]string, len(q.key))
	for i := range q.key {
		list[i] = q.of(a, &q.key[i]) + " = " + q.of(b, &q.key[i])
	}
	return strings.Join(list, " and ")
}

// differs is true where any of the columns of s differs from the expression at its place.
func (q *script) differs(columns []dialect.Column, others []string) string {
	if len(columns) == 0 {
		return "1 = 0"
	}
	list := make([]string, len(columns))
	for i := range columns {
		list[i] = q.db.Differs(others[i], q.of("s.", &columns[i]), columns[i])
	}
	return "(" + strings.Join(list, " or ") + ")"
}

func (q *script) changes(columns []dialect.Column) string {
	return q.differs(columns, q.list("t.", columns))
}

func (q *script) flag(c *dialect.Column, set bool) string {
	if c.Type.Kind != types.Bool {
		return fmt.Sprint(types.BoolValue(set).Int)
	}
	return q.value(types.Typed{Type: types.Of(types.Bool), Value: types.BoolValue(set)})
}

// currentOf joins s with its member's current version.
func (q *script) currentOf() string {
	on := q.sameKey("t.", "s.")
	switch {
	case q.current != nil:
		return on + " and " + q.of("t.", q.current) + " = " + q.flag(q.current, true)
	case q.to == nil:
		return on
	case q.open.Value.Null:
		return on + " and " + q.of("t.", q.to) + " is null"
	}
	return fmt.Sprintf("%s and (%[2]s is null or %[2]s = %s)", on, q.of("t.", q.to), q.value(q.open))
}

// order is that of a member's rows: by effective date, then as they came.
func (q *script) order(direction string) string {
	if q.from == nil {
		return "s." + loading.RowColumn + direction
	}
	return q.of("s.", q.from) + direction + ", s." + loading.RowColumn + direction
}

// over makes a function look at the rows of s that have one key, and one value of any more columns.
func (q *script) over(function, order string, more ...string) string {
	return fmt.Sprintf("%s over (partition by %s order by %s)", function, commas(q.list("s.", q.key), more), order)
}

func oneIf(condition string) string { return "case when " + condition + " then 1 else 0 end" }
