package logs

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

type tableProperties struct {
	Connection spec.Connection `accepts:"database" is:"writes" doc:"The database. The log stays outside every transaction on it."`
	Table      string          `default:"pkg_log" doc:"The table, which is created if it is missing."`
	filter
}

var tableKind = plugin.NewLog(spec.Def[tableProperties]{
	About: spec.About{Name: "table", Doc: "Adds a row for each event to a database table."},
	Check: func(p *tableProperties, c spec.Checker) { p.check(c) },
}, func(c plugin.Context, p *tableProperties) (plugin.LogTarget, error) {
	return &tableTarget{tableProperties: p, run: c}, nil
})

var (
	textType = types.Of(types.String)
	intType  = types.Of(types.Int)
)

// tableColumns is in the order of rowOf. No name is a word that a database reserves.
var tableColumns = []types.Column{
	{Name: "logged_at", Type: types.Of(types.DateTime)},
	{Name: "entry", Type: intType},
	{Name: "level", Type: textType},
	{Name: "event", Type: textType},
	{Name: "run_id", Type: textType},
	{Name: "machine", Type: textType},
	{Name: "user_name", Type: textType},
	{Name: "package", Type: textType},
	{Name: "step", Type: textType.OrNull()},
	{Name: "iterations", Type: textType.OrNull()},
	{Name: "attempt", Type: intType},
	{Name: "result", Type: textType.OrNull()},
	{Name: "code", Type: textType.OrNull()},
	{Name: "place", Type: textType.OrNull()},
	{Name: "duration_ms", Type: intType.OrNull()},
	{Name: "row_counts", Type: textType.OrNull()},
	{Name: "message", Type: textType.OrNull()},
}

// rowsPerInsert keeps a statement under SQL Server's 2,100 parameters.
const rowsPerInsert = 100

type tableTarget struct {
	*tableProperties
	run     plugin.Context
	created bool
	entries int64
}

func (t *tableTarget) Write(events []event.Event) error {
	database, session, err := t.run.Session(t.Connection)
	if err == nil {
		err = t.store(database, session, events)
	}
	if err != nil {
		return fmt.Errorf("table %s: %w", t.Table, err)
	}
	return nil
}

func (*tableTarget) Close() error { return nil }

// store leaves a failed transaction to the runtime, which rolls back what a session has begun.
func (t *tableTarget) store(database dialect.Database, session dialect.Session, events []event.Event) error {
	if err := t.create(session); err != nil {
		return err
	}
	if err := session.Begin(t.run, ""); err != nil {
		return err
	}
	for some := range slices.Chunk(events, rowsPerInsert) {
		if err := t.insert(database, session, some); err != nil {
			return err
		}
	}
	return session.Commit(t.run)
}

func (t *tableTarget) create(session dialect.Session) (err error) {
	if t.created {
		return nil
	}
	if t.created, err = session.HasTable(t.run, t.Table); t.created || err != nil {
		return err
	}
	err = session.CreateTable(t.run, t.Table, tableColumns)
	// Another run may have been quicker.
	if t.created, _ = session.HasTable(t.run, t.Table); t.created {
		return nil
	}
	return err
}

func (t *tableTarget) insert(database dialect.Database, session dialect.Session, events []event.Event) error {
	table, err := database.QuoteTable(t.Table)
	if err != nil {
		return err
	}
	var (
		names, rows []string
		args        []types.Typed
	)
	for _, column := range tableColumns {
		names = append(names, database.QuoteName(column.Name))
	}
	for _, e := range events {
		t.entries++
		var places []string
		for i, value := range rowOf(e, t.entries) {
			column := tableColumns[i].Type
			value.Null = value.Null || column.Nullable && column.Kind == types.String && value.Str == ""
			args = append(args, types.Typed{Type: column, Value: value})
			places = append(places, database.Placeholder(len(args)))
		}
		rows = append(rows, "("+strings.Join(places, ", ")+")")
	}
	_, err = session.Exec(t.run, "insert into "+table+" ("+strings.Join(names, ", ")+") values "+strings.Join(rows, ", "), args...)
	return err
}

func rowOf(e event.Event, entry int64) []types.Value {
	text := func(s string) types.Value { return types.Value{Str: spellControls(s)} }
	// Some databases hold no finer time than microseconds.
	ticks, _ := calendar.FromTime(e.Time.Truncate(time.Microsecond))
	return []types.Value{
		{Int: ticks},
		{Int: entry},
		text(string(levelOf(e))), text(string(e.Kind)), text(e.RunID), text(e.Machine), text(e.User), text(e.Package),
		text(e.Step), text(iterationsOf(e)),
		{Int: int64(max(e.Attempt, 1))},
		text(string(e.Result)), text(e.Code), text(e.Place),
		{Int: e.Duration.Milliseconds(), Null: e.Kind != event.Finish},
		text(rowCountsJSON(e)), text(e.Message),
	}
}

func rowCountsJSON(e event.Event) string {
	if len(e.Components) == 0 {
		return ""
	}
	counts := map[string]int64{}
	for _, count := range rowsOf(e) {
		counts[count.Name] = count.Value
	}
	encoded, _ := json.Marshal(counts) // it has only strings and numbers
	return string(encoded)
}
