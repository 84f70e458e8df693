package sqlkinds

import (
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
	"pkgflow/stdlib/internal/sqltext"
)

// relation is a source's rows as a subquery, so that conditions can be put on them.
type relation struct {
	db      dialect.Database
	session dialect.Session
	columns []types.Column
	// from is the from clause, args its arguments and order the terms of its own order, if any.
	from, order string
	args        []types.Typed
	// quoted spells each of columns, and places finds it in the result.
	quoted []string
	places []int
	// real is known only for a table.
	real   []dialect.Column
	tables []string
}

const (
	orderNotPlain       = "its `order by` has more than names of the result's columns"
	orderNotPlainRemedy = "select what it sorts by, and order by those names without a table before them"
)

func (p *querySourceProperties) relation(c plugin.Context, db dialect.Database, session dialect.Session, s *script) (*relation, error) {
	query := &s.parts[0]
	inner, order, ok := sqltext.Nest(query.bound, db.Syntax())
	if !ok {
		return nil, plugin.Errorf(codeSQL, "the query cannot be searched: "+orderNotPlain+"; "+orderNotPlainRemedy)
	}
	described, err := session.DescribeQuery(c, query.bound, query.args...)
	names := dialect.Names(described)
	if err != nil {
		return nil, s.blame(query, err)
	}
	r := &relation{db: db, session: session, columns: p.Columns.Columns(), order: order, args: query.args, tables: sqltext.TablesRead(inner, db.Syntax())}
	if err := r.nest(inner, names); err != nil {
		return nil, err
	}
	if _, err = session.DescribeQuery(c, r.query("1 = 0", order), r.args...); err != nil {
		return nil, plugin.Errorf(codeSQL, "the query cannot be read in parts: %w; write one that can be a subquery and selects what it sorts by, or read a view", err)
	}
	return r, nil
}

func (p *tableSourceProperties) relation(c plugin.Context, db dialect.Database, session dialect.Session, query string) (_ *relation, err error) {
	r := &relation{db: db, session: session, columns: p.Columns.Columns(), tables: []string{p.Table}}
	if r.real, _, err = loading.MatchTable(c, session, p.Table, r.columns, loading.NameRemedy); err != nil {
		return nil, err
	}
	return r, r.nest(query, types.Names(r.columns))
}

func (r *relation) nest(inner string, names []string) (err error) {
	r.from = "from (" + inner + "\n) pkg_rows"
	r.places, err = matchResult(r.columns, names)
	for _, place := range r.places {
		r.quoted = append(r.quoted, r.db.QuoteName(names[place]))
	}
	return err
}

func (r *relation) query(where, order string) string {
	query := "select * " + r.from + " where " + where
	if order != "" {
		query += " order by " + order
	}
	return query
}

// arguments are those of one query on a relation.
type arguments struct {
	db     dialect.Database
	values []types.Typed
}

func (r *relation) newArguments() *arguments { return &arguments{r.db, slices.Clone(r.args)} }

// add returns the placeholder of one more.
func (a *arguments) add(t types.Type, value types.Value) string {
	a.values = append(a.values, types.Typed{Type: t, Value: value})
	return a.db.Placeholder(len(a.values))
}
