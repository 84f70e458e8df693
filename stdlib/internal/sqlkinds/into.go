package sqlkinds

import (
	"errors"
	"fmt"
	"slices"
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

func checkChoice(p *taskProperties, c spec.Checker) {
	want := len(p.Into)
	if want == 1 {
		if columns, isList := listColumns(p.Into[0].Type); isList {
			want = len(columns)
		}
	}
	switch {
	case c.Given("columns") && c.Given("positions"):
		c.Errorf("positions", "keep one of them", "an sql task takes columns or positions, not both")
	case c.Given("columns") && len(p.Columns) != want:
		c.Errorf("columns", "name one for each value", "into takes %d values, and columns has %d", want, len(p.Columns))
	case c.Given("positions") && len(p.Positions) != want:
		c.Errorf("positions", "give one for each value", "into takes %d values, and positions has %d", want, len(p.Positions))
	case slices.ContainsFunc(p.Positions, func(n int64) bool { return n < 0 }):
		c.Errorf("positions", "count from 0", "a position cannot be negative")
	case c.Given("first") && want == 0:
		c.Errorf("first", "add into, or take it out", "first chooses what into takes, and there is no into")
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

// keptResult keeps what `into` makes of the latest result, or the first. Only the script's end tells which
// is the last, so a result that does not fit is no error until then.
type keptResult struct {
	*taskProperties
	seen   bool
	values []types.Value
	misfit error
}

func (r *keptResult) read(rows dialect.Rows) error {
	if r.seen && r.First {
		return nil
	}
	r.seen = true
	if columns, isList := listColumns(r.Into[0].Type); isList {
		r.values, r.misfit = r.readList(rows, columns)
	} else {
		r.values, r.misfit = r.readRow(rows)
	}
	if _, refused := errors.AsType[*dialect.Error](r.misfit); refused {
		return r.misfit
	}
	return nil
}

func (r *keptResult) readRow(rows dialect.Rows) ([]types.Value, error) {
	columns := make([]types.Column, len(r.Into))
	for i, target := range r.Into {
		columns[i] = types.Column{Name: target.Ref.Name, Type: target.Type}
	}
	from, err := r.choose(rows.Columns(), len(columns))
	if err != nil {
		return nil, err
	}
	enough := 2 // to tell that there are several
	if r.First {
		enough = 1
	}
	found, err := dialect.Collect(rows, columns, from, enough)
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

func (r *keptResult) readList(rows dialect.Rows, columns []types.Column) ([]types.Value, error) {
	records := r.Into[0].Type.Elem.Kind == types.Record
	from, err := r.choose(rows.Columns(), len(columns))
	if records && len(r.Columns)+len(r.Positions) == 0 {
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

// choose returns the place in the result of each value that into takes.
func (r *keptResult) choose(have []string, want int) ([]int, error) {
	if len(r.Columns) > 0 {
		return loading.MatchColumns(r.Columns, have, "the result")
	}
	if len(r.Positions) == 0 {
		return inOrder(have, want)
	}
	from := make([]int, want)
	for i, position := range r.Positions {
		if position >= int64(len(have)) {
			return nil, fmt.Errorf("the result has the columns (%s), so none at %d; positions count from 0", strings.Join(have, ", "), position)
		}
		from[i] = int(position)
	}
	return from, nil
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

func (r *keptResult) assign(c plugin.Context) error {
	if len(r.Into) > 0 && !r.seen {
		return plugin.Errorf(codeResult, "into: no statement gave a result; add a select")
	}
	if r.misfit != nil {
		return plugin.Errorf(codeResult, "into: %w", r.misfit)
	}
	for i, target := range r.Into {
		c.Assign(target.Ref, r.values[i])
	}
	return nil
}
