package sqlserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/tdstest"
)

var (
	numberColumn = tdstest.Columns("n bigint")
	manyRows     = slices.Repeat([][][]byte{{tdstest.Int(1)}}, 500)
)

func scripted(t *testing.T, reply func(*tdstest.Reply)) (*session, *tdstest.Server) {
	server := &tdstest.Server{Answer: answering("work", reply)}
	return connect(t, server, ""), server
}

func checkUsable(t *testing.T, s *session) {
	t.Helper()
	_, err := s.Values(t.Context(), "select 1", []types.Type{intType})
	must(t, err)
}

func TestAQueryFailsWhereverItsErrorStands(t *testing.T) {
	for want, reply := range map[string]func(*tdstest.Reply){
		// After this one, the driver's plain Query leaves the next statement to hang.
		"early (error 8134)": func(r *tdstest.Reply) { r.Error(8134, 1, "early"); r.Result(numberColumn, manyRows...) },
		"late (error 8134)":  func(r *tdstest.Reply) { r.Result(numberColumn, manyRows...); r.Error(8134, 1, "late") },
		"a second result":    func(r *tdstest.Reply) { r.Result(numberColumn); r.Result(numberColumn, manyRows...) },
		"gave no result":     func(*tdstest.Reply) {},
		"an sql_variant":     func(r *tdstest.Reply) { r.Result(tdstest.Columns("v sql_variant")) },
		"declare it as byte": func(r *tdstest.Reply) { r.Result(tdstest.Columns("v varbinary(8)"), manyRows...) },
	} {
		s, _ := scripted(t, reply)
		_, err := s.Values(t.Context(), "work", []types.Type{intType})
		wantError(t, err, want)
		checkUsable(t, s)
	}
}

func TestALostConnectionIsNotTheEndOfAResult(t *testing.T) {
	for _, rows := range [][][][]byte{nil, manyRows} {
		s, _ := scripted(t, func(r *tdstest.Reply) {
			if r.Drop = true; rows != nil {
				r.Result(numberColumn, rows...)
			}
		})
		_, err := s.Values(t.Context(), "work", []types.Type{intType})
		if lost, ok := errors.AsType[*dialect.Error](err); !ok || !lost.Transient || !s.Broken() {
			t.Errorf("after %d rows: %v", len(rows), err)
		}
	}
}

