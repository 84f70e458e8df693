package sqltext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// relation is a table, or what a query gives.
type relation struct {
	columns []column
	// open has the tables whose columns it has too, but which no scan lists.
	open []spec.Dataset
	// rest, if it is not nil, is where any other column comes from.
	rest *spec.Origins
	rows spec.Origins
	// unplaced is set if the order of its columns is not known.
	unplaced bool
}

type column struct {
	name string
	from spec.Origins
}

func (r *relation) closed() bool { return len(r.open) == 0 && r.rest == nil }

func (r *relation) placed() bool { return r.closed() && !r.unplaced }

func (r *relation) find(name string) int {
	return slices.IndexFunc(r.columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

// scope is what a from clause brings in.
type scope struct {
	outer   *scope
	with    map[string]*relation // nil for one that is still being traced
	members []member
	// merged has the columns of USING.
	merged relation
	// seen has the names that the select list or a condition took for columns.
	seen map[string]bool
}

type member struct {
	name string
	*relation
	// qualified is set if its columns are reached only through its name.
	qualified bool
	aliased   bool
	// schema is the part of its table's name before the last.
	schema string
}

func (s *scope) withQuery(name string) (*relation, bool) {
	for ; s != nil; s = s.outer {
		if r, ok := s.with[fold(name)]; ok {
			return r, true
		}
	}
	return nil, false
}

// member finds one by its alias, or by the last part of its table's name.
func (s *scope) member(name string) []*relation { return s.memberIn("", name) }

// memberIn passes over those that are named with another schema.
func (s *scope) memberIn(schema, name string) (found []*relation) {
	for ; s != nil && found == nil; s = s.outer {
		for _, m := range s.members {
			if strings.EqualFold(m.name, name) && (schema == "" || m.schema == "" || strings.EqualFold(m.schema, schema)) {
				found = append(found, m.relation)
			}
		}
	}
	return found
}

func schemaOf(table string) string {
	if all := lexemes(table, spec.SQLSyntax{Brackets: true, Backticks: true}); len(all) > 2 && all[len(all)-3].isName {
		return unquote(all[len(all)-3].text)
	}
	return ""
}

func lastPart(table string) string {
	all := lexemes(table, spec.SQLSyntax{Brackets: true, Backticks: true})
	if len(all) == 0 || isPrivate(table) {
		return table
	}
	return unquote(all[len(all)-1].text)
}

// column finds where a name comes from, and does not guess between tables that may each have it.
func (t *tracing) column(s *scope, at span, parts []string) spec.Origins {
	name := parts[len(parts)-1]
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	if s.seen[strings.ToLower(name)] = true; len(parts) > 2 {
		return t.among(s.memberIn(parts[len(parts)-3], parts[len(parts)-2]), at, name)
	} else if len(parts) == 2 {
		return t.among(s.member(parts[0]), at, name)
	}
	var may, row []*relation
	for ; s != nil; s = s.outer {
		unsure := len(may)
		for _, m := range append([]member{{relation: &s.merged}}, s.members...) {
			// In PostgreSQL, an alias alone may stand for its whole row.
			if m.aliased && t.syntax.DollarQuotes && strings.EqualFold(m.name, name) {
				row = append(row, m.relation)
			}
			switch {
			case m.qualified:
			case m.find(name) >= 0:
				// A namesake beside it would be an error, but one further in would win.
				return t.among(append(may[:unsure], m.relation), at, name)
			case !m.closed():
				may = append(may, m.relation)
			}
		}
	}
	if len(row) == 1 {
		return t.whole(row[0])
	}
	return t.among(may, at, name)
}

func (t *tracing) among(may []*relation, at span, name string) spec.Origins {
	var tables []spec.Dataset
	var known []spec.Origins
	for _, r := range may {
		if i := r.find(name); i >= 0 {
			known = append(known, r.columns[i].from)
			continue
		}
		if tables = withNew(tables, r.open); r.rest != nil {
			known = append(known, *r.rest)
		}
	}
	gap := spec.Gap{Reads: tables, Columns: []string{name}}
	switch {
	case len(tables) == 1 && len(known) == 0:
		return tables[0].Column(name)
	case len(tables) == 0 && len(known) == 1:
		return known[0]
	case len(tables)+len(known) == 0:
		gap.Reason = fmt.Sprintf("the SQL has no column that is known to be called %s", name)
	default:
		gap.Reason = fmt.Sprintf("%s may be a column of several tables (qualify it, or give the connection a scan)", name)
	}
	return t.Unknown(t.site(at), gap, known...)
}

func withNew(tables, more []spec.Dataset) []spec.Dataset {
	for _, table := range more {
		if !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return tables
}

func (t *tracing) table(name string, temporary bool) spec.Dataset {
	if t.temporary[fold(name)] = t.temporary[fold(name)] || temporary; !t.temporary[fold(name)] {
		name = t.home.qualify(name, t.syntax)
	}
	if t.tables[fold(name)] == nil || temporary {
		t.tables[fold(name)] = t.TableNamed(t.connection, name, temporary)
	}
	return t.tables[fold(name)]
}

func relationOf(table spec.Dataset) *relation {
	r := &relation{rows: table.Rows()}
	for _, name := range table.Columns() {
		r.columns = append(r.columns, column{name, table.Column(name)})
	}
	if r.columns == nil {
		r.open = []spec.Dataset{table}
	}
	return r
}

// enter adds the sources of a from clause to a scope, and returns what chooses their rows.
func (t *tracing) enter(s *scope, sources []*source) (rows spec.Origins) {
	for _, from := range sources {
		r := t.source(s, from)
		if from.function == nil {
			r = t.renamed(r, from.columns)
		}
		var shared spec.Origins
		for _, name := range from.using {
			left, right := t.column(&scope{members: s.members, merged: s.merged}, from.on.span, []string{name}), t.among([]*relation{r}, from.on.span, name)
			both := left.And(right)
			value := map[string]spec.Origins{"": left, "left": left, "right": right, "full": both}[from.side]
			shared, s.merged.columns = shared.And(both), append([]column{{name, value}}, s.merged.columns...)
		}
		s.members = append(s.members, member{name: cmp.Or(from.alias, lastPart(from.table)), relation: r, aliased: from.alias != "", schema: schemaOf(from.table)})
		rows = rows.And(r.rows, t.Condition(t.site(from.on.span), shared.As(spec.Join)), t.condition(s, from.on, spec.Join))
	}
	return rows
}

func (t *tracing) source(s *scope, from *source) *relation {
	switch named, isWith := s.withQuery(from.table); {
	case from.function != nil:
		made := t.value(s, *from.function)
		r := &relation{rest: &made, rows: made.As(spec.Join)}
		for i, name := range from.columns {
			if r.columns = append(r.columns, column{name, made}); i < len(from.lists) {
				r.columns[i].from = t.value(s, from.lists[i]).As(spec.Transformation)
			}
		}
		return r
	case from.query != nil && from.lateral:
		return t.query(s, from.query)
	case from.query != nil:
		return t.query(&scope{outer: s.outer, with: s.with}, from.query)
	case isWith && named == nil:
		t.failf("the query %s is recursive", from.table)
		return &relation{}
	case isWith:
		return named
	case fold(from.table) == "dual":
		return &relation{}
	}
	return relationOf(t.table(from.table, false))
}

// renamed gives a relation's columns other names, by their places.
func (t *tracing) renamed(r *relation, names []string) *relation {
	if names == nil || r.rest != nil && len(r.columns)+len(r.open) == 0 {
		return r
	}
	if !r.placed() || len(names) > len(r.columns) {
		t.failf(starByPlace)
		return r
	}
	renamed := &relation{columns: slices.Clone(r.columns), rows: r.rows}
	for i, name := range names {
		renamed.columns[i].name = name
	}
	return renamed
}

const starByPlace = "the SQL takes a table's columns by their places (name them, or give the connection a scan)"
