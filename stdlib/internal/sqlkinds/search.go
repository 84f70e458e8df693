package sqlkinds

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/sqltext"
)

const (
	searchedInRanges       = "it has a range_key, which is for reading it whole"
	searchedInRangesRemedy = `remove range_key, or use cache = "full"`
)

// searchOf tells the compiler how a source of a query, or else of a table, can be searched.
func searchOf(c spec.Checker, connection spec.Connection, query, table string) *spec.Search {
	search, kind := &spec.Search{Connection: connection}, c.KindOf(connection)
	if kind == nil || kind.SQL == nil {
		return search
	}
	tables := append(sqltext.TablesRead(query, *kind.SQL), table)
	search.Changed = func(w spec.Write) string { return changedTable(tables, w, *kind.SQL) }
	if _, _, ok := sqltext.Nest(query, *kind.SQL); !ok {
		search.Problem, search.Remedy = orderNotPlain, orderNotPlainRemedy
	} else if c.Given("range_key") {
		search.Problem, search.Remedy = searchedInRanges, searchedInRangesRemedy
	}
	return search
}

func changedTable(read []string, w spec.Write, syntax spec.SQLSyntax) string {
	changed := []string{w.Text}
	if w.Property != "table" {
		changed = sqltext.TablesChanged(w.Text, syntax)
	}
	for _, table := range read {
		if slices.ContainsFunc(changed, func(other string) bool { return mayBeOneTable(table, other) }) {
			return table
		}
	}
	return ""
}

// mayBeOneTable takes a part that is left out, such as the schema, to be the other name's.
func mayBeOneTable(a, b string) bool {
	const mostParts = 4
	first, errFirst := dialect.SplitName(a, mostParts)
	second, errSecond := dialect.SplitName(b, mostParts)
	shared := min(len(first), len(second))
	return errFirst == nil && errSecond == nil && slices.EqualFunc(first[len(first)-shared:], second[len(second)-shared:], strings.EqualFold)
}

// searcher finds a source's rows by their keys.
type searcher struct {
	*relation
	batch  *vec.Batch
	faults vec.Faults
	warned bool
}

// PrepareSearch is plugin.Searchable's.
func (s *source) PrepareSearch() error {
	r, err := s.relation()
	if err != nil {
		return err
	}
	for _, w := range s.flow.Writes() {
		connection, _ := s.flow.Connection(w.Connection) // its own component reports a failure
		if other, ok := connection.(dialect.Database); ok && other.Identity() == r.db.Identity() {
			if table := changedTable(r.tables, w, r.db.Syntax()); table != "" {
				return plugin.Errorf(codeTable, spec.ChangedWhileSearched+"; "+spec.ChangedRemedy, s.flow.Name(), table, w.Component)
			}
		}
	}
	s.searcher = &searcher{relation: r, batch: vec.NewBatch(s.columns)}
	return nil
}

// Search is plugin.Searchable's.
func (s *source) Search(wanted []plugin.Wanted, take func(*vec.Batch) error) error {
	r := s.searcher
	args, conditions := r.newArguments(), []string{"1 = 1"}
	for _, w := range wanted {
		if !r.comparesAsRead(w.Column) {
			s.warnOfScans(w.Column)
		} else if !slices.ContainsFunc(w.Values, r.unsendable(w.Column)) {
			conditions = append(conditions, r.condition(w, args))
		}
	}
	rows, err := r.session.Query(s.flow, r.query(strings.Join(conditions, " and "), r.order), args.values...)
	if err != nil {
		return s.blameSearch(err)
	}
	for err == nil {
		r.faults = r.faults[:0]
		if err = s.blameSearch(rows.Fetch(r.batch, r.places, s.flow.BatchRows(), &r.faults)); err != nil || r.batch.Len == 0 {
			break
		}
		if len(r.faults) > 0 {
			err = plugin.Errorf(r.faults[0].Code, "a row of %s, column %s: %s", s.flow.Name(), r.faults[0].Column, r.faults[0].Message)
		} else {
			err = take(r.batch)
		}
	}
	return cmp.Or(err, rows.Close())
}

func (s *source) blameSearch(err error) error {
	if err == nil {
		return nil
	}
	return plugin.Errorf(codeSQL, "searching %s: %w", s.flow.Name(), err)
}

func (s *source) warnOfScans(column int) {
	if r := s.searcher; !r.warned {
		r.warned = true
		s.flow.Log(event.Warn, fmt.Sprintf(`%s: column %s is %s and is read as %s, so the database cannot search by it; declare it as it is, or use cache = "full"`,
			s.flow.Name(), r.real[column].Name, r.real[column].Declared, r.columns[column].Type))
	}
}

// comparesAsRead is false for a column such as one of text that is read as numbers, where 7 is '007'.
func (r *relation) comparesAsRead(column int) bool {
	if _, loose := r.db.(dialect.Loose); loose || r.real == nil {
		return true
	}
	exact := func(k types.Kind) bool { return k == types.Int || k == types.Decimal }
	stored, read := r.real[column].Type.Kind, r.columns[column].Type.Kind
	return stored == read || exact(stored) && exact(read) || stored == types.DateTime && read == types.Date
}

// unsendable finds a NUL in a string, which some databases hold and others refuse as an argument.
func (r *relation) unsendable(column int) func(types.Value) bool {
	return func(v types.Value) bool {
		return !v.Null && r.columns[column].Type.Kind == types.String && strings.ContainsRune(v.Str, 0)
	}
}

func (r *relation) condition(w plugin.Wanted, args *arguments) string {
	column, t := r.quoted[w.Column], r.columns[w.Column].Type
	t.Length = 0
	var list, ways []string
	for _, value := range w.Values {
		switch {
		case value.Null:
			ways = append(ways[:0], column+" is null")
		case t.Kind == types.Int:
			list = append(list, strconv.FormatInt(value.Int, 10))
		default:
			list = append(list, args.add(t, value))
		}
	}
	if len(list) > 0 {
		ways = append(ways, column+" in ("+strings.Join(list, ", ")+")")
	}
	if loose, ok := r.db.(dialect.Loose); ok {
		ways = append(ways, loose.Irregular(column, t.Kind))
	}
	return "(" + strings.Join(ways, " or ") + ")"
}
