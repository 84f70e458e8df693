package sqltext

import (
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// lexeme is a token that is not blank.
type lexeme struct {
	text      string
	at, depth int
	isName    bool // a word, or a name in quotes
}

func (l lexeme) is(words ...string) bool { return slices.Contains(words, strings.ToLower(l.text)) }

// lexemes stops at the first token that is not closed, which Split reports.
func lexemes(text string, syntax spec.SQLSyntax) []lexeme {
	all := make([]lexeme, 0, min(len(text)/4, 64))
	for at, depth := 0, 0; at < len(text); {
		kind, end, err := scanner{text, syntax, len(all) == 0 || all[len(all)-1].text == ";"}.token(at)
		if err != nil {
			break
		}
		l := lexeme{text: text[at:end], at: at, depth: depth}
		l.isName = kind == word || len(l.text) > 2 && strings.ContainsRune("\"[`", rune(l.text[0]))
		switch l.text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if at = end; kind != blank {
			all = append(all, l)
		}
	}
	return all
}

// dotted returns the name, such as a.b, that rest starts with, or "".
func dotted(rest []lexeme) (name string) {
	for i := 0; i < len(rest) && rest[i].isName; i += 2 {
		if name += rest[i].text; i+1 == len(rest) || rest[i+1].text != "." {
			break
		}
		name += "."
	}
	return name
}

// TablesRead returns the names in a query's from clauses, as they are written.
func TablesRead(query string, syntax spec.SQLSyntax) (tables []string) {
	all, inFrom := lexemes(query, syntax), map[int]bool{}
	starts := false // whether a table may come next
	for i, l := range all {
		starts = l.is("from", "join") || l.is(",") && inFrom[l.depth] || l.is("(", "only") && starts
		switch {
		case l.is("("):
			inFrom[l.depth+1] = starts
		case l.is("from"):
			inFrom[l.depth] = true
		case l.is("select", "where", "group", "having", "order", "window"):
			inFrom[l.depth] = false
		}
		if table := dotted(all[i+1:]); starts && table != "" {
			tables = append(tables, table)
		}
	}
	return tables
}

// TablesChanged returns the names that statements insert into, update, merge into or delete from.
func TablesChanged(statements string, syntax spec.SQLSyntax) (tables []string) {
	all := lexemes(statements, syntax)
	for i, l := range all {
		starts := l.is("into", "insert", "update", "delete", "merge", "only") || l.is("from") && i > 0 && all[i-1].is("delete")
		if table := dotted(all[i+1:]); starts && table != "" {
			tables = append(tables, table)
		}
	}
	return tables
}

// Nest cuts a query into one that can stand in a from clause, where a database refuses or ignores
// an ORDER BY, and the terms that put its rows in order again. It reports false if these are
// not all names or places of the result's columns.
func Nest(query string, syntax spec.SQLSyntax) (inner, order string, ok bool) {
	all := lexemes(query, syntax)
	for len(all) > 0 && all[len(all)-1].text == ";" {
		query, all = query[:all[len(all)-1].at], all[:len(all)-1]
	}
	start, end, limited := -1, len(all), false
	for i, l := range all {
		switch {
		case l.depth > 0 || i == 0:
		case l.is("by") && all[i-1].is("order"):
			start = i + 1
		case l.is("top") && all[i-1].is("select", "distinct", "all"):
			limited = true
		case start >= 0 && l.is("limit", "offset", "fetch"):
			end, limited = min(end, i), true
		}
	}
	if start < 0 {
		return query, "", true
	}
	if start >= end || slices.ContainsFunc(all[start:end], func(l lexeme) bool { return !l.isName && strings.Trim(l.text, ",0123456789") != "" || l.is("case") }) {
		return "", "", false
	}
	order = query[all[start].at : all[end-1].at+len(all[end-1].text)]
	if !limited {
		query = query[:all[start-2].at]
	}
	return query, order, true
}
