package sqltext

import (
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// movedTo returns the tables that a statement moves whole tables or partitions between, but for
// the one that ALTER TABLE names first.
func movedTo(all []lexeme, syntax spec.SQLSyntax) (tables []string) {
	if len(all) < 3 || !all[0].is("alter", "rename") || !all[1].is("table") {
		return nil
	}
	altered, _ := tableName(skip(all[2:], "if", "exists", "only"), 0)
	for i := 1; i < len(all); i++ {
		l, before := all[i], all[i-1]
		renames := l.is("to", "as") && before.is("rename")
		switches := l.is("to") && slices.ContainsFunc(all[max(0, i-3):i], func(l lexeme) bool { return l.is("switch") })
		if !renames && !switches && (!all[0].is("rename") || !l.is("table", "to", ",")) &&
			(!l.is("partition") || !before.is("attach", "detach")) && (!l.is("table") || !before.is("with")) {
			continue
		}
		name, _ := tableName(all, i+1)
		if name != "" && renames && !syntax.Delimiters { // it stays in its schema
			name = altered[:strings.LastIndexByte(altered, '.')+1] + name
		}
		if name != "" {
			tables = append(tables, name)
		}
	}
	return tables
}
