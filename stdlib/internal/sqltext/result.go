package sqltext

import (
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// Result is the last result of an SQL text that was traced.
type Result struct{ t *tracing }

// Column returns the origins of the column of a name.
func (r *Result) Column(name string) spec.Origins {
	return r.t.among([]*relation{r.t.result}, span{}, name)
}

// Nth returns those of the column at a place, from 0.
func (r *Result) Nth(n int) spec.Origins {
	result := r.t.result
	if result.placed() && n >= 0 && n < len(result.columns) {
		return result.columns[n].from
	}
	if len(result.columns)+len(result.open) == 0 && result.rest != nil {
		return *result.rest
	}
	return r.t.Unknown(r.t.site(span{}), spec.Gap{Reason: starByPlace, Reads: result.open}, r.t.whole(&relation{columns: result.columns}))
}

// Rest returns those of all the columns but some.
func (r *Result) Rest(but []string) spec.Origins {
	rest := relation{columns: slices.Clone(r.t.result.columns), rest: r.t.result.rest}
	rest.columns = slices.DeleteFunc(rest.columns, func(c column) bool {
		return slices.ContainsFunc(but, func(name string) bool { return strings.EqualFold(name, c.name) })
	})
	from := r.t.whole(&rest)
	for _, table := range r.t.result.open {
		from = append(from, table.Column("*")...)
	}
	return from
}

// Rows returns what chose its rows.
func (r *Result) Rows() spec.Origins { return r.t.result.rows }

// Output returns the origins of an output parameter.
func (r *Result) Output() spec.Origins {
	if len(r.t.hidden) > 0 {
		return r.t.hidden
	}
	return r.t.Unknown(r.t.site(span{}), spec.Gap{Reason: "the SQL sets an output parameter"}, r.t.whole(r.t.result))
}

// Fill writes each column to a file, under its own name.
func (r *Result) Fill(file spec.Dataset) {
	t, named := r.t, *r.t.result
	if named.rest != nil {
		gap := spec.Gap{Reason: "the names of the query's columns are not known", Writes: []spec.Dataset{file}}
		file.Write(spec.Site{}, "*", t.Unknown(t.site(span{}), gap), *named.rest)
	}
	named.rest, named.columns = nil, slices.Clone(named.columns)
	for i, c := range named.columns {
		if c.name == "" {
			named.columns[i].name = "*"
		}
	}
	t.writes = nil
	t.fill(file, &named)
	t.writes[0]()
}
