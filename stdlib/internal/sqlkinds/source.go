package sqlkinds

import (
	"context"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/loading"
	"pkgflow/stdlib/internal/sqltext"
)

type declaredColumns = spec.Declared[struct{}]

type querySourceProperties struct {
	Connection spec.Connection `accepts:"database" doc:"The database."`
	Query      string          `is:"sql" doc:"One query. It takes values as :name."`
	Columns    declaredColumns `is:"required" doc:"The columns to read, matched to the result's by name, ignoring case."`
	rangeProperties
}

func (p *querySourceProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{FindsColumns: true, TakesClauses: !p.ranged()}
}

type tableSourceProperties struct {
	Connection spec.Connection `accepts:"database" doc:"The database."`
	Table      string          `doc:"The table or view, with its schema before a dot if it needs one."`
	Columns    declaredColumns `is:"required" doc:"The columns to read, matched to the table's by name, ignoring case."`
	rangeProperties
}

func (p *tableSourceProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{FindsColumns: true, TakesClauses: !p.ranged()}
}

const (
	notOneQuery    = "a source takes exactly one query, and this is %d"
	oneQueryRemedy = "keep one select here, and run other statements in an sql task"
)

var querySourceDef = spec.Def[querySourceProperties]{
	About: spec.About{Name: "query", Doc: "Reads the rows of an SQL query."},
	Outputs: func(p *querySourceProperties, c spec.Checker) []spec.Output {
		output := spec.Output{Columns: p.Columns.Columns(), Search: searchOf(c, p.Connection, p.Query, "")}
		p.checkRanges(c, output.Columns)
		if !c.Known("query") {
			return []spec.Output{output}
		}
		if parts, ok := checkScript(c, p.Connection, "query", p.Query, false); len(parts) == 1 {
			output.Unordered = !parts[0].Ordered && !p.ranged()
			if parts[0].Ordered && p.ranged() {
				c.Errorf("range_key", orderedRemedy, orderedTwice)
			}
		} else if ok {
			c.Errorf("query", oneQueryRemedy, notOneQuery, len(parts))
		}
		return []spec.Output{output}
	},
}

var tableSourceDef = spec.Def[tableSourceProperties]{
	About: spec.About{Name: "table", Doc: "Reads the rows of a table or a view."},
	Outputs: func(p *tableSourceProperties, c spec.Checker) []spec.Output {
		p.checkRanges(c, p.Columns.Columns())
		if table := loading.FindScanned(c, p.Connection, "table", p.Table, false); table != nil {
			table.CheckRead(p.Columns.Columns())
		}
		return []spec.Output{{Columns: p.Columns.Columns(), Unordered: !p.ranged(), Search: searchOf(c, p.Connection, "", p.Table)}}
	},
}

func bindQuery(c plugin.Context, db dialect.Database, query string) (*script, error) {
	s, err := bindScript(c, db, "", query, false)
	if err == nil && len(s.parts) != 1 {
		return nil, plugin.Errorf(codeSQL, notOneQuery+"; "+oneQueryRemedy, len(s.parts))
	}
	return s, err
}

func openQuerySource(flow plugin.Flow, p *querySourceProperties) (plugin.Source, error) {
	db, session, err := flow.Session(p.Connection)
	if err != nil {
		return nil, err
	}
	s, err := bindQuery(flow, db, p.Query)
	if err != nil {
		return nil, err
	}
	sqltext.Touch(flow, p.Connection, p.Query, db.Syntax())
	query := &s.parts[0]
	return &source{
		flow: flow, columns: p.Columns.Columns(),
		start:  func() (dialect.Rows, error) { return session.Query(flow, query.bound, query.args...) },
		blame:  func(err error) error { return s.blame(query, err) },
		ranges: &p.rangeProperties, relation: func() (*relation, error) { return p.relation(flow, db, session, s) },
	}, nil
}

