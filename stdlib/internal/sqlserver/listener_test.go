package sqlserver

import (
	"context"
	"net"
	"strings"
	"testing"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/tdstest"
)

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	if t.Helper(); err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("the error is %v; want one with %q", err, text)
	}
}

// connect logs in to a server, with more keywords for the connection string.
func connect(t testing.TB, server *tdstest.Server, more string) *session {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go server.Serve(listener)
	db, err := newDatabase(&properties{DSN: "UID=loader;PWD=hunter2;Encrypt=disable;Server=" + strings.Replace(listener.Addr().String(), ":", ",", 1) + ";" + more})
	must(t, err)
	s, err := db.Open(t.Context(), false)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s.(*session)
}

// loading is a load of the table `t` in a transaction.
type loading struct {
	*tdstest.Server
	dialect.Loader
	session *session
	load    dialect.Load
}

// startLoad gives the load the table's columns and, unless it has them, their types.
func startLoad(t testing.TB, table *tdstest.Table, load dialect.Load) *loading {
	t.Helper()
	table.Name, load.Table = "t", "t"
	l := &loading{Server: &tdstest.Server{Tables: []*tdstest.Table{table}}}
	l.begin(t, load)
	return l
}

func (l *loading) begin(t testing.TB, load dialect.Load) {
	t.Helper()
	l.session = connect(t, l.Server, "")
	must(t, l.session.Begin(t.Context(), ""))
	var err error
	load.Columns, err = l.session.DescribeTable(t.Context(), "t")
	must(t, err)
	for _, c := range load.Columns[len(load.Types):] {
		c.Type.Length = 0
		load.Types = append(load.Types, c.Type.OrNull())
	}
	l.Loader, err = l.session.NewLoader(t.Context(), load)
	must(t, err)
	l.load = load
}

func parse(t testing.TB, text string, typ types.Type) types.Value {
	t.Helper()
	if text == "NULL" {
		return types.Value{Null: true}
	}
	value, err := convert.Parse(text, typ.NotNull())
	must(t, err)
	return value
}

// send takes rows with | between their values, and returns the faults of encoding, then of sending.
func (l *loading) send(ctx context.Context, t testing.TB, rows ...string) (faults vec.Faults, _ error) {
	t.Helper()
	var columns []types.Column
	for _, typ := range l.load.Types {
		columns = append(columns, types.Column{Type: typ})
	}
	b := vec.NewBatch(columns)
	b.Reset(len(rows))
	for i, row := range rows {
		for c, text := range strings.Split(row, "|") {
			b.Cols[c].Set(int32(i), parse(t, text, columns[c].Type))
		}
	}
	bulk := l.NewBulk()
	bulk.Encode(b, &faults)
	_, err := bulk.Send(ctx, faults.Sorted().Without(nil, b.Rows), &faults)
	return faults, err
}

func (l *loading) arrived() string { return strings.Join(l.Rows(l.Tables[0]), " ") }

// answering replies to the statements that hold a text.
func answering(text string, reply func(*tdstest.Reply)) func(tdstest.Request, *tdstest.Reply) bool {
	return func(request tdstest.Request, r *tdstest.Reply) bool {
		holds := strings.Contains(request.SQL, text)
		if holds {
			reply(r)
		}
		return holds
	}
}

func failing(text string, number int, message string) func(tdstest.Request, *tdstest.Reply) bool {
	return answering(text, func(r *tdstest.Reply) { r.Error(number, 1, message) })
}
