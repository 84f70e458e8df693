package sqlkinds

import (
	"errors"
	"fmt"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// maxRecordsetRows bounds a recordset, which is held in memory and saved with each checkpoint.
const maxRecordsetRows = 1_000_000

func checkInto(into spec.Variables, c spec.Checker) {
	for _, target := range into {
		columns, isList := listColumns(target.Type)
		if !isList {
			columns = []types.Column{{Type: target.Type}}
		} else if len(into) > 1 {
			c.Errorf("into", "write into = "+target.Ref.Name, "the list %s takes the whole result, so it must stand alone", target.Ref.Name)
		}
		for _, column := range columns {
			if column.Type.Kind >= types.List {
				c.Errorf("into", "use single values, or a list of them or of a schema", "%s is a %s, which SQL cannot fill", target.Ref.Name, target.Type)
			}
		}
	}
}

// listColumns returns the columns that one item of a list is made from.
func listColumns(t types.Type) (columns []types.Column, isList bool) {
	switch {
	case t.Kind != types.List:
		return nil, false
	case t.Elem.Kind == types.Record:
		return t.Elem.Fields, true
	}
	return []types.Column{{Type: *t.Elem}}, true
}

// lastResult keeps what `into` makes of the latest result. Only the script's end tells which
// is the last, so a result that does not fit is no error until then.
type lastResult struct {
	into   spec.Variables
	seen   bool
	values []types.Value
	misfit error
}

func (r *lastResult) read(rows dialect.Rows) error {
	r.seen = true
	if columns, isList := listColumns(r.into[0].Type); isList {
		r.values, r.misfit = r.readList(rows, columns)
	} else {
		r.values, r.misfit = r.readRow(rows)
	}
	if _, refused := errors.AsType[*dialect.Error](r.misfit); refused {
		return r.misfit
	}
	return nil
}

func (r *lastResult) readRow(rows dialect.Rows) ([]types.Value, error) {
	columns := make([]types.Column, len(r.into))
	for i, target := range r.into {
		columns[i] = types.Column{Name: target.Ref.Name, Type: target.Type}
	}
	from, err := inOrder(rows.Columns(), len(columns))
	if err != nil {
		return nil, err
	}
	found, err := dialect.Collect(rows, columns, from, 2)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, errors.New("the result has several rows; narrow the query, or read it into a recordset")
	}
	nulls := make([]types.Value, len(columns))
	for i, column := range columns {
		if nulls[i].Null = true; !column.Type.Nullable {
			return nil, fmt.Errorf("the result has no row, and %s cannot be null; declare it as %s", column.Name, column.Type.OrNull())
		}
	}
	return nulls, nil
}

func (r *lastResult) readList(rows dialect.Rows, columns []types.Column) ([]types.Value, error) {
	records := r.into[0].Type.Elem.Kind == types.Record
	from, err := inOrder(rows.Columns(), 1)
	if records {
		from, err = loading.MatchColumns(types.Names(columns), rows.Columns(), "the result")
	}
	if err != nil {
		return nil, err
	}
	found, err := dialect.Collect(rows, columns, from, maxRecordsetRows+1)
	if len(found) > maxRecordsetRows {
		return nil, fmt.Errorf("the result has more than %d rows; read it in a dataflow", maxRecordsetRows)
	}
	items := make([]types.Value, len(found))
	for i, row := range found {
		if items[i] = row[0]; records {
			items[i] = types.Value{Items: row}
		}
	}
	return []types.Value{{Items: items}}, err
}

func inOrder(have []string, want int) ([]int, error) {
	if len(have) != want {
		return nil, fmt.Errorf("the result has the columns (%s), but into takes %d; make the two agree", strings.Join(have, ", "), want)
	}
	from := make([]int, want)
	for i := range from {
		from[i] = i
	}
	return from, nil
}

func (r *lastResult) assign(c plugin.Context) error {
	if len(r.into) > 0 && !r.seen {
		return plugin.Errorf(codeResult, "into: no statement gave a result; add a select")
	}
	if r.misfit != nil {
		return plugin.Errorf(codeResult, "into: %w", r.misfit)
	}
	for i, target := range r.into {
		c.Assign(target.Ref, r.values[i])
	}
	return nil
}
