package bulktasks

import (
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
	except := slices.Clone(p.Ignore)
	for _, column := range p.Columns {
		name := column.Name
		if column.Options.Header != nil {
			name = *column.Options.Header
		}
		table.Write(spec.Site{}, column.Name, file.Column(name), file.Rows())
		except = append(except, column.Name, name)
	}
	table.Copy(spec.Site{}, file, except)
	table.Add(file.Rows())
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
