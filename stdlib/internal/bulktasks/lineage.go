package bulktasks

import (
	"cmp"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/stdlib/internal/sqltext"
)

func (p *insertProperties) Lineage(t spec.Tracer) {
	file, table := t.File("path", "", ""), t.Table(p.Connection, "table")
	if !p.Header {
		gap := spec.Gap{Reason: "the file has no header, so its fields fill the table's columns by their places", Reads: []spec.Dataset{file}, Writes: []spec.Dataset{table}}
		t.Unknown(spec.Site{}, gap)
		return
	}
	headers := map[string]string{}
	for _, column := range p.Columns {
		if column.Options.Header != nil {
			headers[column.Name] = *column.Options.Header
		}
	}
	var keys spec.Origins
	except := slices.Clone(p.Ignore)
	mode, _ := t.Constant("mode")
	for _, key := range p.Key {
		if keys = append(keys, file.Column(cmp.Or(headers[key.Name], key.Name))...); mode.Str != "upsert" {
			keys, except = append(keys, table.Column(key.Name)...), append(except, key.Name)
		}
	}
	rows := file.Rows().And(t.Condition(spec.Site{Property: "key"}, keys.As(spec.Join)))
	if mode.Str == "delete" {
		table.Remove(rows)
		return
	}
	for _, column := range p.Columns {
		name := cmp.Or(headers[column.Name], column.Name)
		if !slices.Contains(except, column.Name) {
			table.Write(spec.Site{}, column.Name, file.Column(name), rows)
		}
	}
	for _, column := range p.Columns {
		except = append(except, column.Name, headers[column.Name])
	}
	table.Copy(spec.Site{}, file, except, rows)
	table.Add(rows)
}

func (p *exportProperties) Lineage(t spec.Tracer) {
	file := t.File("path", "", "")
	if t.Given("query") {
		sqltext.Trace(t, p.Connection, "query", nil).Fill(file)
		return
	}
	table := t.Table(p.Connection, "table")
	for _, column := range p.Columns {
		table.Column(column.Name)
	}
	file.Copy(spec.Site{}, table, nil)
	file.Add(table.Rows())
}

func (p *switchProperties) Lineage(t spec.Tracer) {
	table, work := t.Table(p.Connection, "table"), t.Table(p.Connection, "work_table")
	table.Copy(spec.Site{}, work, nil)
	table.Add(work.Rows())
}

func (p *truncateProperties) Lineage(t spec.Tracer) { t.Table(p.Connection, "table").Remove() }
