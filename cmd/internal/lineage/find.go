package lineage

import (
	"path/filepath"
	"slices"
	"strings"
)

// Find returns the columns that a name such as "fact_sale.amount" may mean. The part before the
// column is a table, with or without its schema; the end of a file's path; or a Dataset.ID. It may
// start with a connection's name and a colon. Case does not count.
func (g *Graph) Find(name string) (columns []*Node) {
	g.eachMeaning(name, func(d *Dataset, column string) {
		if n := d.Column(column); n != nil {
			columns = append(columns, n)
		}
	})
	return columns
}

// eachMeaning tries each dot, since both a dataset's name and a column's may hold some.
func (g *Graph) eachMeaning(name string, visit func(d *Dataset, column string)) {
	for i, c := range name {
		if c != '.' {
			continue
		}
		var exact, loose []*Dataset
		for _, d := range g.datasets {
			if is, ends := d.answersTo(fold(name[:i])); is {
				exact = append(exact, d)
			} else if ends {
				loose = append(loose, d)
			}
		}
		if exact == nil {
			exact = loose
		}
		for _, d := range exact {
			visit(d, name[i+1:])
		}
	}
}

var unquoter = strings.NewReplacer("[", "", "]", "", `"`, "", "`", "")

func (d *Dataset) answersTo(name string) (is, ends bool) {
	own, separator := fold(filepath.ToSlash(d.Name)), "/"
	if name == fold(d.ID) {
		return true, true
	}
	if d.Database != nil {
		if connection, rest, _ := strings.Cut(name, ":"); rest != "" && slices.Contains(d.Database.names, connection) {
			name = rest
		}
		name = unquoter.Replace(strings.TrimPrefix(name, fold(d.Database.address.Schema)+"."))
		own, separator = strings.ReplaceAll(own, `"`, ""), "."
	}
	name = strings.TrimPrefix(filepath.ToSlash(name), "./")
	return own == name, strings.HasSuffix(own, separator+name)
}

func (b *builder) assume() {
	b.eachMeaning(b.Assume, func(d *Dataset, column string) {
		hidden := len(d.copies)+len(d.unseen(column, true))+len(d.unseen(column, false)) > 0
		if hidden && column != "" && d.Column(column) == nil && d.scanned == nil && !d.listed {
			b.column(d, fold(column), column).Assumed = true
		}
	})
}
