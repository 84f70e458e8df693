// Package bulktasks holds the tasks that move or empty whole tables. bulk_insert and bulk_export
// only find the columns; the rows go through a dataflow of the ordinary kinds, whose properties
// they borrow.
package bulktasks

import (
	"errors"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		plugin.NewTask(insertDef, runInsert),
		plugin.NewTask(exportDef, runExport),
		plugin.NewTask(truncateDef, runTruncate),
		plugin.NewTask(switchDef, runSwitch),
	}
}

// counting is a property of the tasks that move rows.
type counting struct {
	Rows spec.Variable `is:"optional" doc:"An int variable that takes the number of rows."`
}

func (p counting) check(c spec.Checker) {
	if p.Rows.Ref.Name != "" && p.Rows.Type.Kind != types.Int {
		c.Errorf("rows", "name an int variable", "rows takes a count, and %s is a %s", p.Rows.Ref.Name, p.Rows.Type)
	}
}

func (p counting) move(c plugin.TaskContext, source, destination plugin.Part) error {
	rows, err := c.RunDataflow(source, destination)
	if err == nil && p.Rows.Ref.Name != "" {
		c.Assign(p.Rows.Ref, types.Value{Int: rows})
	}
	return err
}

// checkNamed fails for a name in the task that is not exactly one of the columns.
func checkNamed(what string, names []string, columns []types.Column) error {
	for _, name := range names {
		if have := types.Names(columns); !slices.Contains(have, name) {
			return plugin.Errorf(loading.CodeTable, "%s names %s, but the columns are %s; spell it as one of those", what, name, strings.Join(have, ", "))
		}
	}
	return nil
}

func describe(c plugin.Context, session dialect.Session, table string) ([]dialect.Column, error) {
	_, all, err := loading.MatchTable(c, session, table, nil, loading.NameRemedy)
	return all, err
}

// findTable is describe for a validation: it Lacks a table that is not there.
func findTable(v plugin.Validation, connection spec.Connection, table string) ([]dialect.Column, plugin.Need, error) {
	db, session, err := v.Session(connection)
	if lack, ok := errors.AsType[*plugin.LackError](err); ok {
		need := lack.Need
		need.Table = table
		return nil, need, plugin.Lacks(need, plugin.Errorf(loading.CodeTable, "there is no table %s, for %w", table, lack.Err))
	} else if err != nil {
		return nil, plugin.Need{}, err
	}
	columns, err := describe(v, session, table)
	need := plugin.Need{Database: db.Identity(), Table: table, Exists: err == nil}
	return columns, need, plugin.Lacks(need, err)
}
