package config

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/run"
)

// addTable makes layers of the rows that a [database] section points at.
func (c *Config) addTable(ctx context.Context, d declaration) []error {
	b := instanceBuilder{declaration: d, catalog: c.registry.Catalog(), pkg: &ir.Package{Root: &ir.Step{}}, base: d.folder}
	connection := b.build(ir.ClassConnection, "table", "columns")
	table, columns := b.tableAndColumns()
	if len(b.mistakes) > 0 {
		return b.mistakes
	}
	rows, err := run.ReadTable(ctx, c.registry, d.path, connection, table, columns)
	if err != nil {
		return []error{fmt.Errorf("%s: cannot read the table %s: %w", d.at(d.body), table, err)}
	}
	var mistakes []error
	var shared, own []layer
	seen := map[[2]string]bool{}
	for _, row := range rows {
		// Names in a CHAR column come padded.
		pkg, parameter := strings.TrimSpace(row[0].Str), strings.TrimSpace(row[1].Str)
		l := layer{file: d.file, pkg: pkg, values: newTable(0), row: fmt.Sprintf("table %s, row (%q, %q)", table, pkg, parameter)}
		if key := [2]string{pkg, parameter}; seen[key] {
			mistakes = append(mistakes, fmt.Errorf("%s: %s is there more than once; keep one", d.at(d.body), l.row))
		} else {
			seen[key] = true
		}
		value := &node{kind: unstable.String, text: row[2].Str}
		if row[2].Null {
			value.kind = unstable.Invalid
		}
		if l.values.put(parameter, value); pkg == "" {
			shared = append(shared, l)
		} else {
			own = append(own, l)
		}
	}
	c.layers = slices.Concat(c.layers, shared, own)
	return mistakes
}

func (b *instanceBuilder) tableAndColumns() (table string, columns []string) {
	text := types.Of(types.String)
	read := func(key string, t types.Type) types.Value {
		value, err := (&reading{file: b.file}).value(key, b.body.fields[key], t)
		if err != nil {
			b.mistakes = append(b.mistakes, err)
		}
		return value
	}
	if b.Given("table") {
		table = read("table", text).Str
	} else {
		b.Errorf("", `add table = "…"`, "this section names no table")
	}
	if !b.Given("columns") {
		return table, []string{"package", "parameter", "value"}
	}
	for _, item := range read("columns", types.ListOf(text)).Items {
		columns = append(columns, item.Str)
	}
	if len(columns) != 3 {
		b.Errorf("columns", "list those of the package's name, the parameter's name and the value", "columns takes three names")
	}
	return table, columns
}
