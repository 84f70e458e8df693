package openlineage

import (
	"slices"
	"strings"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
)

// addLineage puts the names that the run has found into what the compiler knows of the columns.
func (x *Exporter) addLineage(f *flow, uses map[direction][]use) {
	for _, w := range f.writes {
		for _, output := range standingFor(w.Dataset, uses[direction{w.Component, true}], f.inSQL[w.Component]) {
			for _, source := range w.Sources {
				for _, input := range standingFor(source.Dataset, uses[direction{source.Component, false}], f.inSQL[source.Component]) {
					if output.Facets.Lineage == nil {
						output.Facets.Lineage = &lineageFacet{facet: x.facet("1-2-0", "ColumnLineageDatasetFacet"), Fields: map[string]*inputs{}}
					}
					output.Facets.Lineage.add(w.Column, column{input.name, source.Column}, source.Roles)
				}
			}
		}
	}
}

// standingFor returns those of a component's datasets that one of the compiler's stands for. A
// parameter may have changed its name, so that counts only in SQL, which may name several.
func standingFor(d *lineage.Dataset, uses []use, inSQL bool) []*dataset {
	if d == nil {
		return nil
	}
	var exact, qualified []*dataset
	for _, u := range uses {
		switch {
		case (u.Kind == event.Table) != (d.Kind == lineage.Table):
		case !inSQL || plain(u.Name) == plain(d.Name):
			exact = append(exact, u.set)
		case strings.HasSuffix(plain(u.Name), "."+plain(d.Name)): // the compiler leaves out the default schema
			qualified = append(qualified, u.set)
		}
	}
	if exact == nil && len(qualified) == 1 {
		return qualified
	}
	return exact
}

func plain(table string) string {
	if parts, err := scan.SplitName(table, mostParts); err == nil {
		table = strings.Join(parts, ".")
	}
	return strings.ToLower(table)
}

func (l *lineageFacet) add(output string, from column, roles []spec.Role) {
	for _, role := range roles {
		how := transformation{"INDIRECT", strings.ToUpper(string(role))}
		if role.Direct() {
			how.Type = "DIRECT"
		} else if role == spec.Group {
			how.Subtype = "GROUP_BY"
		}
		if !role.Direct() && role != spec.Conditional {
			l.rows.add(from, how)
			l.Dataset = l.rows.Fields
			continue
		}
		if l.Fields[output] == nil {
			l.Fields[output] = &inputs{}
		}
		l.Fields[output].add(from, how)
	}
}

func (in *inputs) add(from column, how transformation) {
	if in.known == nil {
		in.known = map[column]*inputField{}
	}
	field := in.known[from]
	if field == nil {
		field = &inputField{column: from}
		in.Fields, in.known[from] = append(in.Fields, field), field
	}
	if !slices.Contains(field.Transformations, how) {
		field.Transformations = append(field.Transformations, how)
	}
}
