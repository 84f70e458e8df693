package sqltext

import (
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/spec"
)

// mostColumns stops results that double with each level of `select *`.
const mostColumns = 4096

func (t *tracing) uses(s *scope, e expression) (from spec.Origins) {
	for _, u := range e.uses {
		var origins spec.Origins
		switch {
		case u.mayBeRow && len(s.member(u.column[0])) == 1 && s.member(u.column[0])[0].find(u.column[0]) < 0:
			origins = t.whole(s.member(u.column[0])[0])
		case u.column != nil:
			origins = t.column(s, u.span, u.column)
		case u.bound != "":
			origins = t.Named(u.bound)
		case u.query != nil:
			r := t.query(s, u.query)
			if origins = r.rows; !u.exists {
				origins = origins.And(t.whole(r))
			}
		case u.calls:
			origins = t.Unknown(t.site(u.span), spec.Gap{Reason: u.hidden, Any: t.connection, Changes: t.changes})
		default:
			origins = t.Unknown(t.site(u.span), spec.Gap{Reason: u.hidden})
		}
		from = append(from, origins.As(u.role)...)
	}
	return from
}

// whole is all the columns of a relation.
func (t *tracing) whole(r *relation) (from spec.Origins) {
	for _, c := range r.columns {
		from = append(from, c.from...)
	}
	if len(r.open) > 0 {
		from = append(from, t.Unknown(t.site(t.current), spec.Gap{Reason: "the SQL uses every column of a table that no scan lists", Reads: r.open})...)
	}
	if r.rest != nil {
		from = append(from, *r.rest...)
	}
	return from
}

func (t *tracing) value(s *scope, e expression) spec.Origins {
	if e.plainColumn() != nil || len(e.uses) == 1 && e.uses[0].bound != "" && e.uses[0].span == e.span {
		return t.uses(s, e)
	}
	return t.Compute(t.site(e.span), t.uses(s, e))
}

func (t *tracing) condition(s *scope, c clause, role spec.Role) spec.Origins {
	return t.Condition(t.site(c.span), t.uses(s, expression{uses: usesOf(c.terms)}).As(role))
}

func (t *tracing) with(outer *scope, all []withQuery) *scope {
	s := &scope{outer: outer, with: map[string]*relation{}}
	for _, w := range all {
		// A query that names itself is recursive if it is a union, and otherwise means the table.
		if len(w.query.arms) > 1 {
			s.with[fold(w.name)] = nil
		}
		s.with[fold(w.name)] = t.renamed(t.query(s, w.query), w.columns)
	}
	return s
}

func (t *tracing) query(outer *scope, q *query) *relation {
	s := t.with(outer, q.with)
	r, inside := t.selection(s, q.arms[0])
	if len(q.arms) > 1 {
		r, inside = t.combine(s, r, q.arms), s
	}
	order := t.byResult(inside, r, q.order, true)
	if q.limited {
		order = order.As(spec.Filter).And(order.As(spec.Sort))
	}
	ordered := *r
	ordered.rows = r.rows.And(t.Condition(t.site(q.order.span), order.As(spec.Sort)), t.uses(s, expression{uses: usesOf(q.limits)}).As(spec.Filter))
	return &ordered
}

// combine traces UNION and the like, which match columns by their places.
func (t *tracing) combine(s *scope, first *relation, arms []*selection) *relation {
	all := &relation{columns: slices.Clone(first.columns), rows: first.rows}
	for _, arm := range arms[1:] {
		r, _ := t.selection(s, arm)
		if !first.placed() || !r.placed() || len(r.columns) != len(all.columns) {
			t.failf(starByPlace)
			return all
		}
		all.rows = all.rows.And(r.rows)
		at := spec.Site{Property: t.property, Offset: arm.start, Text: arm.operator}
		switch arm.operator {
		case "except", "intersect":
			all.rows = all.rows.And(t.Condition(at, t.whole(all).And(t.whole(r)).As(spec.Filter)))
			continue
		case "union":
			all.rows = all.rows.And(t.Condition(at, t.whole(all).And(t.whole(r)).As(spec.Group)))
		}
		for i, c := range r.columns {
			all.columns[i].from = all.columns[i].from.And(c.from)
		}
	}
	return all
}

