package sqlkinds

import (
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// Undeclared gives the table's other columns, each as the nearest of our types.
func (p *tableSourceProperties) Undeclared(c plugin.Context) ([]types.Column, error) {
	db, session, err := c.Session(p.Connection)
	if err != nil {
		return nil, err
	}
	declared, all, err := loading.MatchTable(c, session, p.Table, p.Columns.Columns(), loading.NameRemedy)
	if err != nil {
		return nil, err
	}
	quoted, err := db.QuoteTable(p.Table)
	if err != nil {
		return nil, err
	}
	for i, column := range all {
		if column.Type.Kind != types.Invalid {
			continue
		}
		// A column that takes values of many types may still give just one, as SQLite's REAL does.
		read, err := session.DescribeQuery(c, "select "+db.QuoteName(column.Name)+" from "+quoted)
		if err != nil {
			return nil, err
		}
		all[i].Type = read[0].Type
		all[i].Type.Nullable = column.Type.Nullable
	}
	return carried(slices.DeleteFunc(all, func(column dialect.Column) bool {
		return slices.ContainsFunc(declared, func(d dialect.Column) bool { return d.Name == column.Name })
	})), nil
}

// Undeclared gives the other columns of the query's result.
func (p *querySourceProperties) Undeclared(c plugin.Context) ([]types.Column, error) {
	db, session, err := c.Session(p.Connection)
	if err != nil {
		return nil, err
	}
	s, err := bindQuery(c, db, p.Query)
	if err != nil {
		return nil, err
	}
	query := &s.parts[0]
	all, err := session.DescribeQuery(c, query.bound, query.args...)
	if err != nil {
		return nil, s.blame(query, err)
	}
	declared, err := matchResult(p.Columns.Columns(), dialect.Names(all))
	var others []dialect.Column
	for i, column := range all {
		if !slices.Contains(declared, i) {
			others = append(others, column)
		}
	}
	return carried(others), err
}

// carried reads as text what none of our types is near.
func carried(real []dialect.Column) []types.Column {
	columns := make([]types.Column, len(real))
	for i, column := range real {
		if columns[i] = (types.Column{Name: column.Name, Type: column.Type}); column.Type.Kind == types.Invalid {
			columns[i].Type.Kind = types.String
		}
	}
	return columns
}
