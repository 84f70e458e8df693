package sqltext

import (
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// Touched is what an SQL text does to tables. Each name is there once, as it is first written,
// with its quotes. Temporary tables, and the bodies of routines and views, are left out.
type Touched struct {
	Read, Written []string
	// More is set if the text may touch tables that it does not name: it calls a procedure, runs
	// dynamic SQL, selects from a function that is not built in, calls one with a schema,
	// or cannot be cut into tokens.
	More bool
}

// Tables returns the tables that a query or a script reads, and those that it writes.
func Tables(text string, syntax spec.SQLSyntax) Touched {
	parts, err := Split(text, syntax)
	touched := Touched{More: err != nil}
	private := temporaryTables(lexemes(text, syntax))
	var at home
	add := func(to *[]string, names []string) {
		for _, name := range names {
			if !private[strings.ToLower(name)] && !isPrivate(name) {
				*to = append(*to, at.qualify(name, syntax))
			}
		}
	}
	for _, part := range parts {
		batch := lexemes(part.Text, syntax)
		if len(batch) == 0 || definesRoutine(batch) {
			continue
		}
		touched.More = touched.More || startsWithCall(batch, syntax)
		for _, statement := range sections(batch, syntax) {
			if at.follow(statement, syntax); definesView(statement) {
				continue
			}
			found := mentionsIn(statement, syntax)
			touched.More = touched.More || found.More
			add(&touched.Read, found.Read)
			add(&touched.Written, found.Written)
		}
	}
	touched.Read, touched.Written = distinct(touched.Read), distinct(touched.Written)
	return touched
}

// startsWithCall knows that SQL Server runs the procedure whose name starts a batch.
func startsWithCall(batch []lexeme, syntax spec.SQLSyntax) bool {
	return syntax.GoBatches && batch[0].isName && !batch[0].is(statementWords...)
}

func distinct(names []string) (kept []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if folded := fold(name); !seen[folded] {
			seen[folded], kept = true, append(kept, name)
		}
	}
	return kept
}

// isPrivate reports whether a name is SQL Server's for a temporary table or a variable.
func isPrivate(name string) bool { return strings.HasPrefix(name, "#") || strings.HasPrefix(name, "@") }

var unquoter = strings.NewReplacer(`"`, "", "[", "", "]", "", "`", "")

func fold(name string) string { return strings.ToLower(unquoter.Replace(name)) }

var (
	statementWords = strings.Fields(`select with insert update delete merge truncate create alter drop declare set if while begin end
		commit rollback save print raiserror throw return exec execute use grant revoke deny bulk dbcc waitfor open close fetch
		deallocate backup restore checkpoint enable disable goto break continue reconfigure`)
	// clauseWords end a from clause, or stand where an alias could.
	clauseWords = strings.Fields(`where group having order window limit offset fetch union intersect except for option returning output
		when values into from set select`)
	joinWords = strings.Fields(`join inner left right full cross outer natural straight_join apply on using with tablesample pivot unpivot
		use force ignore indexed not partition`)
	// rowFunctions make rows of their arguments alone.
	rowFunctions = strings.Fields(`unnest generate_series generate_subscripts json_each json_tree json_table jsonb_each json_array_elements
		jsonb_array_elements jsonb_array_elements_text json_to_recordset jsonb_to_recordset regexp_split_to_table string_to_table
		openjson string_split xmltable values`)
)

// mentions walks one statement, or several that SQL Server takes without semicolons.
type mentions struct {
	Touched
	all     []lexeme
	ctes    map[string][][2]int // a name, and the lexemes between which it is a WITH clause's
	aliases map[string]string
	levels  []level // one for each open parenthesis
	// targeted is the last lexeme of the last table that is written, so that the FROM before it starts no clause.
	targeted int
}

type level struct {
	verb   string // select, update, delete, merge or ""
	inFrom bool
}

func definesView(statement []lexeme) bool {
	return statement[0].is("create", "alter") &&
		slices.ContainsFunc(statement[:min(len(statement), 4)], func(l lexeme) bool { return l.is("view") }) && !statement[1].is("materialized")
}

func mentionsIn(statement []lexeme, syntax spec.SQLSyntax) Touched {
	if statement[0].is("grant", "revoke", "deny") {
		return Touched{}
	}
	m := mentions{all: statement, ctes: withNames(statement, syntax), aliases: map[string]string{}, levels: []level{{}}}
	m.More = statement[0].is("do", "call") || selectsCall(statement, syntax)
	for i := range statement {
		if !m.at(i-1).is(".", "@", "as") || m.at(i).is("select", "(") {
			m.More = m.More || m.callsWithSchema(i)
			m.see(i)
		}
	}
	for i, name := range m.Written {
		if table, ok := m.aliases[fold(name)]; ok {
			m.Written[i] = table
		}
	}
	m.Written = append(m.Written, movedTo(statement, syntax)...)
	return m.Touched
}

func (m *mentions) at(i int) lexeme {
	if i < 0 || i >= len(m.all) {
		return lexeme{}
	}
	return m.all[i]
}

func (m *mentions) see(i int) {
	here, before, after := &m.levels[len(m.levels)-1], m.at(i-1), m.at(i+1)
	switch l := m.all[i]; {
	case l.is("("):
		joins := here.inFrom && before.is("from", "join", ",", "(", "using") && (!before.is("using") || here.verb != "select")
		if m.levels = append(m.levels, level{inFrom: joins}); joins {
			m.source(i + 1)
		}
	case l.is(")"):
		m.levels = m.levels[:max(len(m.levels)-1, 1)]
	case l.is("select"):
		*here = level{verb: "select"}
	case l.is("from") && here.verb != "" && !before.is("distinct") && i > m.targeted,
		l.is("join", "straight_join", "apply") && here.inFrom,
		l.is("using") && (here.verb == "merge" || here.verb == "delete") && !after.is("("),
		l.is(",") && here.inFrom:
		here.inFrom = true
		m.source(i + 1)
	case l.is("using") && (here.verb == "merge" || here.verb == "delete"):
		here.inFrom = true
	case l.is("exec", "execute") && !after.is("as"), l.is("prepare"):
		m.More, *here = true, level{}
	case m.change(i, here):
	case l.is(statementWords...) && !l.is("with", "set", "end", "if", "use"):
		*here = level{}
	case l.is(clauseWords...):
		here.inFrom = false
	}
}