// selection also returns the scope that its ORDER BY sees.
func (t *tracing) selection(outer *scope, sel *selection) (*relation, *scope) {
	s, r := &scope{outer: outer}, &relation{}
	if sel.nested != nil {
		return t.query(outer, sel.nested), s
	}
	for _, row := range sel.values {
		for i, e := range row {
			if i == len(r.columns) {
				r.columns = append(r.columns, column{name: "column" + strconv.Itoa(i+1)})
			}
			// Of many rows, the constants are not worth showing.
			if len(e.uses) > 0 || len(sel.values) == 1 {
				r.columns[i].from = append(r.columns[i].from, t.value(s, e)...)
			}
		}
	}
	r.rows = t.enter(s, sel.from)
	if t.syntax.Brackets && t.syntax.Backticks { // SQLite's WHERE may name a column of the result
		t.items(s, r, sel.items)
		r.rows = r.rows.And(t.whereByAlias(s, r, sel.where))
	} else {
		r.rows = r.rows.And(t.condition(s, sel.where, spec.Filter))
		t.items(s, r, sel.items)
	}
	r.rows = r.rows.And(
		t.Condition(t.site(sel.group.span), t.byResult(s, r, sel.group, false).As(spec.Group)),
		t.Condition(t.site(sel.having.span), t.byResult(s, r, sel.having, false).As(spec.Filter)))
	if sel.distinct {
		r.rows = r.rows.And(t.Condition(spec.Site{Property: t.property, Offset: sel.start, Text: "select distinct"}, t.whole(r).As(spec.Group)))
	}
	return r, s
}

// whereByAlias takes a name for a table's column if there is one, and else for the result's.
func (t *tracing) whereByAlias(s *scope, r *relation, where clause) spec.Origins {
	var from spec.Origins
	for _, u := range usesOf(where.terms) {
		if len(u.column) != 1 || r.find(u.column[0]) < 0 || s.isInput(u.column[0]) {
			from = append(from, t.uses(s, expression{uses: []use{u}})...)
			continue
		}
		origins := r.columns[r.find(u.column[0])].from
		var open []spec.Dataset
		for _, m := range s.members {
			open = withNew(open, m.open)
		}
		if len(open) > 0 {
			reason := u.column[0] + " may be a column of the table or of the result (qualify it, or give the connection a scan)"
			origins = t.Unknown(t.site(u.span), spec.Gap{Reason: reason, Reads: open, Columns: u.column}, origins)
		}
		from = append(from, origins.As(u.role)...)
	}
	return t.Condition(t.site(where.span), from.As(spec.Filter))
}

func (t *tracing) items(s *scope, r *relation, items []item) {
	for _, it := range items {
		if it.star != nil {
			t.star(s, r, it.star)
			continue
		}
		name := it.alias
		parts := it.plainColumn()
		if len(it.uses) == 1 && it.uses[0].start == it.start && strings.HasPrefix(t.text[it.uses[0].end:], "::") {
			parts = it.uses[0].column // PostgreSQL's cast keeps the name
		}
		if name == "" && parts != nil {
			name = parts[len(parts)-1]
		}
		r.columns = append(r.columns, column{name, t.value(s, it.expression)})
	}
}

func (t *tracing) star(s *scope, r *relation, qualifier []string) {
	var all []*relation
	if len(qualifier) > 0 {
		if all = s.member(qualifier[len(qualifier)-1]); len(all) != 1 {
			t.failf("the SQL has no one table that is called %s", strings.Join(qualifier, "."))
		}
	} else {
		for _, m := range s.members {
			all = append(all, m.relation)
		}
		if len(s.merged.columns) > 0 {
			// Databases differ in where they put these, so no column's place is known.
			r.columns, r.unplaced = append(r.columns, s.merged.columns...), true
		}
	}
	for _, from := range all {
		if len(r.columns)+len(from.columns) > mostColumns {
			t.failf("the SQL gives more than %d columns", mostColumns)
			return
		}
		r.columns, r.open, r.unplaced = append(r.columns, from.columns...), withNew(r.open, from.open), r.unplaced || from.unplaced
		if from.rest != nil && r.rest != nil {
			r.rest = new(r.rest.And(*from.rest))
		} else if from.rest != nil {
			r.rest = from.rest
		}
	}
}

// byResult traces a clause that may name a column of the result, or give its number. In ORDER BY,
// that comes first; elsewhere, a table's column does.
func (t *tracing) byResult(s *scope, r *relation, c clause, first bool) (from spec.Origins) {
	for _, term := range c.terms {
		if n, err := strconv.Atoi(t.text[term.start:term.end]); err == nil {
			if !r.placed() || n < 1 || n > len(r.columns) {
				from = append(from, t.Unknown(t.site(term.span), spec.Gap{Reason: starByPlace, Reads: r.open})...)
			} else {
				from = append(from, r.columns[n-1].from...)
			}
		}
		for _, u := range term.uses {
			if len(u.column) == 1 && r.find(u.column[0]) >= 0 && (first && term.plainColumn() != nil || !s.isInput(u.column[0])) {
				from = append(from, r.columns[r.find(u.column[0])].from.As(u.role)...)
			} else {
				from = append(from, t.uses(s, expression{uses: []use{u}})...)
			}
		}
	}
	return from
}

// isInput reports whether a name is known to be a column of the from clause.
func (s *scope) isInput(name string) bool {
	return s.seen[strings.ToLower(name)] || slices.ContainsFunc(s.members, func(m member) bool { return m.find(name) >= 0 })
}
