package sqlkinds

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/stdlib/internal/sqltext"
)

func (p *tableSourceProperties) Lineage(t spec.Tracer) {
	table := t.Table(p.Connection, "table")
	t.Choose(table.Rows())
	for _, column := range t.Outputs()[0].Columns {
		t.Give("", column.Name, table.Column(column.Name))
	}
}

func (p *querySourceProperties) Lineage(t spec.Tracer) {
	result := sqltext.Trace(t, p.Connection, "query", nil)
	t.Choose(result.Rows())
	for _, column := range t.Outputs()[0].Columns {
		if ir.IsUndeclared(column.Name) {
			t.Give("", column.Name, result.Rest(types.Names(p.Columns.Columns())))
		} else {
			t.Give("", column.Name, result.Column(column.Name))
		}
	}
}

func (p *destinationProperties) Lineage(t spec.Tracer) {
	table := t.Table(p.Connection, "table")
	keys := t.Reads("key")
	for _, key := range p.Key {
		if p.Mode != "upsert" {
			keys = append(keys, table.Column(key.Name)...)
		}
	}
	match := t.Condition(spec.Site{Property: "key"}, keys.As(spec.Join))
	switch p.Mode {
	case "delete":
		table.Remove(match)
	case "update":
		// The key only finds the row.
		written := p.Columns.Columns()
		if len(written) == 0 {
			written = t.Inputs()[0].Columns
		}
		for _, column := range written {
			if !slices.ContainsFunc(p.Key, func(key ir.Key) bool { return key.Name == column.Name }) {
				table.Write(spec.Site{}, column.Name, t.Line(column.Name), match)
			}
		}
	default:
		table.WriteInput(match)
		table.Add()
	}
}

func (p *taskProperties) Lineage(t spec.Tracer) {
	property := "query"
	if t.Given("file") {
		property = "file"
	}
	result := sqltext.Trace(t, p.Connection, property, nil)
	n := 0
	for _, target := range p.Into {
		fields := []types.Column{{}}
		if target.Type.Kind == types.List && target.Type.Elem.Kind == types.Record {
			fields = target.Type.Elem.Fields
		}
		for _, field := range fields {
			t.Assign(target.Ref, field.Name, p.chosen(result, n, field.Name), result.Rows())
			n++
		}
	}
	for _, target := range p.Out {
		t.Assign(target.Ref, "", result.Output())
	}
}

// chosen returns the result's column that `into` takes as its nth value.
func (p *taskProperties) chosen(result *sqltext.Result, n int, field string) spec.Origins {
	switch {
	case n < len(p.Columns):
		return result.Column(p.Columns[n])
	case n < len(p.Positions):
		return result.Nth(int(p.Positions[n]))
	case field != "":
		return result.Column(field)
	}
	return result.Nth(n)
}
