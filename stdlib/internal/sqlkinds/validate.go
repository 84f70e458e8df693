package sqlkinds

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// Validate reads the script and looks up its names. The database does not see the statements.
func (p *taskProperties) Validate(v plugin.Validation) error {
	var s *script
	var db dialect.Database
	v.Makes(func(need plugin.Need) bool { return s == nil || need.Database == db.Identity() && s.mayMake(need) })
	connection, err := v.Connection(p.Connection)
	if err != nil {
		return err
	}
	db, ok := connection.(dialect.Database)
	if !ok {
		return plugin.Errorf(codeSQL, "the connection %s is not a database", p.Connection.Name)
	}
	if s, err = p.bind(v, db); err != nil && p.File != nil {
		return plugin.Lacks(plugin.Need{File: *p.File}, err)
	}
	return err
}

var (
	runsOtherCode  = regexp.MustCompile(`(?i)\b(exec|execute|call|sp_\w+|attach|restore|search_path)\b|(?im:^\s*(do|use)\b)`)
	makesTable     = regexp.MustCompile(`(?is)\b(create|rename)\b|\bselect\b.*\binto\b`)
	reshapesTables = regexp.MustCompile(`(?i)\b(alter|drop|rename|or\s+replace)\b`)
)

// mayMake judges by a script's words alone, and errs towards yes.
func (s *script) mayMake(need plugin.Need) bool {
	name := ""
	if parts, err := dialect.SplitName(need.Table, 4); err == nil {
		name = strings.ToLower(parts[len(parts)-1])
	}
	return slices.ContainsFunc(s.parts, func(p part) bool {
		changes := reshapesTables.MatchString(p.Text) || !need.Exists && makesTable.MatchString(p.Text)
		return runsOtherCode.MatchString(p.Text) || changes && strings.Contains(strings.ToLower(p.Text), name)
	})
}

// Validate has the database describe the query, which gives the names of its columns.
func (p *querySourceProperties) Validate(v plugin.Validation) error {
	db, session, err := v.Session(p.Connection)
	if err != nil {
		return err
	}
	s, err := bindQuery(v, db, p.Query)
	if err != nil {
		return err
	}
	query := &s.parts[0]
	described, err := session.DescribeQuery(v, query.bound, query.args...)
	names := dialect.Names(described)
	if err != nil {
		return plugin.Lacks(plugin.Need{Database: db.Identity()}, s.blame(query, err))
	}
	if _, err = matchResult(p.Columns.Columns(), names); err == nil && p.ranged() {
		_, err = p.relation(v, db, session, s)
	}
	return plugin.Lacks(plugin.Need{Database: db.Identity(), Exists: true}, err)
}

// Validate compares the declared columns with the table's.
func (p *tableSourceProperties) Validate(v plugin.Validation) error {
	_, session, need, err := loading.OpenTable(v, p.Connection, p.Table)
	if err != nil {
		return err
	}
	matched, _, err := loading.MatchTable(v, session, p.Table, p.Columns.Columns(), loading.NameRemedy)
	for i, column := range matched {
		if wanted := p.Columns[i].Type; column.Type.Kind != types.Invalid && !types.Convertible(column.Type, wanted) && !types.Convertible(wanted, column.Type) {
			err = errors.Join(err, plugin.Errorf(codeTable, "column %s of table %s is %s, which cannot be read as %s; declare it as %s",
				column.Name, p.Table, column.Declared, wanted, column.Type))
		}
	}
	return plugin.Lacks(need, err)
}

// Validate checks that the table takes the written columns, or can be made for them.
func (p *destinationProperties) Validate(v plugin.Validation) error {
	written := plugin.Written(v.Inputs()[0], p.Columns)
	table := loading.Destination{Connection: p.Connection, Table: p.Table, Create: p.Create, Columns: written}
	return table.Validate(v, func(session dialect.Session) error {
		m, err := p.match(v, session, written)
		if err != nil || p.keyed() {
			return err
		}
		return loading.CheckLoad(v, session, p.Table, m.written, m.columns)
	})
}
