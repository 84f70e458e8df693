package sqlserver

import (
	"regexp"
	"strings"
	"testing"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/tdstest"
)

func TestSwitchPartition(t *testing.T) {
	number := func(n int64) types.Typed { return types.Typed{Type: intType, Value: types.Value{Int: n}} }
	for _, c := range []struct {
		onRight  int
		from, to int64
		want     string
	}{
		{1, 20, 30, `check \(\[k\] >= 20 and \[k\] < 30 and \[k\] is not null\); truncate table \[f\] with \(partitions \(3\)\); alter table \[w\] switch to \[f\] partition 3; .* drop constraint`},
		{0, 11, 21, `check \(\[k\] > 10 and \[k\] <= 20 .* partition 2;`},
		{1, 10, 30, `^no partition of table f holds exactly the keys from 10 up to 30`},
	} {
		scheme := answering("partition_schemes", func(r *tdstest.Reply) {
			r.Result(tdstest.Columns("a nvarchar(9)", "b nvarchar(9)", "c bigint", "d bigint"), [][]byte{tdstest.Text("k"), tdstest.Text("int"), tdstest.Int(7), tdstest.Int(c.onRight)})
		})
		boundaries := answering("range_values", func(r *tdstest.Reply) {
			r.Result(numberColumn, [][]byte{tdstest.Int(10)}, [][]byte{tdstest.Int(20)}, [][]byte{tdstest.Int(30)})
		})
		server := &tdstest.Server{Answer: func(q tdstest.Request, r *tdstest.Reply) bool { return scheme(q, r) || boundaries(q, r) }}
		var got []string
		if err := connect(t, server, "").SwitchPartition(t.Context(), dialect.Partition{Table: "f", WorkTable: "w", From: number(c.from), To: number(c.to), Replace: true}); err != nil {
			got = append(got, err.Error())
		}
		for _, request := range server.Requests(" table ") {
			got = append(got, request.SQL)
		}
		if !regexp.MustCompile(c.want).MatchString(strings.Join(got, "; ")) {
			t.Errorf("got %q; want %s", got, c.want)
		}
	}
}

func TestIndexesOfAnotherDatabase(t *testing.T) {
	server := &tdstest.Server{Answer: answering("from [dw].sys.indexes", func(r *tdstest.Reply) {
		r.Result(tdstest.Columns("name nvarchar(128)"), [][]byte{tdstest.Text("by]day")})
	})}
	indexes, err := connect(t, server, "").Indexes(t.Context(), "dw..[a.b]")
	must(t, err)
	const alter = "alter index [by]]day] on [dw]..[a.b] "
	if len(indexes) != 1 || indexes[0] != (dialect.Index{Name: "by]day", Suspend: alter + "disable", Restore: alter + "rebuild"}) {
		t.Error(indexes)
	}
}

func TestAStageKeepsTypesAndCollations(t *testing.T) {
	server := &tdstest.Server{Tables: []*tdstest.Table{{Name: "t", Columns: tdstest.Columns("a varchar(5) not null", "b money")}}}
	stage, err := connect(t, server, "").CreateStage(t.Context(), "t", []dialect.Column{{Name: "b"}, {Name: "a"}}, []types.Column{{Name: "n", Type: intType}})
	must(t, err)
	want := "create table " + stage + " ([b] money null, [a] varchar(5) collate SQL_Latin1_General_CP1_CI_AS null, [n] bigint null)"
	if got := server.Requests("create table")[0]; got.SQL != want || got.Args != nil {
		t.Error(got)
	}
}
