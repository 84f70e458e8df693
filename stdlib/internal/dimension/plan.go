package dimension

import (
	"fmt"
	"slices"

	"pkgflow/runtime/dialect"
)

// What a row does to its member. Those from actionMember on add a row to the table.
const (
	actionNone = iota
	actionFill
	actionCorrect
	actionMember
	actionVersion
)

// The plan is a work table with one row for each version that the load adds or may change. It
// has the version's values and its end, if it has one, and:
//
//	pkg_row      the input row that began it
//	pkg_action   what that row did
//	pkg_version  0 for the version that was current, and then 1, 2, …
//	pkg_last     1 for the member's last
var planColumns = []string{"pkg_row", "pkg_action", "pkg_version", "pkg_last"}

// fillPlan takes a query of the staged columns, then valid_to if there is one, then planColumns.
func (q *script) fillPlan(query string) (string, error) {
	table, _, err := q.fill(slices.Concat(q.staged, present(q.to)), planColumns, query, present(q.current, q.inferred)...)
	return table, err
}

// nothing is a null of a column's type.
func (q *script) nothing(c *dialect.Column) string {
	return "case when 1 = 0 then " + q.of("s.", c) + " end"
}

// planInferred plans a member for each key that the table lacks, from its earliest row.
func (q *script) planInferred(stage string) (string, error) {
	keys, members, err := q.keysWhere(stage, q.sameKey("t.", "s."), q.of("t.", &q.key[0])+" is null")
	if err != nil || members == 0 {
		return "", err
	}
	staged := q.list("s.", q.staged)
	return q.fillPlan(fmt.Sprintf("select %s, s.pkg_row, %d, 1, 1 from (select %s, s.pkg_row, %s as pkg_n from %s s join %s k on %s) s where s.pkg_n = 1",
		commas(staged, q.noEnd()), actionMember, commas(staged), q.over("row_number()", q.order("")), stage, keys, q.sameKey("k.", "s.")))
}

func (q *script) noEnd() []string {
	if q.from == nil {
		return nil
	}
	return []string{q.nothing(q.from)}
}

// firstAction is the cases for the first row of a member, which is compared with the table.
var firstAction = fmt.Sprintf("when s.pkg_state = %d then %d when s.pkg_state = %d then %d when s.pkg_state = %d then %d "+
	"when s.pkg_type2 = 0 then %d when s.pkg_same_date = 1 then %d else %d",
	stateAbsent, actionMember, stateClosed, actionVersion, stateInferred, actionFill, actionNone, actionCorrect, actionVersion)

var adds = oneIf(fmt.Sprint("s.pkg_action >= ", actionMember))

func (q *script) plan(j judged, allVersions bool) (string, error) {
	staged := commas(q.list("s.", q.staged))
	taken := j.taken()
	if j.rows > j.members {
		return q.fillPlan(q.versionsOf(q.actionsOf(taken), allVersions))
	}
	// With one row to a member, nothing needs sorting.
	return q.fillPlan(fmt.Sprintf("select %s, s.pkg_row, s.pkg_action, %s, 1 from (select %s, s.pkg_row, case %s end as pkg_action from (%s) s) s",
		commas([]string{staged}, q.noEnd()), adds, staged, firstAction, taken))
}

// actionsOf keeps the last of a member's rows of one date, and compares each with the one before.
func (q *script) actionsOf(rows string) string {
	if q.from != nil {
		date := q.of("s.", q.from)
		rows = fmt.Sprintf("select * from (select s.*, %s as pkg_next from (%s) s) s where s.pkg_next is null or s.pkg_next <> %s",
			q.over("lead("+date+")", q.order("")), rows, date)
	}
	list, before := []string{q.over("row_number()", q.order("")) + " as pkg_n"}, make([]string, len(q.type2))
	for i, column := range q.list("s.", q.type2) {
		list = append(list, fmt.Sprintf("%s as pkg_before%d", q.over("lag("+column+")", q.order("")), i))
		before[i] = fmt.Sprint("s.pkg_before", i)
	}
	return fmt.Sprintf("select %s, s.pkg_row, case when s.pkg_n > 1 and %s then %d when s.pkg_n > 1 then %d %s end as pkg_action from (select s.*, %s from (%s) s) s",
		commas(q.list("s.", q.staged)), q.differs(q.type2, before), actionVersion, actionNone, firstAction, commas(list), rows)
}

// versionsOf makes one row of those of each version. It is the last of them, but takes its
// start and its further columns from the first.
func (q *script) versionsOf(actions string, allVersions bool) string {
	var inner, outer []string
	add := func(expression string) string {
		name := fmt.Sprint("pkg_", len(inner))
		inner = append(inner, expression+" as "+name)
		return "s." + name
	}
	first := func(column string) string {
		return add(q.over("first_value("+column+")", q.order(""), "s.pkg_version"))
	}
	for i, column := range q.list("s.", q.staged) {
		switch attribute := i - len(q.key); {
		case allVersions && 0 <= attribute && attribute < len(q.type1):
			outer = append(outer, add(q.over("first_value("+column+")", q.order(" desc"))))
		case attribute < len(q.attributes()):
			outer = append(outer, add(column))
		default:
			outer = append(outer, first(column))
		}
	}
	if q.from != nil {
		outer = append(outer, add(q.over("lead("+q.of("s.", q.from)+")", q.order(""))))
	}
	own, next := add("s.pkg_version"), add(q.over("lead(s.pkg_version)", q.order("")))
	outer = append(outer, first("s.pkg_row"), first("s.pkg_action"), own, oneIf(next+" is null"))
	numbered := fmt.Sprintf("select s.*, %s as pkg_version from (%s) s", q.over("sum("+adds+")", q.order("")+" rows unbounded preceding"), actions)
	return fmt.Sprintf("select %s from (select %s from (%s) s) s where %[4]s is null or %[4]s <> %s", commas(outer), commas(inner), numbered, next, own)
}
