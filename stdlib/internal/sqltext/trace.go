package sqltext

import (
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// tracing tells a spec.Tracer about one SQL text.
type tracing struct {
	spec.Tracer
	*parser
	connection spec.Connection
	property   string
	by         spec.Origins
	tables     map[string]spec.Dataset
	// current is the statement. Its writes wait until all of it has been followed.
	current span
	writes  []func()
	result  *relation
	// hidden has the statements that were not followed.
	hidden spec.Origins
	home   home
	// temporary has the names that no home changes.
	temporary map[string]bool
	// branches is set once an IF has been met, after which any result may be the last.
	branches bool
	// changes is set while the statement is one that may be run for what its functions do.
	changes bool
}

// Trace tells a tracer what the SQL of a property reads and writes. by is what decides whether it runs.
func Trace(tracer spec.Tracer, connection spec.Connection, property string, by spec.Origins) *Result {
	text, syntax, exact := tracer.SQL(connection, property)
	t := &tracing{
		Tracer: tracer, parser: &parser{text: text, syntax: syntax}, connection: connection, property: property, by: by,
		tables: map[string]spec.Dataset{}, temporary: map[string]bool{}, result: &relation{},
	}
	parts, err := Split(text, syntax)
	if !exact || err != nil {
		reason := "the SQL is computed when the step runs"
		if text == "" {
			reason = "the SQL is not known before the step runs"
		} else if exact {
			reason = "the SQL has a quote or a comment that is never closed"
		}
		t.giveUp(lexemes(text, syntax), reason, true)
		return &Result{t}
	}
	for name := range temporaryTables(lexemes(text, syntax)) {
		t.table(name, true)
	}
	for _, part := range parts {
		batch := lexemes(part.Text, syntax)
		for i := range batch {
			batch[i].at += part.Offset
		}
		t.batch(batch)
	}
	return &Result{t}
}

func (t *tracing) site(at span) spec.Site {
	return spec.Site{Property: t.property, Offset: at.start, Text: t.text[at.start:at.end]}
}

func (t *tracing) batch(batch []lexeme) {
	switch {
	case len(batch) == 0:
	case definesRoutine(batch):
		if touched := t.touched(batch); len(touched.Read)+len(touched.Written) > 0 {
			t.giveUp(batch, "the body of a routine or a trigger is not followed", false)
		}
	case startsWithCall(batch, t.syntax):
		t.giveUp(batch, callsProcedure, true)
	default:
		for _, statement := range sections(batch, t.syntax) {
			for t.home.follow(statement, t.syntax); len(statement) > 0; {
				statement = statement[t.follow(statement):]
			}
		}
	}
}

const callsProcedure = "the SQL calls a procedure, or runs text that it computes"

// follow traces the first statement, and returns its length. Only SQL Server leaves anything over.
func (t *tracing) follow(all []lexeme) int {
	t.parser, t.writes, t.changes = &parser{text: t.text, syntax: t.syntax, all: all}, nil, false
	if !startsFollowed(all) {
		end := len(all)
		if t.syntax.GoBatches {
			end = nextStatement(all)
		}
		t.other(all[:end])
		return end
	}
	// Only a task's query can be run for its effects, and SQL Server's functions have none.
	t.changes = all[0].is("select") && len(t.Outputs()) == 0 && !t.syntax.GoBatches
	st, length := t.parser.statement(), t.next
	if t.home.several && t.problem == "" && t.namesBareTable(all) {
		t.giveUp(all, "the SQL sets a search path of several schemas (qualify its tables)", true)
		return len(all)
	}
	if t.changes && selectsCall(all, t.syntax) {
		t.giveUp(all, callsProcedure, true)
		return len(all)
	}
	if t.current = st.span; t.problem != "" {
		length = len(all)
	} else if result := t.statement(st); result != nil {
		t.give(result)
	}
	if t.problem != "" {
		t.giveUp(all[:length], t.problem, t.touched(all[:length]).More)
		return length
	}
	for _, write := range t.writes {
		write()
	}
	return length
}

// give takes a statement's result.
func (t *tracing) give(r *relation) {
	if before := t.result; t.branches && (!before.closed() || len(before.columns) > 0) {
		gap := spec.Gap{Reason: "an IF of the SQL chooses which query gives the result"}
		either := t.Unknown(t.site(t.current), gap, t.whole(before), before.rows, t.whole(r), r.rows)
		r = &relation{rest: &either, rows: either.As(spec.Filter)}
	}
	t.result = r
}

func (t *tracing) namesBareTable(all []lexeme) bool {
	touched := t.touched(all)
	return slices.ContainsFunc(slices.Concat(touched.Read, touched.Written), func(name string) bool {
		return len(lexemes(name, t.syntax)) == 1 && !t.temporary[fold(name)]
	})
}

func startsFollowed(all []lexeme) bool {
	if !all[0].is("create") {
		return all[0].is("select", "with", "values", "(", "insert", "replace", "update", "delete", "merge") && (len(all) == 1 || !all[1].is("statistics"))
	}
	// What is made of a query has AS or SELECT soon after its name.
	rest := skip(all[1:], "or", "replace", "alter", "temp", "temporary", "unlogged", "materialized")
	if len(rest) == 0 || !rest[0].is("table", "view") {
		return false
	}
	rest = skip(rest[1:], "if", "not", "exists")
	_, end := tableName(rest, 0)
	if end < len(rest) && rest[end].is("(") {
		end = closing(rest, end) + 1
	}
	return end < len(rest) && rest[end].is("as") || end < len(rest) && rest[end].is("select") && !rest[end-1].is(")")
}

// nextStatement finds where SQL Server's next statement starts.
func nextStatement(all []lexeme) int {
	for i := 1; i < len(all) && !all[0].is("grant", "revoke", "deny"); i++ {
		if l := all[i]; l.depth == all[0].depth && l.is("select", "insert", "update", "delete", "merge", "create", "exec", "execute", "truncate", "drop") &&
			!all[i-1].is("on", "for", ".", "@", "bulk") {
			return i
		}
	}
	return len(all)
}

// other takes a statement that is not parsed, and that matters only if it moves rows.
func (t *tracing) other(statement []lexeme) {
	for i, l := range statement {
		ifExists := i > 0 && i+2 < len(statement) && statement[i+1].is("exists") && !statement[i+2].is("(")
		t.branches = t.branches || t.syntax.GoBatches && l.is("if", "while", "catch", "goto") && !ifExists
	}
	touched, before := t.touched(statement), t.result
	moves := slices.ContainsFunc(statement, func(l lexeme) bool { return l.is("rename", "switch", "exchange", "attach", "bulk", "infile") })
	switch {
	case touched.More:
		t.giveUp(statement, callsProcedure, true)
	case len(touched.Read) > 0 || moves || statement[0].is("copy", "table"):
		t.giveUp(statement, "a statement that starts with "+strings.ToUpper(statement[0].text)+" is not followed", moves && len(touched.Written) == 0)
		if t.syntax.GoBatches { // such as IF EXISTS (SELECT …), which gives no rows
			t.result = before
		}
	}
}

func (t *tracing) touched(all []lexeme) (touched Touched) {
	for _, statement := range statements(all) {
		found := mentionsIn(statement, t.syntax)
		touched = Touched{append(touched.Read, found.Read...), append(touched.Written, found.Written...), touched.More || found.More}
	}
	return touched
}

// giveUp says that some SQL is unknown, and so is its result. With anything, it may touch more than it names.
func (t *tracing) giveUp(all []lexeme, reason string, anything bool) {
	gap, at, touched := spec.Gap{Reason: reason}, spec.Site{Property: t.property}, t.touched(all)
	var from spec.Origins
	for _, l := range all {
		if len(l.text) > 1 && l.text[0] == ':' && l.text != "::" {
			from = append(from, t.Named(l.text[1:])...)
		}
	}
	named := func(names []string) (tables []spec.Dataset) {
		for _, name := range names {
			if !strings.Contains(name, spec.ComputedWord) {
				tables = append(tables, t.table(name, false))
			}
		}
		return tables
	}
	gap.Reads, gap.Writes = named(touched.Read), named(touched.Written)
	if anything {
		gap.Any, gap.Changes = t.connection, len(all) == 0 || len(touched.Written) > 0 || !all[0].is("select", "with") || t.changes
	}
	if len(all) > 0 {
		at.Offset = all[0].at
	}
	unknown := t.Unknown(at, gap, from, t.Reads(t.property), t.by)
	t.hidden = append(t.hidden, unknown...)
	// A change leaves the last result as it is, unless it gives rows itself.
	if anything || slices.ContainsFunc(all, func(l lexeme) bool { return l.is("returning", "output") }) || len(touched.Written) == 0 {
		t.give(&relation{rest: &unknown, rows: unknown.As(spec.Filter)})
	}
}
