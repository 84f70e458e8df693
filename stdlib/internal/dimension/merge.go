package dimension

import (
	"fmt"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

// merge changes the table by the stage, unless a refused row is about to fail the load.
func (d *destination) merge() (err error) {
	q := &script{shape: d.shape, ctx: d.flow, db: d.Target.Database(), session: d.Target.Session(), name: d.p.Table}
	if q.table, err = q.db.QuoteTable(q.name); err != nil {
		return err
	}
	defer q.dropWork()
	if err := d.stage.Tune(); err != nil {
		return err
	}
	if locker, ok := q.session.(dialect.Locker); ok {
		if err := locker.TakeTurn(q.ctx, q.table); err != nil {
			return err
		}
	}
	if d.p.infers() {
		return d.infer(q)
	}
	j, err := q.judge(d.stage.Quoted)
	if err != nil {
		return err
	}
	if d.note("rows of unchanged members", d.stage.Rows-j.rows); j.rows == 0 {
		return nil
	}
	if d.Refusals, err = q.refusals(j, d.flow.ReadsErrors()); err != nil || len(d.Refusals) > 0 && !d.flow.ReadsErrors() {
		return err
	}
	counts, err := q.count(j.table, fmt.Sprint("pkg_verdict = ", verdictKnown), fmt.Sprintf("pkg_type1 = 1 and pkg_state in (%d, %d)", stateCurrent, stateClosed))
	if err != nil {
		return err
	}
	d.note("rows older than the current version", counts[0])
	allVersions := d.p.Type1Scope == "all"
	plan, err := q.plan(j, allVersions)
	if err != nil {
		return err
	}
	return d.apply(q, plan, j.taken(), func(plan string) (err error) {
		var overwritten int64
		if counts[1] > 0 {
			overwritten, err = q.overwrite(plan, allVersions)
		}
		if err == nil {
			err = d.carryOut(q, plan)
		}
		if err == nil {
			d.note("versions overwritten by type 1", overwritten)
		}
		return err
	})
}

func (d *destination) infer(q *script) error {
	plan, err := q.planInferred(d.stage.Quoted)
	if err != nil || plan == "" {
		return err
	}
	return d.apply(q, plan, "select * from "+d.stage.Quoted, func(plan string) error {
		added, err := q.insert(plan, true)
		if err == nil {
			d.note("inferred members", added)
		}
		return err
	})
}

// carryOut closes before it adds, so that a unique index on the current versions holds throughout.
func (d *destination) carryOut(q *script, plan string) error {
	is := func(action int) string { return fmt.Sprint("pkg_action = ", action) }
	counts, err := q.count(plan, is(actionMember), is(actionVersion), is(actionCorrect), is(actionFill))
	if err != nil {
		return err
	}
	members, versions, corrected, filled := counts[0], counts[1], counts[2], counts[3]
	if corrected+filled > 0 {
		err = q.rewrite(plan)
	}
	if err == nil && versions > 0 {
		err = q.closeCurrent(plan)
	}
	if err == nil && members+versions > 0 {
		_, err = q.insert(plan, false)
	}
	if err == nil {
		d.note("new members", members)
		d.note("new versions", versions)
		d.note("versions corrected", corrected)
		d.note("inferred members filled in", filled)
	}
	return err
}

func (d *destination) note(name string, count int64) {
	if count > 0 {
		d.flow.Note(name, count)
	}
}

func (q *script) update(plan, on string, copied []dialect.Column, sets ...dialect.Set) (int64, error) {
	for i := range copied {
		sets = append(sets, q.set(&copied[i], q.of("s.", &copied[i])))
	}
	return q.exec(q.db.UpdateFrom(dialect.Join{Table: q.table, Stage: plan, On: on}, sets))
}

func (q *script) set(c *dialect.Column, value string) dialect.Set {
	return dialect.Set{Column: q.of("", c), Value: value}
}

// overwrite applies the type 1 changes. It leaves an inferred member to rewrite.
func (q *script) overwrite(plan string, allVersions bool) (int64, error) {
	on := q.currentOf() + " and s.pkg_version = 0"
	if allVersions {
		on = q.sameKey("t.", "s.") + " and s.pkg_last = 1"
	}
	return q.update(plan, fmt.Sprintf("%s and %s <> %d and %s", on, q.state(), stateInferred, q.changes(q.type1)), q.type1)
}

// rewrite fills in inferred members, and corrects versions that began on the row's own date.
func (q *script) rewrite(plan string) error {
	var sets []dialect.Set
	if q.inferred != nil {
		sets = append(sets, q.set(q.inferred, q.flag(q.inferred, false)))
	}
	if q.from != nil {
		sets = append(sets, q.set(q.from, fmt.Sprintf("case when %[1]s < %[2]s then %[1]s else %[2]s end", q.of("s.", q.from), q.of("t.", q.from))))
	}
	on := fmt.Sprintf("%s and s.pkg_action in (%d, %d)", q.currentOf(), actionFill, actionCorrect)
	_, err := q.update(plan, on, slices.Concat(q.attributes(), q.extra), sets...)
	return err
}

func (q *script) closeCurrent(plan string) error {
	var sets []dialect.Set
	if q.to != nil {
		sets = append(sets, q.set(q.to, q.of("s.", q.from)))
	}
	if q.current != nil {
		sets = append(sets, q.set(q.current, q.flag(q.current, false)))
	}
	_, err := q.update(plan, fmt.Sprintf("%s and s.pkg_version = 1 and s.pkg_action = %d", q.currentOf(), actionVersion), nil, sets...)
	return err
}

func (q *script) insert(plan string, inferred bool) (int64, error) {
	columns := slices.Concat(q.key, q.attributes(), q.extra)
	values := q.list("s.", columns)
	add := func(c *dialect.Column, value string) { columns, values = append(columns, *c), append(values, value) }
	if q.from != nil {
		from, to := q.of("s.", q.from), q.of("s.", q.to)
		if !q.first.Value.Null {
			from = fmt.Sprintf("case when s.pkg_action = %d and %[2]s < %[3]s then %[2]s else %[3]s end", actionMember, q.value(q.first), from)
		}
		if !q.open.Value.Null {
			to = "coalesce(" + to + ", " + q.value(q.open) + ")"
		}
		add(q.from, from)
		add(q.to, to)
	}
	if q.current != nil {
		add(q.current, q.flagIf(q.current, "s.pkg_last = 1"))
	}
	if q.inferred != nil {
		add(q.inferred, q.flagIf(q.inferred, fmt.Sprint("1 = ", types.BoolValue(inferred).Int)))
	}
	from := plan + " s"
	if q.numbered != nil {
		// On MySQL a query of its own would see an older snapshot. Numbers below 1 are by custom
		// those of the unknown member.
		from += fmt.Sprintf(" cross join (select case when max(%[1]s) > 0 then max(%[1]s) else 0 end as pkg_most from %s) m", q.of("", q.numbered), q.table)
		add(q.numbered, "m.pkg_most + row_number() over (order by s.pkg_row)")
	}
	query, args := q.bind(fmt.Sprintf("select %s from %s where s.pkg_version > 0 order by s.pkg_row", commas(values), from))
	return q.session.InsertFrom(q.ctx, q.name, columns, query, args...)
}

// flagIf starts from the plan's empty column of that name, which gives the values their type.
func (q *script) flagIf(c *dialect.Column, condition string) string {
	return fmt.Sprintf("case when 1 = 0 then %s when %s then %s else %s end", q.of("s.", c), condition, q.flag(c, true), q.flag(c, false))
}
