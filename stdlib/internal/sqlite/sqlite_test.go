package sqlite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
)

func newDatabase(t testing.TB) *database {
	return &database{path: filepath.Join(t.TempDir(), "odd ?#% name", "test.db"), shown: "test.db"}
}

func open(t testing.TB, d *database, statements ...string) dialect.Session {
	t.Helper()
	s, err := d.Open(t.Context(), false)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	for _, statement := range statements {
		_, err := s.Exec(t.Context(), statement)
		must(t, err)
	}
	return s
}

func must(t interface {
	Helper()
	Fatal(...any)
}, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func newBulk(ctx context.Context, s dialect.Session, table string, of ...types.Type) (dialect.Bulk, error) {
	columns, err := s.DescribeTable(ctx, table)
	if err != nil {
		return nil, err
	}
	loader, err := s.NewLoader(ctx, dialect.Load{Table: table, Columns: columns, Types: of, AllRejects: true})
	if err != nil {
		return nil, err
	}
	return loader.NewBulk(), nil
}

func TestValueComesBackOrIsRefused(t *testing.T) {
	ctx, tables := t.Context(), []string{"text", "blob", "numeric", "integer", "real"}
	s := open(t, newDatabase(t))
	must(t, s.Begin(ctx, ""))
	texts := map[types.Kind]*rapid.Generator[string]{
		types.Int:     rapid.StringMatching(`-?[1-8][0-9]{0,18}`),
		types.Float:   rapid.StringMatching(`-?[1-9]\.[0-9]{1,17}e-?[0-9]{1,2}`),
		types.Decimal: rapid.StringMatching(`-?[0-9]{1,20}0{0,8}(\.[0-9]{1,10})?`),
		types.String:  rapid.StringMatching(`[ \t\v]?[-+]?[0-9]{0,20}\.?[0-9]{0,3}(e-?[0-9]{1,3})?[ a\x00]?`),
	}
	for _, affinity := range tables {
		_, err := s.Exec(ctx, "create table "+affinity+" (v "+affinity+")")
		must(t, err)
		for _, typ := range []types.Type{types.Of(types.Int), types.Of(types.Float), types.DecimalOf(38, 10), textType} {
			bulk, err := newBulk(ctx, s, affinity, typ)
			must(t, err)
			t.Run(typ.Kind.String()+" in "+affinity, rapid.MakeCheck(func(t *rapid.T) {
				want, err := convert.Parse(texts[typ.Kind].Draw(t, "text"), typ)
				must(t, err)
				b := vec.NewBatch([]types.Column{{Type: typ}})
				b.Reset(1)
				b.Cols[0].Set(0, want)
				var faults vec.Faults
				if bulk.Encode(b, &faults); len(faults) > 0 {
					if affinity == "text" || affinity == "blob" {
						t.Fatal(faults)
					}
					return
				}
				_, err = bulk.Send(ctx, b.Rows, &faults)
				must(t, err)
				got, err := s.Values(ctx, "delete from "+affinity+" returning v", []types.Type{typ})
				must(t, err)
				if convert.Format(got[0][0], typ) != convert.Format(want, typ) {
					t.Fatalf("wrote %q and read %q", convert.Format(want, typ), convert.Format(got[0][0], typ))
				}
			}))
		}
	}
}

func TestLockIsExplained(t *testing.T) {
	d := newDatabase(t)
	d.BusyTimeout = time.Millisecond
	must(t, open(t, d).Begin(t.Context(), ""))
	if err := open(t, d).Begin(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "test.db is locked (busy_timeout is 1ms): another run") {
		t.Fatal(err)
	}
}

func TestCancellationInterrupts(t *testing.T) {
	d := newDatabase(t)
	d.BusyTimeout = time.Hour
	must(t, open(t, d).Begin(t.Context(), ""))
	s := open(t, d)
	for _, endless := range []string{"begin immediate", "with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n"} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if _, err := s.Exec(ctx, endless); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", endless, err)
		}
		cancel()
	}
}

func TestLostTransactionTakesNoMoreWork(t *testing.T) {
	ctx, s := t.Context(), open(t, newDatabase(t), "create table t (v unique on conflict rollback)")
	must(t, s.Begin(ctx, ""))
	if _, err := s.Exec(ctx, "insert into t values (1), (1)"); err == nil {
		t.Fatal("a duplicate went in")
	}
	if _, err := s.Exec(ctx, "insert into t values (2)"); !errors.Is(err, errTransactionLost) {
		t.Fatal(err)
	}
	must(t, s.Rollback(ctx))
	must(t, s.Begin(ctx, ""))
}

func TestReadOnlySessionChecksAndChangesNothing(t *testing.T) {
	ctx, d := t.Context(), newDatabase(t)
	if _, err := d.Open(ctx, true); err == nil {
		t.Fatal("a missing file opened")
	}
	if _, err := os.Stat(filepath.Dir(d.path)); err == nil {
		t.Fatal("the folder was made")
	}
	open(t, d, "create table t (v integer)")
	s, err := d.Open(ctx, true)
	must(t, err)
	defer s.Close()
	_, err = newBulk(ctx, s, "t", types.Of(types.Int))
	must(t, err)
	if names, err := s.DescribeQuery(ctx, "select v, 1 as w from t"); err != nil || strings.Join(dialect.Names(names), " ") != "v w" {
		t.Error(names, err)
	}
	if _, err := s.Exec(ctx, "insert into t values (1)"); err == nil {
		t.Error("a row went in")
	}
}

func TestIdentityFollowsLinks(t *testing.T) {
	folder := t.TempDir()
	if err := os.Symlink(folder, filepath.Join(folder, "link")); err != nil {
		t.Skip(err)
	}
	if a, b := resolve(filepath.Join(folder, "link", "new", "a.db")), resolve(filepath.Join(folder, "new", "a.db")); a != b {
		t.Errorf("%s is not %s", a, b)
	}
}

func BenchmarkLoad(b *testing.B) {
	const rows = 4096
	ctx, s := b.Context(), open(b, newDatabase(b))
	of := []types.Type{types.Of(types.Int), types.Of(types.Date), types.Of(types.Int), textType, types.Of(types.Int), types.DecimalOf(9, 2), types.DecimalOf(4, 2), textType}
	columns := make([]types.Column, len(of))
	for i, t := range of {
		columns[i] = types.Column{Name: string(rune('a' + i)), Type: t}
	}
	must(b, s.CreateTable(ctx, "t", columns))
	bulk, err := newBulk(ctx, s, "t", of...)
	must(b, err)
	batch := vec.NewBatch(columns)
	batch.Reset(rows)
	for _, column := range batch.Cols {
		column.Fill(rows, types.Value{Int: 1234, Str: "some text"})
	}
	must(b, s.Begin(ctx, ""))
	var faults vec.Faults
	b.ReportAllocs()
	for b.Loop() {
		bulk.Encode(batch, &faults)
		_, err := bulk.Send(ctx, batch.Rows, &faults)
		must(b, err)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}
