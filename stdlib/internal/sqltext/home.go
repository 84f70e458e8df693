package sqltext

import (
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// home is where a script's USE or SET search_path has put the tables that it names from then on.
type home struct {
	// name is a database or a schema, as it is written. It is empty for the connection's own.
	name string
	// several is set for a search path, in which only the database can find a table.
	several bool
}

// follow takes a statement, which may move the home.
func (h *home) follow(statement []lexeme, syntax spec.SQLSyntax) {
	if (syntax.GoBatches || syntax.Delimiters) && len(statement) > 1 && statement[0].is("use") && statement[1].isName {
		*h = home{name: statement[1].text}
	}
	rest := skip(statement[1:], "local", "session")
	if !syntax.DollarQuotes || !statement[0].is("set", "reset") || len(rest) == 0 || !rest[0].is("search_path", "schema") {
		return
	}
	switch rest = skip(rest[1:], "to", "="); {
	case len(rest) == 0 || rest[0].is("default"):
		*h = home{}
	case len(rest) > 1 || strings.Contains(rest[0].text, "$"):
		*h = home{several: true}
	case rest[0].isName:
		*h = home{name: rest[0].text}
	default:
		*h = home{name: `"` + unquote(rest[0].text) + `"`}
	}
}

// qualify gives a table's name the meaning that it has at the home.
func (h *home) qualify(table string, syntax spec.SQLSyntax) string {
	if h.name == "" || isPrivate(table) {
		return table
	}
	switch length := len(lexemes(table, syntax)); {
	case length == 1 && syntax.GoBatches:
		return h.name + ".." + table
	case length == 1, length == 3 && syntax.GoBatches: // a schema, a dot and a table
		return h.name + "." + table
	}
	return table
}

// sections is statements, but also cuts before SQL Server's USE, which needs no semicolon.
func sections(batch []lexeme, syntax spec.SQLSyntax) (all [][]lexeme) {
	for _, rest := range statements(batch) {
		for syntax.GoBatches {
			i := slices.IndexFunc(rest[1:], func(l lexeme) bool { return l.depth == 0 && l.is("use") })
			if i < 0 {
				break
			}
			all, rest = append(all, rest[:i+1]), rest[i+1:]
		}
		all = append(all, rest)
	}
	return all
}
