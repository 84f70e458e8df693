package dimension

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

// The states of a member before the load.
const (
	stateAbsent = iota
	stateCurrent
	stateInferred
	stateClosed // it has versions, but no current one
)

// judged is the work table of every row whose member may change. Beside the staged columns and
// pkg_row it has:
//
//	pkg_verdict     whether the row is taken
//	pkg_state       the member's state
//	pkg_type1       1 if a type 1 attribute differs from the current version's, and pkg_type2 likewise
//	pkg_same_date   1 if the current version began on the row's date
type judged struct {
	table         string
	rows, members int64
}

func (j judged) taken() string {
	return fmt.Sprintf("select * from %s where pkg_verdict = %d", j.table, verdictTaken)
}

func (q *script) state() string {
	inferred := ""
	if q.inferred != nil {
		inferred = fmt.Sprintf(" when %s = %s then %d", q.of("t.", q.inferred), q.flag(q.inferred, true), stateInferred)
	}
	return fmt.Sprintf("case when %s is null then %d%s else %d end", q.of("t.", &q.key[0]), stateAbsent, inferred, stateCurrent)
}

// keysWhere fills a work table with the keys of the staged rows that meet a condition.
func (q *script) keysWhere(stage, on, condition string) (string, int64, error) {
	return q.fill(q.key, nil, fmt.Sprintf("select distinct %s from %s s left join %s t on %s where %s",
		commas(q.list("s.", q.key)), stage, q.table, on, condition))
}

// judge compares the whole stage with the table once. All that follows reads only the rows of
// the members that differ.
func (q *script) judge(stage string) (j judged, err error) {
	keys, members, err := q.keysWhere(stage, q.currentOf(), fmt.Sprintf("%s <> %d or %s", q.state(), stateCurrent, q.changes(q.attributes())))
	if err != nil || members == 0 {
		return j, err
	}
	inner := append(q.list("s.", q.staged), "s.pkg_row")
	outer, sameDate := slices.Clone(inner), "0"
	for i, fixed := range q.list("s.", q.fixed) {
		inner = append(inner, fmt.Sprintf("%s as pkg_first%d", q.over("first_value("+fixed+")", q.order("")), i))
	}
	if q.from != nil {
		sameDate = oneIf(q.of("s.", q.from) + " = " + q.of("t.", q.from))
	}
	outer = append(outer, q.verdict(), q.state(), oneIf(q.changes(q.type1)), oneIf(q.changes(q.type2)), sameDate)
	j.members = members
	j.table, j.rows, err = q.fill(q.staged, []string{"pkg_row", "pkg_verdict", "pkg_state", "pkg_type1", "pkg_type2", "pkg_same_date"},
		fmt.Sprintf("select %s from (select %s from %s s join %s k on %s) s left join %s t on %s",
			commas(outer), commas(inner), stage, keys, q.sameKey("k.", "s."), q.table, q.currentOf()))
	if err == nil && j.rows > j.members {
		err = q.checkOneCurrent(j)
	}
	if err == nil {
		err = q.consultHistory(j)
	}
	return j, err
}

func (q *script) verdict() string {
	var cases []string
	when := func(condition string, verdict int) {
		cases = append(cases, fmt.Sprintf("when %s then %d", condition, verdict))
	}
	known, unknown := fmt.Sprintf("%s = %d and ", q.state(), stateCurrent), fmt.Sprintf("%s <> %d and ", q.state(), stateCurrent)
	if !q.open.Value.Null {
		when(q.of("s.", q.from)+" >= "+q.value(q.open), verdictPastOpen)
	}
	for i := range q.fixed {
		when(known+q.changes(q.fixed[i:i+1]), verdictFixed+i)
		when(unknown+q.differs(q.fixed[i:i+1], []string{fmt.Sprint("s.pkg_first", i)}), verdictFixed+i)
	}
	if q.from != nil {
		late := known + q.of("s.", q.from) + " < " + q.of("t.", q.from)
		when(late+" and "+q.changes(q.type2), verdictLate)
		when(late, verdictKnown)
	}
	if len(cases) == 0 {
		return fmt.Sprint(verdictTaken)
	}
	return fmt.Sprintf("case %s else %d end", strings.Join(cases, " "), verdictTaken)
}

func (q *script) checkOneCurrent(j judged) error {
	rows, err := q.numbers(1, "select count(distinct pkg_row) from "+j.table)
	if err != nil || rows[0][0].Int == j.rows {
		return err
	}
	return plugin.Errorf(codeDimension, "table %s has several current rows for one key; find them by grouping on %s, and close or delete all but one",
		q.name, commas(q.list("", q.key)))
}

// consultHistory looks at the closed versions: for members that have no other, and for late
// rows, which may tell only what the table knows. In these statements t is the work table.
func (q *script) consultHistory(j judged) error {
	if q.to == nil && q.current == nil {
		return nil
	}
	mark := func(condition, column string, value int) (int64, error) {
		join := dialect.Join{Table: j.table, Stage: q.table, On: q.sameKey("s.", "t.") + " and " + condition}
		return q.exec(q.db.UpdateFrom(join, []dialect.Set{{Column: column, Value: fmt.Sprint(value)}}))
	}
	counts, err := q.count(j.table, fmt.Sprint("pkg_state = ", stateAbsent), fmt.Sprint("pkg_verdict = ", verdictLate))
	if err != nil {
		return err
	}
	var closed int64
	if counts[0] > 0 {
		closed, err = mark(fmt.Sprint("t.pkg_state = ", stateAbsent), "pkg_state", stateClosed)
	}
	if err != nil || q.to == nil || closed+counts[1] == 0 {
		return err
	}
	date := q.of("t.", q.from)
	endsLater := date + " < " + q.of("s.", q.to)
	if closed > 0 {
		if _, err := mark(fmt.Sprintf("t.pkg_state = %d and t.pkg_verdict = %d and %s", stateClosed, verdictTaken, endsLater), "pkg_verdict", verdictLate); err != nil {
			return err
		}
	}
	_, err = mark(fmt.Sprintf("t.pkg_verdict = %d and %s <= %s and %s and not (%s)", verdictLate, q.of("s.", q.from), date, endsLater, q.changes(q.type2)),
		"pkg_verdict", verdictKnown)
	return err
}

// refusals returns the refused rows in input order: all of them, or only the first.
func (q *script) refusals(j judged, all bool) ([]refusal, error) {
	query := fmt.Sprintf("select pkg_row, pkg_verdict from %s where pkg_verdict > %d", j.table, verdictTaken)
	if !all {
		query = "select pkg_row, pkg_verdict from (select pkg_row, pkg_verdict, row_number() over (order by pkg_row) as pkg_n from (" + query + ") r) s where pkg_n = 1"
	}
	rows, err := q.numbers(2, query+" order by pkg_row")
	refusals := make([]refusal, len(rows))
	for i, row := range rows {
		refusals[i] = refusal{row[0].Int, row[1].Int}
	}
	return refusals, err
}
