package rowsql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/sqltext"
)

// mistake is SQL that cannot be run for each row. The compiler reports it for a literal, and the
// run for a computed one.
type mistake struct{ problem, remedy string }

func (m *mistake) report(c spec.Checker, property string) {
	c.Errorf(property, m.remedy, "%s", m.problem)
}

func (m *mistake) err() error { return plugin.Errorf(codeSQL, "%s; %s", m.problem, m.remedy) }

// split cuts a query into its statements.
func split(query string, syntax spec.SQLSyntax, columns outputs) ([]sqltext.Part, *mistake) {
	parts, err := sqltext.Split(query, syntax)
	if bad, ok := errors.AsType[*sqltext.Error](err); ok {
		return nil, &mistake{fmt.Sprintf("line %d of the query: %s", bad.Line, bad.Problem), bad.Remedy}
	}
	if len(parts) == 0 {
		return nil, &mistake{"the query has no statement", "write one; a filter drops rows on purpose"}
	}
	uses := map[string]int{}
	for _, p := range parts {
		if p.EndsTransaction() {
			return nil, &mistake{fmt.Sprintf("line %d of the query ends the transaction that holds the rows", p.Line), "take it out; commit_rows commits as the rows go"}
		}
		if p.Times > 1 {
			return nil, &mistake{"GO cannot repeat a batch that runs for each row", "take the count out"}
		}
		for _, name := range p.Names {
			uses[name.Text]++
		}
	}
	for _, column := range columns {
		if n := uses[column.Name]; column.Options.Out && n != 1 {
			return nil, &mistake{fmt.Sprintf("the query has the output parameter :%s %d times", column.Name, n), "write it exactly once"}
		}
	}
	return parts, nil
}

// outParameter returns the place of the column that a name gives its value to, or -1.
func outParameter(columns outputs, name string) int {
	return slices.IndexFunc(columns, func(c spec.DeclaredColumn[outputProperties]) bool { return c.Options.Out && c.Name == name })
}

func unbindable(name string, t types.Type) *mistake {
	switch {
	case t.Kind >= types.List:
		return &mistake{fmt.Sprintf(":%s is a %s, and SQL takes single values", name, t), "derive a column that holds one value"}
	case t.Secret:
		return &mistake{fmt.Sprintf(":%s is a secret, which could come back in a row or its error", name), "bind a secret only in an sql task without into"}
	}
	return nil
}

func checkSQL(c spec.Checker, connection spec.Connection, property, query string, columns outputs) {
	kind := c.KindOf(connection)
	if kind == nil || kind.SQL == nil {
		return
	}
	parts, m := split(query, *kind.SQL, columns)
	if m != nil {
		m.report(c, property)
	}
	for _, p := range parts {
		for _, name := range p.Names {
			if outParameter(columns, name.Text) >= 0 {
				continue
			}
			t, _ := c.ResolveInRow(property, name.Offset, name.Text)
			if m := unbindable(name.Text, t); m != nil {
				m.report(c, property)
			}
		}
	}
}

func validate(v plugin.Validation, connection spec.Connection, cases []branch, columns outputs) error {
	db, session, err := v.Session(connection)
	if err != nil {
		return err
	}
	var errs []error
	var unchecked error
	for i := range cases {
		b := &cases[i]
		if err := b.bind(v, db, v.Inputs()[0], columns); err != nil {
			errs = append(errs, err)
			continue
		}
		err := errors.Join(b.prepare(v, session), b.close())
		if refusal, ok := errors.AsType[*dialect.Error](err); ok && strings.Contains(refusal.Message, "READ ONLY") {
			unchecked = plugin.NotChecked("the database prepares no change on a read-only session") // as MySQL does
			continue
		}
		// An earlier step may make the table, or give it the column.
		errs = append(errs, plugin.Lacks(plugin.Need{Database: db.Identity()}, err))
	}
	return cmp.Or(errors.Join(errs...), unchecked)
}
