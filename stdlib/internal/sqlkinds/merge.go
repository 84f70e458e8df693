package sqlkinds

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// merge applies a stage to the table for "upsert", "update" and "delete". Of rows with one key
// the last wins, the only rule that gives the same table wherever the commits fall.
type merge struct {
	*destinationProperties
	flow    plugin.Flow
	db      dialect.Database
	session dialect.Session
	columns []dialect.Column
	// These are pieces of SQL, in which t is the table and s the stage.
	table, list, key, on, differs string
	sets                          []dialect.Set
}

// tally counts what statements did.
type tally struct{ inserted, updated, deleted, missing int64 }

var intType = types.Of(types.Int)

func newMerge(flow plugin.Flow, target plugin.Target, p *destinationProperties, m *matching) (*merge, error) {
	db := target.Database()
	table, err := db.QuoteTable(p.Table)
	g := &merge{destinationProperties: p, flow: flow, db: db, session: target.Session(), columns: m.columns, table: table}
	var list, key, on, differs []string
	for i, column := range m.columns {
		name := db.QuoteName(column.Name)
		if list = append(list, name); slices.Contains(m.key, i) {
			key, on = append(key, name), append(on, "t."+name+" = s."+name)
		} else if !column.Identity {
			differs = append(differs, db.Differs("t."+name, "s."+name, column))
			g.sets = append(g.sets, dialect.Set{Column: name, Value: "s." + name})
		}
	}
	g.list, g.key = strings.Join(list, ", "), strings.Join(key, ", ")
	g.on, g.differs = strings.Join(on, " and "), strings.Join(differs, " or ")
	return g, err
}

func (g *merge) apply(stage *loading.Stage) error {
	source, spans, superseded, err := g.plan(stage)
	if err != nil {
		return err
	}
	var all tally
	for _, span := range spans {
		err := stage.Sift(span, func(span loading.Span) error {
			within := ""
			if span != stage.Span {
				within = fmt.Sprintf(" and s.%s between %d and %d", loading.RowColumn, span.First, span.Last)
			}
			done, err := g.change(source, within)
			if err == nil {
				all = tally{all.inserted + done.inserted, all.updated + done.updated, all.deleted + done.deleted, all.missing + done.missing}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	g.note(all, stage.Rows-superseded, superseded)
	return nil
}

// plan returns what to read the staged rows from, and spans of it in which no key repeats.
func (g *merge) plan(stage *loading.Stage) (source string, spans []loading.Span, superseded int64, err error) {
	if g.flow.ReadsErrors() {
		// The last row of a key may yet be rejected, so each has its turn.
		spans, err = g.cutAtRepeats(stage)
		return stage.Quoted, spans, 0, err
	}
	source = stage.Quoted
	keys, err := g.count(fmt.Sprintf("(select distinct %s from %s) as s", g.key, source))
	if keys < stage.Rows {
		source = fmt.Sprintf("(select * from (select %s, %s, row_number() over (partition by %s order by %[2]s desc) as pkg_rank from %[4]s) as ranked where pkg_rank = 1)",
			g.list, loading.RowColumn, g.key, source)
	}
	return source, []loading.Span{stage.Span}, stage.Rows - keys, err
}

func (g *merge) cutAtRepeats(stage *loading.Stage) ([]loading.Span, error) {
	repeats, err := g.session.Values(g.flow, fmt.Sprintf(
		"select %[1]s, pkg_before from (select %[1]s, lag(%[1]s) over (partition by %s order by %[1]s) as pkg_before from %[3]s) as s where pkg_before is not null order by %[1]s",
		loading.RowColumn, g.key, stage.Quoted), []types.Type{intType, intType})
	var spans []loading.Span
	rest := stage.Span
	for _, repeat := range repeats {
		if row, before := repeat[0].Int, repeat[1].Int; before >= rest.First {
			spans, rest.First = append(spans, loading.Span{First: rest.First, Last: row - 1}), row
		}
	}
	return append(spans, rest), err
}

// change applies the rows of source that meet the condition `within`, which starts with "and".
func (g *merge) change(source, within string) (done tally, err error) {
	join := dialect.Join{Table: g.table, Stage: source, On: g.on + within, Key: g.key}
	strangers := fmt.Sprintf("%s as s where not exists (select 1 from %s as t where %s)%s", source, g.table, g.on, within)
	if !g.inserts() {
		if done.missing, err = g.count(strangers); err != nil {
			return done, err
		}
	}
	if g.Mode == modeDelete {
		done.deleted, err = g.session.Exec(g.flow, g.db.DeleteFrom(join))
	} else if len(g.sets) > 0 {
		join.On += " and (" + g.differs + ")"
		done.updated, err = g.session.Exec(g.flow, g.db.UpdateFrom(join, g.sets))
	}
	if err == nil && g.inserts() {
		done.inserted, err = g.session.InsertFrom(g.flow, g.Table, g.columns, "select "+g.list+" from "+strangers+" order by s."+loading.RowColumn)
	}
	return done, err
}

func (g *merge) count(from string) (int64, error) {
	rows, err := g.session.Values(g.flow, "select count(*) from "+from, []types.Type{intType})
	if err != nil {
		return 0, err
	}
	return rows[0][0].Int, nil
}

func (g *merge) note(done tally, applied, superseded int64) {
	if g.inserts() {
		g.flow.Note("rows inserted", done.inserted)
	} else {
		g.flow.Note("rows not in the table", done.missing)
	}
	if g.Mode == modeDelete {
		g.flow.Note("rows deleted", done.deleted)
	} else {
		g.flow.Note("rows updated", done.updated)
		// A key that the table has several times updates more rows than were applied.
		g.flow.Note("rows unchanged", max(0, applied-done.inserted-done.updated-done.missing))
	}
	if superseded > 0 {
		g.flow.Note("rows superseded by a later one", superseded)
	}
}
