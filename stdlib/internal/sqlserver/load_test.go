package sqlserver

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/tdstest"
)

// positives is a table with a CHECK constraint.
func positives() *tdstest.Table {
	return &tdstest.Table{Columns: tdstest.Columns("n]o int not null"), Refuse: func(row string) string {
		if row[0] == '-' {
			return "The INSERT statement conflicted with the CHECK constraint, column 'n]o'."
		}
		return ""
	}}
}

func TestOptionsBecomeHints(t *testing.T) {
	for want, options := range map[string]dialect.LoadOptions{
		"WITH (CHECK_CONSTRAINTS,KEEP_NULLS,TABLOCK)": {},
		"WITH (FIRE_TRIGGERS,ORDER([n]]o] DESC))": {
			TableLock: new(false), FireTriggers: new(true), NullsToDefaults: true, SkipConstraints: true, Order: []ir.Key{{Name: "n]o", Descending: true}},
		},
	} {
		l := startLoad(t, positives(), dialect.Load{LoadOptions: options})
		_, err := l.send(t.Context(), t, "1")
		must(t, cmp.Or(err, l.Finish(t.Context())))
		if got := l.Requests("INSERT BULK")[0].SQL; got != "INSERT BULK [t] ([n]]o] int) "+want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func TestBatchRowsCutsTheStream(t *testing.T) {
	for batchRows, bulks := range map[int64]int{0: 1, 2: 3, 4: 2, 6: 1} {
		l := startLoad(t, positives(), dialect.Load{LoadOptions: dialect.LoadOptions{BatchRows: batchRows}})
		_, first := l.send(t.Context(), t, "1", "2", "3")
		_, second := l.send(t.Context(), t, "4", "5", "6")
		must(t, cmp.Or(first, second, l.session.Commit(t.Context()))) // a command in mid-bulk first finishes it
		if got := len(l.Requests("INSERT BULK")); got != bulks || l.arrived() != "1 2 3 4 5 6" {
			t.Errorf("batch_rows %d: %d bulks brought %s", batchRows, got, l.arrived())
		}
	}
}

func TestGuiltyRowsAreFound(t *testing.T) {
	l := startLoad(t, positives(), dialect.Load{AllRejects: true})
	rapid.Check(t, func(r *rapid.T) {
		must(t, cmp.Or(l.session.Rollback(t.Context()), l.session.Begin(t.Context(), "")))
		rows := rapid.SliceOfN(rapid.SampledFrom([]string{"1", "2", "3", "4", "5", "-1"}), 1, 9).Draw(r, "rows")
		faults, err := l.send(t.Context(), t, rows...)
		must(t, err)
		for _, fault := range slices.Backward(faults) {
			if rows[fault.Row] != "-1" || fault.Column != "n]o" {
				r.Fatalf("blamed %v", fault)
			}
			rows = slices.Delete(rows, int(fault.Row), int(fault.Row)+1)
		}
		if got := l.arrived(); got != strings.Join(rows, " ") {
			r.Fatalf("%s arrived; want %v", got, rows)
		}
	})
}

func TestAFailedBulkCannotBeCommitted(t *testing.T) {
	miscounting := positives()
	miscounting.Miscount = -1
	for _, c := range []struct {
		table     *tdstest.Table
		row, want string
	}{{positives(), "-1", "CHECK constraint"}, {miscounting, "1", "2 rows were sent to t, but the server counted 1"}} {
		l := startLoad(t, c.table, dialect.Load{})
		_, err := l.send(t.Context(), t, "5", c.row)
		must(t, err)
		wantError(t, l.Finish(t.Context()), c.want)
		wantError(t, l.session.Commit(t.Context()), c.want)
		if must(t, l.session.Rollback(t.Context())); l.arrived() != "" {
			t.Error(l.arrived(), "stayed")
		}
	}
}

func TestARefusedSetUpIsNotSuccess(t *testing.T) {
	table := positives()
	table.Name = "t"
	l := &loading{Server: &tdstest.Server{Tables: []*tdstest.Table{table}, Answer: failing("INSERT BULK", 229, "permission was denied")}}
	l.begin(t, dialect.Load{Table: "t"})
	_, err := l.send(t.Context(), t, "1")
	wantError(t, err, "permission was denied")
	wantError(t, l.Finish(t.Context()), "permission was denied")
}

func TestRollbackInMidBulk(t *testing.T) {
	l := startLoad(t, positives(), dialect.Load{})
	_, err := l.send(t.Context(), t, "1")
	must(t, cmp.Or(err, l.session.Rollback(t.Context()), l.session.Begin(t.Context(), "")))
	_, err = l.send(t.Context(), t, "2")
	if must(t, cmp.Or(err, l.session.Commit(t.Context()))); l.arrived() != "2" {
		t.Error(l.arrived(), "arrived")
	}
}

func TestAnInterruptedBulkFails(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, interrupt := range map[string]func(*loading) error{
		"cancelled": func(l *loading) error { _, err := l.send(cancelled, t, "2"); return err },
		"lost": func(l *loading) error {
			must(t, l.session.sockets.dialed[0].(*net.TCPConn).CloseWrite())
			return l.Finish(t.Context())
		},
	} {
		l := startLoad(t, positives(), dialect.Load{})
		_, err := l.send(t.Context(), t, "1")
		must(t, err)
		if interrupt(l) == nil || l.session.Commit(t.Context()) == nil || !l.session.Broken() || l.arrived() != "" {
			t.Error(name, "went unnoticed")
		}
	}
}