func openTableSource(flow plugin.Flow, p *tableSourceProperties) (plugin.Source, error) {
	db, session, err := flow.Session(p.Connection)
	if err != nil {
		return nil, err
	}
	query, err := selectFrom(flow, db, session, p.Table, p.Columns.Columns())
	if err != nil {
		return nil, err
	}
	plugin.ReadsTable(flow, p.Connection, p.Table)
	return &source{
		flow: flow, columns: p.Columns.Columns(),
		start:  func() (dialect.Rows, error) { return session.Query(flow, query) },
		blame:  func(err error) error { return plugin.Errorf(codeSQL, "table %s: %w", p.Table, err) },
		ranges: &p.rangeProperties, relation: func() (*relation, error) { return p.relation(flow, db, session, query) },
	}, nil
}

// source holds its session only from the first chunk to the last, since a destination may
// be waiting for it.
type source struct {
	flow    plugin.Flow
	columns []types.Column
	start   func() (dialect.Rows, error)
	blame   func(error) error
	// relation is asked for only if the source is searched, or read in ranges.
	relation func() (*relation, error)
	ranges   *rangeProperties
	searcher *searcher

	rows    dialect.Rows
	from    []int
	fetched int64
	ended   bool
}

func (s *source) NewReader(out plugin.Output) (plugin.Reader, error) {
	b := vec.NewBatch(s.columns)
	b.Origin = &vec.Origin{}
	return &reader{source: s, out: out, batch: b}, nil
}

func (s *source) Close() error {
	rows := s.rows
	if s.rows, s.ended = nil, true; rows == nil {
		return nil
	}
	return rows.Close()
}

func (s *source) begin() (rows dialect.Rows, err error) {
	var r *relation
	if !s.ranges.ranged() {
		rows, err = s.start()
	} else if r, err = s.relation(); err != nil {
		return nil, err
	} else {
		rows, err = s.ranges.readRanges(s.flow, r)
	}
	if err != nil {
		return nil, s.blame(err)
	}
	return rows, nil
}

func (s *source) fetch(b *vec.Batch, faults *vec.Faults) (err error) {
	if s.rows == nil {
		if s.rows, err = s.begin(); err != nil {
			return err
		}
		if s.from, err = matchResult(s.columns, s.rows.Columns()); err != nil {
			return err
		}
	}
	if err := s.rows.Fetch(b, s.from, s.flow.BatchRows(), faults); err != nil {
		return s.blame(err)
	}
	return nil
}

type reader struct {
	source *source
	out    plugin.Output
	batch  *vec.Batch
	before int64 // how many rows precede the batch
	faults vec.Faults
	good   []int32
}

func (r *reader) Claim() (bool, error) {
	s := r.source
	if s.ended {
		return false, nil
	}
	r.faults = r.faults[:0]
	if err := s.fetch(r.batch, &r.faults); err != nil {
		_ = s.Close()
		return false, err
	}
	if r.batch.Len == 0 {
		return false, s.Close()
	}
	r.before = s.fetched
	s.fetched += int64(r.batch.Len)
	return true, nil
}

func (r *reader) Read() error {
	b := r.batch
	b.Origin.Lines = slices.Grow(b.Origin.Lines[:0], b.Len)
	for i := range int64(b.Len) {
		b.Origin.Lines = append(b.Origin.Lines, r.before+i+1)
	}
	if len(r.faults) > 0 {
		if err := r.out.Reject(b, r.faults); err != nil {
			return err
		}
		r.good = r.faults.Without(r.good[:0], b.Rows)
		b.Rows = r.good
	}
	if len(b.Rows) == 0 {
		return nil
	}
	return r.out.Emit(0, b)
}

// selectFrom checks that a table has the wanted columns, and returns the query that reads them.
func selectFrom(ctx context.Context, db dialect.Database, session dialect.Session, table string, want []types.Column) (string, error) {
	matched, _, err := loading.MatchTable(ctx, session, table, want, loading.NameRemedy)
	if err != nil {
		return "", err
	}
	list := make([]string, len(matched))
	for i, column := range matched {
		list[i] = db.QuoteName(column.Name) + " as " + db.QuoteName(want[i].Name)
	}
	quoted, err := db.QuoteTable(table)
	return "select " + strings.Join(list, ", ") + " from " + quoted, err
}

// matchResult returns the place of each wanted column in a query's result.
func matchResult(want []types.Column, result []string) ([]int, error) {
	places, err := loading.MatchColumns(types.Names(want), result, "the query's result")
	if err != nil {
		return nil, &plugin.Error{Code: codeResult, Err: err}
	}
	return places, nil
}
