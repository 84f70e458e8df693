package bulktasks

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/delimited"
	"pkgflow/stdlib/internal/loading"
)

type insertProperties struct {
	Connection spec.Connection `accepts:"database" is:"writes" doc:"The database."`
	Table      string          `is:"table" doc:"The table, with its schema before a dot if it needs one."`
	delimited.File
	counting
	Key       spec.Keys         `is:"written" doc:"The columns by which upsert, update and delete find the table's rows."`
	Order     spec.Keys         `is:"written,ordered" doc:"Promises that the file is sorted by these columns."`
	KeepNulls bool              `default:"true" doc:"If false, an empty field becomes its column's default."`
	Ignore    []string          `doc:"Names in the header whose fields are not loaded; with header = false, columns of the table that the file lacks."`
	Columns   delimited.Columns `doc:"Columns of the table that need a format, a header or another type."`
}

var insertDef = spec.Def[insertProperties]{
	About: spec.About{
		Name: "bulk_insert", Doc: "Loads a delimited file into a table, exactly once. The table gives the types.",
		Borrows: []spec.Borrowed{{Class: ir.ClassSource, Kind: "csv", Without: []string{"files", "allow_no_files", "file_column"}}, {Class: ir.ClassDestination, Kind: "table", Without: []string{"create"}}},
	},
	Check: func(p *insertProperties, c spec.Checker) { p.check(c) },
}

var intoTable = plugin.Part{Name: "table", Kind: "table"}

func runInsert(c plugin.TaskContext, p *insertProperties) error {
	_, session, err := c.Session(p.Connection)
	if err != nil {
		return err
	}
	table, err := describe(c, session, p.Table)
	if err != nil {
		return err
	}
	file, err := p.source(c, table)
	if err != nil {
		return err
	}
	return p.move(c, file, intoTable)
}

// Validate matches the file's header with the table.
func (p *insertProperties) Validate(v plugin.Validation) error {
	table, need, err := findTable(v, p.Connection, p.Table)
	if err != nil {
		return err
	}
	file, err := p.source(v, table)
	if err != nil {
		_, missing := os.Stat(string(p.Path))
		if need.File = p.Path; missing != nil {
			need = plugin.Need{File: p.Path}
		}
		return plugin.Lacks(need, err)
	}
	return v.ValidateDataflow(file, intoTable)
}

// source declares the table's columns that the file has.
func (p *insertProperties) source(c plugin.Context, table []dialect.Column) (file plugin.Part, err error) {
	if p.Header {
		table, err = p.inHeader(c, table)
	} else {
		table, err = p.inOrder(table)
	}
	file = plugin.Part{Name: "file", Kind: "csv"}
	for _, column := range table {
		file.Columns = append(file.Columns, types.Column{Name: column.Name, Type: p.readAs(column)})
	}
	return file, cmp.Or(err, checkNamed("a column line", types.Names(p.Columns.Columns()), file.Columns),
		checkNamed("key", keyNames(p.Key), file.Columns), checkNamed("order", keyNames(p.Order), file.Columns))
}

func keyNames(keys spec.Keys) (names []string) {
	for _, key := range keys {
		names = append(names, key.Name)
	}
	return names
}

// inOrder returns the columns of a file without a header.
func (p *insertProperties) inOrder(table []dialect.Column) ([]dialect.Column, error) {
	for _, name := range p.Ignore {
		if !slices.ContainsFunc(table, func(column dialect.Column) bool { return delimited.SameName(name, column.Name) }) {
			return nil, plugin.Errorf(loading.CodeTable, "ignore names %s, which is not a column of table %s; correct it, or take it out", name, p.Table)
		}
	}
	table = slices.DeleteFunc(table, func(column dialect.Column) bool { return column.Computed || p.ignores(column.Name) })
	if len(table) == 0 {
		return nil, plugin.Errorf(loading.CodeTable, "ignore leaves no column of table %s to load; take some out", p.Table)
	}
	return table, nil
}

func (p *insertProperties) ignores(name string) bool {
	return slices.ContainsFunc(p.Ignore, func(other string) bool { return delimited.SameName(name, other) })
}

// inHeader returns the columns that the header names. No field is left out unasked.
func (p *insertProperties) inHeader(c plugin.Context, table []dialect.Column) (found []dialect.Column, _ error) {
	titles := make([]string, len(table))
	for i, column := range table {
		titles[i] = column.Name
		for _, line := range p.Columns {
			if line.Name == column.Name && line.Options.Header != nil {
				titles[i] = *line.Options.Header
			}
		}
	}
	header, err := p.Names(c, titles)
	if err != nil {
		return nil, err
	}
	for i, name := range header {
		name = strings.TrimSpace(name)
		place := slices.Index(titles, name)
		if place < 0 {
			place = slices.IndexFunc(titles, func(title string) bool { return delimited.SameName(name, title) })
		}
		switch {
		case p.ignores(name), name == "" && i == len(header)-1: // some programs end each line with a delimiter
		case place >= 0:
			found = append(found, table[place])
		default:
			remedy := "add the column to the table"
			if near := spec.Nearest(name, titles); near != "" {
				remedy = "if it is " + near + ", add a column line with its header"
			}
			return nil, plugin.Errorf(loading.CodeTable, "%s: field %d of the header is %q, and table %s has no such column; %s, or set ignore = [%[3]q]",
				c.Show(p.Path), i+1, name, p.Table, remedy)
		}
	}
	if len(found) == 0 {
		return nil, plugin.Errorf(loading.CodeTable, "%s: ignore leaves no field to load; take some out", c.Show(p.Path))
	}
	return found, nil
}

// readAs returns the type in which a column's fields are read. Whether a null will do is for the
// load to say, but an empty field is the empty string where it can be nothing else.
func (p *insertProperties) readAs(column dialect.Column) types.Type {
	t := column.Type
	if t.Kind == types.Invalid {
		t.Kind = types.String
	}
	t.Nullable = t.Nullable || t.Kind != types.String || column.Defaulted && !p.KeepNulls
	return t
}
