package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pkgflow/compiler/types"
)

// formatVersion numbers the form of the file.
const formatVersion = 1

// otherType stands for the type of a column that none of ours is near.
const otherType = "other"

// Encode returns the text of a scan. The same tables give the same text, in whatever order they
// and their keys come, and a change to one column or key changes one line.
func Encode(d *Database) []byte {
	text := []byte("// Written by pkgc scan. Commit this file, and scan again when the database changes.\n")
	text = fmt.Appendf(text, "scan %d\n%s\n", formatVersion, strings.Join(d.settings(), "\n"))
	for _, t := range d.sorted() {
		text = fmt.Appendf(text, "\n%s\n", t.heading())
		for _, column := range t.Columns {
			text = fmt.Appendf(text, "  column %s %s\n", word(column.Name), column.description())
		}
		for _, key := range t.keyLines() {
			text = fmt.Appendf(text, "  %s\n", key)
		}
	}
	return text
}

func (d *Database) settings() []string {
	lines := []string{"dialect " + word(d.Dialect)}
	if d.ExactCase {
		lines = append(lines, "case exact")
	}
	if len(d.Search) > 0 {
		lines = append(lines, "search "+words(d.Search))
	}
	return lines
}

func (d *Database) sorted() []Table {
	return slices.SortedFunc(slices.Values(d.Tables), func(a, b Table) int {
		return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
	})
}

func (t *Table) heading() string {
	heading := "table " + word(t.Name)
	if t.View {
		heading = "view " + word(t.Name)
	}
	if t.Schema != "" {
		heading += " in " + word(t.Schema)
	}
	return heading
}

func (c Column) description() string {
	text := c.Type.String()
	if c.Type.Kind == types.Invalid {
		text = strings.Replace(text, types.Invalid.String(), otherType, 1)
	}
	text += " " + strconv.Quote(c.Declared)
	if c.Identity {
		text += " identity"
	} else if c.Defaulted {
		text += " default"
	}
	if c.Computed {
		text += " computed"
	}
	return text
}

func (t *Table) keyLines() []string {
	lines := make([]string, len(t.Keys))
	for i, key := range t.Keys {
		if lines[i] = "unique " + words(key.Columns); key.Primary {
			lines[i] = "primary " + words(key.Columns)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// word puts a name in quotes unless it is plain.
func word(name string) string {
	odd := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if name == "" || strings.ContainsFunc(name, odd) {
		return strconv.Quote(name)
	}
	return name
}

func words(names []string) string {
	spelled := make([]string, len(names))
	for i, name := range names {
		spelled[i] = word(name)
	}
	return strings.Join(spelled, " ")
}
