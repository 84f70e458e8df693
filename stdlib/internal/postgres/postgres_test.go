package postgres

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pkgflow/cmd/pgtest"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// begin returns a session in a transaction, in a database of its own that the setup has filled.
func begin(t *testing.T, setup string) *session {
	db := must(open(nil, &properties{DSN: pgtest.DSN(t)})).(*database)
	s := must(db.Open(t.Context(), false)).(*session)
	t.Cleanup(func() { _ = s.Close() })
	check(s.command(t.Context(), setup))
	check(s.Begin(t.Context(), ""))
	return s
}

func expect(t *testing.T, s *session, query, want string) {
	t.Helper()
	if got := must(s.Values(t.Context(), query, []types.Type{textType}))[0][0].Str; got != want {
		t.Errorf("%s gives %s, want %s", query, got, want)
	}
}

func number(n int64) types.Typed { return types.Typed{Type: intType, Value: types.Value{Int: n}} }

func load(t *testing.T, s *session, table string, texts []string) {
	columns := must(s.DescribeTable(t.Context(), table))[:1]
	b := vec.NewBatch([]types.Column{{Type: columns[0].Type}})
	b.Reset(len(texts))
	var faults vec.Faults
	must(convert.NewParser(columns[0].Type, convert.Options{})).Parse(b.Cols[0], texts, b.Rows, &faults)
	l := must(s.NewLoader(t.Context(), dialect.Load{Table: table, Columns: columns, Types: []types.Type{columns[0].Type}}))
	bulk := l.NewBulk()
	bulk.Encode(b, &faults)
	must(bulk.Send(t.Context(), b.Rows, &faults))
	if check(l.Finish(t.Context())); len(faults) > 0 {
		t.Fatal(faults)
	}
}

func TestDecimalsArriveAsTheirText(t *testing.T) {
	s, random := begin(t, ""), rand.New(rand.NewPCG(1, 2))
	digits := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = "0000123456789"[random.IntN(13)]
		}
		return string(text)
	}
	for scale := range types.MaxDigits + 1 {
		texts := make([]string, 100)
		for i := range texts {
			texts[i] = strings.TrimSuffix("-"[:i%2]+"0"+digits(random.IntN(types.MaxDigits-scale+1))+"."+digits(random.IntN(scale+1)), ".")
		}
		table := fmt.Sprint("scale", scale)
		check(s.command(t.Context(), fmt.Sprintf("create table %s (v numeric(38,%d), n serial)", table, scale)))
		load(t, s, table, texts)
		expect(t, s, fmt.Sprintf("select array_agg(v order by n) = '{%s}' from %s", strings.Join(texts, ","), table), "true")
	}
}

func TestQueryClosedEarlyLeavesTheTransaction(t *testing.T) {
	s := begin(t, "create table t (v int)")
	must(s.Exec(t.Context(), "insert into t values (1)"))
	rows := must(s.Query(t.Context(), "select generate_series(1, 1000000000000)"))
	must(dialect.Collect(rows, []types.Column{{Type: intType}}, []int{0}, 3))
	check(rows.Close())
	check(s.Commit(t.Context()))
	expect(t, s, "select count(*) from t", "1")
}

func TestStageFillsAnIdentity(t *testing.T) {
	s, ctx := begin(t, "create table t (id int generated always as identity primary key, name text)"), t.Context()
	id := must(s.DescribeTable(ctx, "t"))[:1]
	stage := must(s.CreateStage(ctx, "t", id, []types.Column{{Name: "place", Type: intType}}))
	load(t, s, stage, []string{"7", "9"})
	check(s.TuneStage(ctx, stage, id))
	must(s.InsertFrom(ctx, "t", id, "select id from "+must(s.database.QuoteTable(stage))))
	check(s.ClearStage(ctx, stage))
	check(s.DropStage(ctx, stage))
	must(s.Exec(ctx, "insert into t default values"))
	expect(t, s, "select array_agg(id order by id) from t", "{7,9,10}")
}

func TestIndexesComeBackAsTheyWere(t *testing.T) {
	s := begin(t, `create table t (id int primary key, name text); create index "by ' name" on t (lower(name)) where name <> 'x';
		comment on index "by ' name" is 'it''s'`)
	const all = `select string_agg(pg_get_indexdef(indexrelid) || coalesce(obj_description(indexrelid), ''), ';' order by indisunique) from pg_index where indrelid = 't'::regclass`
	before := must(s.Values(t.Context(), all, []types.Type{textType}))[0][0].Str
	index := must(s.Indexes(t.Context(), "t"))[0]
	must(s.Exec(t.Context(), index.Suspend))
	expect(t, s, "select count(*) from pg_indexes where tablename = 't'", "1")
	must(s.Exec(t.Context(), index.Restore))
	must(s.Exec(t.Context(), index.Restore))
	expect(t, s, all, before)
}

func TestPreparedStatementsAndProcedures(t *testing.T) {
	s, ctx := begin(t, `create table t (v int);
		create procedure put(v int, inout twice bigint) language sql as 'insert into t values (v) returning v * 2'`), t.Context()
	statement := must(s.Prepare(ctx, "call put($1, null)", []types.Type{intType}))
	check(statement.Run(ctx, dialect.Listener{}, []types.Value{{Int: 3}}))
	check(statement.Close())
	if out := must(s.Call(ctx, "call put($1, $2)", dialect.Listener{}, []types.Typed{number(4), number(0)}, []int{1})); out[0].Int != 8 {
		t.Errorf("the output is %v, want 8", out)
	}
	expect(t, s, "select sum(v) from t", "7")
}

func TestPartitionIsReplacedOnlyWhenAsked(t *testing.T) {
	s := begin(t, `create table t (v int) partition by range (v); create table a as select -1 as v; create table b as select 2 as v`)
	p := dialect.Partition{Table: "t", WorkTable: "a", From: number(-5), To: number(10)}
	check(s.SwitchPartition(t.Context(), p))
	p.WorkTable = "b"
	if err := s.SwitchPartition(t.Context(), p); err == nil {
		t.Fatal("a partition with rows was replaced")
	}
	p.Replace = true
	check(s.SwitchPartition(t.Context(), p))
	expect(t, s, "select string_agg(tableoid::regclass::text || v, ',') from t", "a2")
}