// change takes a word that may be followed by a table that is written.
func (m *mentions) change(i int, here *level) bool {
	before, after := m.at(i-1), m.at(i+1)
	switch l := m.all[i]; {
	case after.is("(", "join", "statistics"), before.is("for", "on", "do", "then", "key") && !l.is("into"):
		return false
	case l.is("update", "delete", "merge"):
		*here = level{verb: strings.ToLower(l.text), inFrom: l.is("update")}
		m.target(i + 1)
	case l.is("insert"), l.is("replace") && i == 0:
		*here = level{}
		m.target(i + 1)
	case l.is("into") && here.verb != "" && !after.is("outfile", "dumpfile"):
		here.inFrom = false
		m.target(i + 1)
	case l.is("truncate"), l.is("table") && before.is("drop"):
		for end := m.target(i + 1); m.at(end).is(","); {
			end = m.target(end + 1)
		}
	case l.is("table") && before.is("create", "alter", "unlogged", "into"), l.is("view") && before.is("materialized", "create", "replace", "alter"):
		m.target(i + 1)
	case l.is("copy") && i == 0:
		if slices.ContainsFunc(m.all, func(l lexeme) bool { return l.is("from") }) {
			m.target(1)
		} else if name, _ := tableName(m.all, 1); name != "" {
			m.Read = append(m.Read, name)
		}
	default:
		return false
	}
	return true
}

// target takes the name of a table that is written, and returns its end.
func (m *mentions) target(i int) int {
	if m.at(i).is("top") && m.at(i+1).is("(") {
		i = closing(m.all, i+1) + 1
	}
	for m.at(i).is("into", "from", "table", "only", "if", "not", "exists", "or", "replace", "ignore", "abort", "fail", "rollback",
		"percent", "low_priority", "high_priority", "delayed", "quick", "concurrently") {
		i++
	}
	name, end := tableName(m.all, i)
	m.targeted = end - 1
	switch {
	case name == "" || m.at(i).is("temp", "temporary") && !m.at(i+1).is("."):
	case m.isCTE(name, i):
		m.More = true // it changes the table behind that query
	default:
		m.Written = append(m.Written, name)
	}
	return end
}

// source takes what stands where a from clause may name a table.
func (m *mentions) source(i int) {
	for m.at(i).is("only", "lateral") {
		i++
	}
	name, end := tableName(m.all, i)
	switch {
	case name == "" || m.at(i).is("select", "with", "values", "dual"):
	case m.at(end).is("(") && !m.at(end+1).is("nolock"):
		m.More = m.More || !m.at(i).is(rowFunctions...)
	case !m.isCTE(name, i):
		m.Read = append(m.Read, name)
		if m.at(end).is("as") {
			end++
		}
		if alias := m.at(end); alias.isName && !alias.is(clauseWords...) && !alias.is(joinWords...) {
			m.aliases[fold(alias.text)] = name
		}
	}
}

func (m *mentions) isCTE(name string, at int) bool {
	return slices.ContainsFunc(m.ctes[fold(name)], func(span [2]int) bool { return span[0] < at && at < span[1] })
}

// tableName returns the name that starts at a lexeme, such as a.b, a..b or #b, and its end.
func tableName(all []lexeme, start int) (name string, end int) {
	var b strings.Builder
	for end = start; end < len(all) && all[end].is("#", "@"); end++ {
		b.WriteString(all[end].text)
	}
	for end < len(all) && all[end].isName {
		b.WriteString(all[end].text)
		if end++; end == len(all) || all[end].text != "." {
			return b.String(), end
		}
		for ; end < len(all) && all[end].text == "."; end++ {
			b.WriteByte('.')
		}
	}
	return "", start
}

// closing returns the parenthesis that closes the one at open, or the end.
func closing(all []lexeme, open int) int {
	for i := open + 1; i < len(all); i++ {
		if all[i].text == ")" && all[i].depth == all[open].depth+1 {
			return i
		}
	}
	return len(all)
}

// withNames finds where each name of a WITH clause holds.
func withNames(all []lexeme, syntax spec.SQLSyntax) map[string][][2]int {
	names := map[string][][2]int{}
	for start, l := range all {
		if !l.is("with") {
			continue
		}
		end := start + 1
		for end < len(all) && all[end].depth >= l.depth {
			end++
		}
		// Where names take brackets, a query may name itself without the word RECURSIVE.
		rest := skip(all[start+1:], "recursive")
		recursive := syntax.Brackets || len(rest) < len(all)-start-1
		for at := len(all) - len(rest); at+1 < len(all) && all[at].isName; {
			open := at + 1
			if all[open].is("(") {
				open = min(closing(all, open)+1, len(all))
			}
			body := skip(all[open:], "as", "not", "materialized")
			if len(body) == 0 || !all[open].is("as") || !body[0].is("(") {
				break
			}
			last := closing(all, len(all)-len(body))
			from := last
			if recursive {
				from = at
			}
			name := fold(all[at].text)
			if names[name] = append(names[name], [2]int{from, end}); last+1 >= len(all) || !all[last+1].is(",") {
				break
			}
			at = last + 2
		}
	}
	return names
}
