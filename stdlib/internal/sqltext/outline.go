package sqltext

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pkgflow/compiler/spec"
)

// Outliner returns the function by which the lints read a dialect.
func Outliner(syntax spec.SQLSyntax) func(string) spec.SQLOutline {
	return func(text string) spec.SQLOutline {
		all := lexemes(text, syntax)
		if len(all) == 0 {
			return spec.SQLOutline{}
		}
		outline := spec.SQLOutline{Select: all[0].is("select", "with"), Passwords: passwords(all)}
		parts, _ := Split(text, syntax) // the kind's check reports a mistake
		private := temporaryTables(all)
		for _, part := range parts {
			own := lexemes(part.Text, syntax)
			if definesRoutine(own) {
				continue
			}
			for _, statement := range statements(own) {
				for _, at := range stars(statement) {
					outline.Stars = append(outline.Stars, part.Offset+at)
				}
				if change := changeOf(statement); change.Table != "" && !private[strings.ToLower(change.Table)] {
					outline.Changes = append(outline.Changes, change)
				}
			}
		}
		if len(parts) == 1 {
			outline.SetMode = setMode(all)
		}
		return outline
	}
}

// statements cuts a batch at its semicolons.
func statements(batch []lexeme) (all [][]lexeme) {
	for len(batch) > 0 {
		end := slices.IndexFunc(batch, func(l lexeme) bool { return l.text == ";" })
		if end < 0 {
			return append(all, batch)
		}
		if end > 0 {
			all = append(all, batch[:end])
		}
		batch = batch[end+1:]
	}
	return all
}

func definesRoutine(part []lexeme) bool {
	return len(part) > 0 && part[0].is("create", "alter") &&
		slices.ContainsFunc(part[:min(len(part), 4)], func(l lexeme) bool { return l.is("proc", "procedure", "function", "trigger", "event") })
}

func temporaryTables(all []lexeme) map[string]bool {
	names := map[string]bool{}
	for i := 1; i < len(all); i++ {
		if all[i].is("table") && all[i-1].is("temp", "temporary") {
			names[strings.ToLower(dotted(skip(all[i+1:], "if", "not", "exists")))] = true
		}
	}
	return names
}

func skip(rest []lexeme, words ...string) []lexeme {
	for len(rest) > 0 && rest[0].is(words...) {
		rest = rest[1:]
	}
	return rest
}

func changeOf(statement []lexeme) spec.TableChange {
	first := statement[0]
	if !first.is("insert", "update", "delete", "merge", "truncate") && (!first.is("drop") || len(statement) < 2 || !statement[1].is("table")) {
		return spec.TableChange{}
	}
	rest := skip(statement[1:], "into", "from", "table", "only", "if", "exists", "or", "replace", "ignore")
	filtered := slices.ContainsFunc(rest, func(l lexeme) bool { return l.is("where", "join", "using", "limit", "top") })
	return spec.TableChange{Table: dotted(rest), Whole: first.is("truncate", "drop") || first.is("delete") && !filtered}
}

// stars leaves out those of subqueries, those that copy a table's shape, and those over columns
// that the statement itself lists.
func stars(statement []lexeme) (offsets []int) {
	if statement[0].is("create") {
		return nil
	}
	var pending []int
	for i := 1; i < len(statement); i++ {
		switch l := statement[i]; {
		case l.depth > 0:
		case l.text == "*" && i+1 < len(statement) && statement[i+1].is("from", ","):
			pending = append(pending, l.at)
		case l.is("from") && len(pending) > 0:
			if table := dotted(statement[i+1:]); table != "" && !namesSubquery(statement[:i], table) {
				offsets = append(offsets, pending...)
			}
			pending = nil
		}
	}
	return offsets
}

// namesSubquery reports whether a WITH clause gives the name.
func namesSubquery(before []lexeme, name string) bool {
	for i := 1; i+1 < len(before); i++ {
		if before[i].depth == 0 && strings.EqualFold(before[i].text, name) && before[i-1].is("with", "recursive", ",") && before[i+1].is("as", "(") {
			return true
		}
	}
	return false
}

func passwords(all []lexeme) (found [][2]int) {
	inGrant := false // a column may be called password too
	for i, l := range all {
		switch {
		case l.is("create", "alter", "open", "grant"):
			inGrant = true
		case l.is(";", "select", "update", "insert", "delete", "table", "view"):
			inGrant = false
		case inGrant && len(l.text) > 2 && l.text[0] == '\'':
			if i > 1 && (all[i-1].is("password") || all[i-1].is("=") && all[i-2].is("password") || all[i-1].is("by") && all[i-2].is("identified")) {
				found = append(found, [2]int{l.at, l.at + len(l.text)})
			}
		}
	}
	return found
}

// The shapes are spelt with n for a name and ? for a value that is bound.
var setShapes = sync.OnceValue(func() map[string]*regexp.Regexp {
	const table, byKey = `n( \. n)*`, ` where n = \?( and n = \?)*`
	return map[string]*regexp.Regexp{
		"insert": regexp.MustCompile(`^insert into ` + table + `( \( n( , n)* \))? values \( \?( , \?)* \)$`),
		"update": regexp.MustCompile(`^update ` + table + ` set n = \?( , n = \?)*` + byKey + `$`),
		"delete": regexp.MustCompile(`^delete from ` + table + byKey + `$`),
	}
})

func setMode(all []lexeme) string {
	if !all[0].is("insert", "update", "delete") {
		return ""
	}
	shape := make([]string, len(all))
	for i, l := range all {
		switch {
		case l.isName && !l.is("insert", "into", "values", "update", "set", "where", "and", "delete", "from"):
			shape[i] = "n"
		case len(l.text) > 1 && l.text[0] == ':' && l.text != "::":
			shape[i] = "?"
		default:
			shape[i] = strings.ToLower(l.text)
		}
	}
	if setShapes()[shape[0]].MatchString(strings.TrimRight(strings.Join(shape, " "), "; ")) {
		return shape[0]
	}
	return ""
}
