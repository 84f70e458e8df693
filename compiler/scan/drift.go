package scan

import (
	"fmt"
	"slices"
	"strings"
)

// Drift says in sorted lines how a database differs from its saved scan.
func Drift(saved, now *Database) (lines []string) {
	before, after := saved.facts(), now.facts()
	// Of a table that came or went, the columns and keys go without saying.
	inBoth := func(f fact) bool {
		return f.part == "" || before[fact{f.table, ""}] != "" && after[fact{f.table, ""}] != ""
	}
	for f, was := range before {
		if is, ok := after[f]; !ok && inBoth(f) {
			lines = append(lines, fmt.Sprintf("%s is gone", f))
		} else if ok && is != was {
			lines = append(lines, fmt.Sprintf("%s was %s and is now %s", f, was, is))
		}
	}
	for f := range after {
		if _, ok := before[f]; !ok && inBoth(f) {
			lines = append(lines, fmt.Sprintf("%s is new", f))
		}
	}
	order := map[string][]string{}
	for _, t := range saved.Tables {
		order[t.FullName()] = t.ColumnNames()
	}
	for _, t := range now.Tables {
		was, is := order[t.FullName()], t.ColumnNames()
		if !slices.Equal(was, is) && slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is))) {
			lines = append(lines, t.FullName()+": the columns are in another order")
		}
	}
	slices.Sort(lines)
	return lines
}

// fact names something that a scan describes: a table, a part of one, or the database's settings.
type fact struct{ table, part string }

func (f fact) String() string {
	switch {
	case f.table == "":
		return "the database"
	case f.part == "":
		return f.table
	}
	return f.table + ": " + f.part
}

func (d *Database) facts() map[fact]string {
	facts := map[fact]string{{}: strings.Join(d.settings(), ", ")}
	for _, t := range d.Tables {
		name := t.FullName()
		if facts[fact{name, ""}] = "a table"; t.View {
			facts[fact{name, ""}] = "a view"
		}
		for _, column := range t.Columns {
			facts[fact{name, "column " + word(column.Name)}] = column.description()
		}
		for _, key := range t.keyLines() {
			facts[fact{name, "key " + key}] = key
		}
	}
	return facts
}
