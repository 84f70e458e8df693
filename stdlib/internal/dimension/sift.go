package dimension

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/loading"
)

var errFirstFound = errors.New("the first rejected member fails the load")

// apply has change carry out the plan, less the members that the table rejects. Of those it
// refuses every row that the query `rows` gives: half a history could not be completed later.
func (d *destination) apply(q *script, plan, rows string, change func(plan string) error) error {
	accepted := true
	err := loading.Sift(q.ctx, q.session, loading.Span{},
		func(loading.Span) error { return change(plan) },
		func(int64, *dialect.Error) error { accepted = false; return nil })
	if err != nil || accepted {
		return err
	}
	// A member goes by the number of one of its rows.
	like := slices.Concat(q.staged, present(q.to, q.current, q.inferred))
	members, _, err := q.fill(like, append(slices.Clone(planColumns), "pkg_member"), fmt.Sprintf("select %s, min(s.pkg_row) over (partition by %s) from %s s",
		commas(q.list("s.", like), planColumns), commas(q.list("s.", q.key)), plan))
	if err != nil {
		return err
	}
	err = loading.Sift(q.ctx, q.session, d.stage.Span, func(span loading.Span) error {
		return change(fmt.Sprintf("(select * from %s where pkg_member between %d and %d)", members, span.First, span.Last))
	}, func(member int64, cause *dialect.Error) error {
		return d.refuseMember(q, cause, fmt.Sprintf("select s.pkg_row from (%s) s join %s k on %s where k.pkg_row = %d", rows, members, q.sameKey("k.", "s."), member))
	})
	slices.SortFunc(d.Refusals, func(a, b refusal) int { return cmp.Compare(a.row(), b.row()) })
	if errors.Is(err, errFirstFound) {
		return nil // EndInput reports it
	}
	return err
}

func (d *destination) refuseMember(q *script, cause *dialect.Error, query string) error {
	rows, err := q.numbers(1, query)
	if err != nil {
		return err
	}
	for _, row := range rows {
		d.Refusals = append(d.Refusals, refusal{row[0].Int, verdictRejected - int64(len(d.Rejections))})
	}
	d.Rejections = append(d.Rejections, rejection{Column: cause.Column, Message: cause.Message})
	if !d.flow.ReadsErrors() {
		return errFirstFound
	}
	return nil
}
