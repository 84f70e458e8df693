package sqltext

import (
	"cmp"
	"slices"

	"pkgflow/compiler/spec"
)

// statement traces one, and returns the rows that it gives, or nil.
func (t *tracing) statement(st *statement) *relation {
	s := t.with(nil, st.with)
	if st.verb == "select" {
		r, first := t.query(s, st.query), st.query.arms[0]
		if first.into == "" {
			return r
		}
		t.fill(t.table(first.into, first.temporary), r)
		return nil
	}
	inside := &scope{outer: s}
	target, rows := t.enterTarget(inside, st)
	var given *relation
	if st.query != nil {
		given = t.query(s, st.query)
	}
	switch {
	case st.verb == "create":
		t.fill(target, t.renamed(given, st.actions[0].columns))
	case st.verb == "insert" && given != nil && given.placed() && len(st.actions) == 1 && st.actions[0].columns == nil && target.Columns() == nil:
		// What goes in is known, and only where it goes is not.
		t.writes = append(t.writes, func() {
			t.Unknown(t.site(st.span), spec.Gap{Reason: starByPlace, Writes: []spec.Dataset{target}}, t.whole(given), given.rows, t.by)
		})
	case st.verb == "insert" && given != nil:
		names := t.insert(target, st.actions[0].columns, given)
		// In the update for a conflict, `excluded` is the row that was to be inserted.
		inside.members = append(inside.members, member{name: "excluded", relation: t.renamed(given, names), qualified: true})
		rows = given.rows.And(t.Condition(t.site(st.match.span), t.uses(&scope{members: []member{{relation: inside.members[1].relation}}},
			expression{uses: usesOf(st.match.terms)}).As(spec.Join)))
		t.act(inside, target, st.actions[1:], rows)
	case st.verb == "merge":
		t.act(inside, target, st.actions, rows.And(t.condition(inside, st.match, spec.Join)))
	case st.verb != "insert":
		rows = rows.And(t.condition(inside, st.match, spec.Filter))
		t.act(inside, target, st.actions, rows)
	}
	if st.returning == nil {
		return nil
	}
	r := &relation{rows: rows}
	t.items(&scope{members: inside.members[:1]}, r, st.returning)
	return r
}

// enterTarget puts the table that is changed into the scope, with the from clause, where it may have an alias.
func (t *tracing) enterTarget(s *scope, st *statement) (spec.Dataset, spec.Origins) {
	name := st.target.table
	i := slices.IndexFunc(st.from, func(from *source) bool { return fold(from.alias) == fold(name) })
	if i < 0 && t.syntax.GoBatches && st.verb != "merge" {
		i = slices.IndexFunc(st.from, func(from *source) bool { return fold(from.table) == fold(name) })
	} else if i < 0 && st.verb == "delete" {
		i = slices.IndexFunc(st.from, func(from *source) bool { return fold(from.table) == fold(name) && from.alias == "" })
	}
	if st.target.alias != "" {
		i = -1
	} else if i >= 0 {
		name = st.from[i].table
	}
	if _, isWith := s.withQuery(name); isWith || name == "" {
		t.failf("the SQL changes a table through a query")
		name = st.target.table
	}
	target := t.table(name, st.temporary)
	if i < 0 {
		own := &relation{open: []spec.Dataset{target}}
		if target.Columns() != nil && (st.query == nil || len(st.actions) > 1 || st.returning != nil) {
			own = relationOf(target)
		}
		s.members = append(s.members, member{name: cmp.Or(st.target.alias, lastPart(name)), relation: own})
	}
	return target, t.enter(s, st.from)
}

// insert fills columns by their places, and returns their names.
func (t *tracing) insert(target spec.Dataset, names []string, r *relation) []string {
	if names == nil {
		names = target.Columns()
	}
	if !r.placed() || len(names) != len(r.columns) {
		t.failf(starByPlace)
		return nil
	}
	t.fill(target, t.renamed(r, names))
	return names
}

// fill writes each column under its own name.
func (t *tracing) fill(target spec.Dataset, r *relation) {
	if r.rest != nil || slices.ContainsFunc(r.columns, func(c column) bool { return c.name == "" }) {
		t.failf("the SQL writes a column whose name only the database knows")
	}
	at, rows := spec.Site{Property: t.property, Offset: t.current.start}, r.rows.And(t.by)
	t.writes = append(t.writes, func() {
		var named []string
		for _, c := range r.columns {
			target.Write(at, c.name, c.from, rows)
			named = append(named, c.name)
		}
		for _, table := range r.open {
			target.Copy(at, table, named, rows)
		}
		target.Add(rows)
	})
}

func (t *tracing) act(s *scope, target spec.Dataset, actions []action, rows spec.Origins) {
	rows = rows.And(t.by)
	for _, a := range actions {
		rows = rows.And(t.condition(s, a.when, spec.Filter))
		r, sees := &relation{rows: rows}, s
		if a.verb == "insert" { // of a merge, which has no row of the target to read
			sees = &scope{outer: s.outer, members: s.members[min(1, len(s.members)):]}
		}
		for _, e := range a.values {
			r.columns = append(r.columns, column{from: t.value(sees, e)})
		}
		switch at := (spec.Site{Property: t.property, Offset: t.current.start}); a.verb {
		case "insert":
			t.insert(target, a.columns, r)
		case "delete":
			t.writes = append(t.writes, func() { target.Remove(r.rows) })
		case "update":
			t.writes = append(t.writes, func() {
				for i, name := range a.columns {
					target.Write(at, name, r.columns[i].from, r.rows)
				}
			})
		}
	}
}