func TestCancellingKeepsTheSession(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, _ := scripted(t, func(r *tdstest.Reply) { r.Stall = true; cancel() })
	if err := s.Run(ctx, "work", dialect.Listener{}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	checkUsable(t, s)

	s, _ = scripted(t, func(r *tdstest.Reply) { r.Result(numberColumn, manyRows...); r.Stall = true })
	rows, err := s.Query(t.Context(), "work")
	must(t, err)
	must(t, rows.Close())
	checkUsable(t, s)
}

func TestAScriptGivesAllItsMessagesAndErrors(t *testing.T) {
	s, _ := scripted(t, func(r *tdstest.Reply) {
		for i := range 100 {
			r.Print(fmt.Sprint(i))
		}
		r.Error(50000, 2, "first")
		r.Result(numberColumn, manyRows...)
		r.Error(547, 3, "second")
	})
	var heard []string
	err := s.Run(t.Context(), "work\n\n", dialect.Listener{Message: func(text string, _ bool) { heard = append(heard, text) }})
	wantError(t, err, "first (error 50000); then: second (error 547 at line 3")
	if refusal, _ := errors.AsType[*dialect.Error](err); refusal.Line != 2 || len(heard) != 100 || heard[99] != "99" {
		t.Errorf("line %d, messages %v", refusal.Line, heard)
	}
}

func TestArgumentsArrive(t *testing.T) {
	s, server := scripted(t, func(*tdstest.Reply) {})
	for want, typ := range map[string]types.Type{
		"1": types.Of(types.Bool), "-9223372036854775808": intType, "0.1": types.Of(types.Float), "-0." + nines: types.DecimalOf(38, 38),
		"'; é😀": textType, "": textType, "0x": types.Of(types.Bytes), "0001-01-01": types.Of(types.Date), "23:59:59.9999999": types.Of(types.Time),
		"9999-12-31 23:59:59.9999999": types.Of(types.DateTime), "2024-01-01 00:10:00+05:45": types.Of(types.DateTimeOffset),
		"00112233-4455-6677-8899-aabbccddeeff": types.Of(types.UUID),
	} {
		must(t, s.Run(t.Context(), "work", dialect.Listener{}, types.Typed{Type: typ, Value: parse(t, want, typ)}, types.Typed{Type: typ, Value: types.Value{Null: true}}))
		if all := server.Requests("work"); !slices.Equal(all[len(all)-1].Args, []string{want, "NULL"}) {
			t.Errorf("%s %s arrived as %v", typ, want, all[len(all)-1])
		}
	}
}

func TestADecimalIsDeclaredWideEnoughForItsValue(t *testing.T) {
	for value, want := range map[string]string{"9999999.99": "decimal(9,2)", "10000000": "decimal(38,2)", "-9223372036854775807": "decimal(38,2)"} {
		declarations, _ := bind([]types.Typed{{Type: types.DecimalOf(9, 2), Value: parse(t, value, types.DecimalOf(38, 2))}}, nil)
		if !strings.Contains(declarations, want) {
			t.Errorf("%s is bound with %s, want %s", value, declarations, want)
		}
	}
}

func TestOutputsAreReadFromALastResult(t *testing.T) {
	s, server := scripted(t, func(r *tdstest.Reply) {
		r.Result(numberColumn, manyRows...)
		r.Result(tdstest.Columns("pkg_output_1 nvarchar(max)"), [][]byte{tdstest.Text("longer")})
	})
	outputs, err := s.Call(t.Context(), "exec work @p1 output", dialect.Listener{}, []types.Typed{text("")}, []int{0})
	must(t, err)
	const want = "declare @p1 nvarchar(max) = @p1_given; exec work @p1 output\n;select @p1 as pkg_output_1"
	if got := server.Requests("work")[0].SQL; got != want || outputs[0].Str != "longer" {
		t.Errorf("%s gave %v", got, outputs)
	}
}

// In sp_executesql, a temporary table would end with the call.
func TestAScriptThatMakesATemporaryTableIsAPlainBatch(t *testing.T) {
	s, server := scripted(t, func(*tdstest.Reply) {})
	must(t, s.Run(t.Context(), "select @p1 as a into #work", dialect.Listener{}, text("it's")))
	if script := server.Requests("#work")[0]; script.Args != nil || strings.Contains(script.SQL, "it'") || server.Requests("insert into")[0].Args[0] != "it's" {
		t.Error(server.Requests(""))
	}
}

func TestNothingRunsAfterTheServerHasRolledBack(t *testing.T) {
	s, _ := scripted(t, func(r *tdstest.Reply) { r.Abort(); r.Error(1205, 1, "deadlock") })
	must(t, s.Begin(t.Context(), "snapshot"))
	_, err := s.Exec(t.Context(), "work")
	if refusal, ok := errors.AsType[*dialect.Error](err); !ok || !refusal.Transient || s.InTransaction() {
		t.Fatal(err)
	}
	wantError(t, s.Commit(t.Context()), "rolled back the whole transaction")
	must(t, s.Rollback(t.Context()))
	checkUsable(t, s)
}

func TestConnectTimeoutSparesLongStatements(t *testing.T) {
	t.Parallel()
	s := connect(t, &tdstest.Server{Answer: answering("work", func(*tdstest.Reply) { time.Sleep(2200 * time.Millisecond) })}, "Connect Timeout=2")
	must(t, s.Run(t.Context(), "work", dialect.Listener{}))
}
