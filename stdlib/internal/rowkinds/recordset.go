package rowkinds

import (
	"errors"
	"fmt"
	"unsafe"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/transforms"
)

// mostRecordsetRows bounds a recordset, which is held in memory and saved with each checkpoint.
const mostRecordsetRows = 1_000_000

type recordsetProperties struct {
	Into    spec.Variable `doc:"The list that the rows replace, when the dataflow succeeds."`
	Columns spec.Computed `doc:"The columns to keep; by default all of the input."`
}

func (p *recordsetProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{ReadsNamed: len(p.Columns) > 0}
}

var recordsetKind = plugin.NewDestination(spec.Def[recordsetProperties]{
	About: spec.About{
		Name: "recordset", Doc: "Puts the rows in a list variable.",
		Holds: []spec.Holding{{What: "every row", Past: spec.Fails}},
	},
	Check: checkRecordset,
}, openRecordset)

// fields returns the columns of one item of the variable. A list of single values takes a column of any name.
func (p *recordsetProperties) fields(written []types.Column) []types.Column {
	if elem := p.Into.Type.Elem; elem.Kind == types.Record {
		return elem.Fields
	}
	return itemColumns(p.Into.Type, written[0].Name)
}

func checkRecordset(p *recordsetProperties, c spec.Checker) {
	name, written := p.Into.Ref.Name, plugin.Written(c.Inputs()[0].Columns, p.Columns)
	if p.Into.Type.Kind != types.List {
		c.Errorf("into", "declare it as list<Schema>", "%s is %s, and not a list", name, p.Into.Type)
		return
	}
	fields := p.fields(written)
	for _, column := range written {
		if ir.IsUndeclared(column.Name) {
			c.Errorf("", "name the columns to keep, with `column` lines", "%s has no place for the columns that a dynamic source does not declare", name)
			return
		}
		place, line := types.Index(fields, column.Name), "column "+column.Name
		if len(p.Columns) == 0 {
			line = "into"
		}
		switch {
		case place < 0:
			c.Errorf(line, "name the columns to keep, with `column` lines", "%s has no place for the column %s", name, column.Name)
		case !types.Widens(column.Type.Kind, fields[place].Type.Kind) || !types.Convertible(column.Type, fields[place].Type),
			column.Type.Nullable && !fields[place].Type.Nullable:
			c.Errorf(line, fmt.Sprintf("convert it: column %s: %s = …", column.Name, fields[place].Type),
				"column %s is %s, and %s takes %s", column.Name, column.Type, name, fields[place].Type)
		}
	}
	for _, field := range fields {
		if types.Index(written, field.Name) < 0 && !field.Type.Nullable {
			c.Errorf("into", "add a `column` line for it", "no column gives %s its %s, which cannot be null", name, field.Name)
		}
	}
}

type recordset struct {
	inOrder
	flow       plugin.Flow
	into       spec.Variable
	projection *plugin.Projection
	fitter     *transforms.Fitter
	items      []types.Value
	faults     vec.Faults
}

func openRecordset(flow plugin.Flow, p *recordsetProperties) (plugin.Transform, error) {
	r, written := &recordset{flow: flow, into: p.Into}, plugin.Written(flow.Inputs()[0], p.Columns)
	r.inOrder = inOrder{flow.Inputs()[0], r.collect}
	var projectErr, fitErr error
	r.projection, projectErr = plugin.NewProjection(flow, flow.Inputs(), p.Columns, written)
	r.fitter, fitErr = transforms.NewFitter(written, p.fields(written))
	return r, errors.Join(projectErr, fitErr)
}

func (r *recordset) collect(b *vec.Batch, out plugin.Output) error {
	written, faults := r.projection.Apply(b)
	r.faults = append(r.faults[:0], faults...)
	columns := r.fitter.Apply(written, &r.faults)
	return sift(out, b, r.faults.Sorted(), func(rows []int32) error {
		const remedy = "or keep the rows in a table, a file or a cache"
		cells, before := make([]types.Value, len(rows)*len(columns)), len(r.items)
		for _, i := range rows {
			item := types.Value{Items: cells[:len(columns):len(columns)]}
			for c, column := range columns {
				item.Items[c] = column.Value(i)
			}
			if cells = cells[len(columns):]; r.into.Type.Elem.Kind != types.Record {
				item = item.Items[0]
			}
			r.items = append(r.items, item)
		}
		if len(r.items) > mostRecordsetRows {
			return plugin.Errorf(codeMemory, "a recordset holds at most %d rows; filter them, %s", mostRecordsetRows, remedy)
		}
		if !r.flow.Memory().Take(bytesOf(r.items[before:])) {
			return plugin.Errorf(codeMemory, "%d rows of the recordset do not fit in the run's memory; raise --memory, %s", len(r.items), remedy)
		}
		return nil
	})
}

func bytesOf(values []types.Value) (bytes int64) {
	for _, v := range values {
		bytes += int64(unsafe.Sizeof(v)) + int64(len(v.Str)) + bytesOf(v.Items)
	}
	return bytes
}

func (r *recordset) EndInput(int) error {
	r.flow.Assign(r.into.Ref, types.Value{Items: r.items})
	return nil
}
