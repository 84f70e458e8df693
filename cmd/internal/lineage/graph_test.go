package lineage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// copying fills v of one table from v of another. Both are expressions.
func copying(head, from, to string) string {
	return strings.ReplaceAll(fmt.Sprintf(`package p; %s
dataflow f {; source s: table {; connection = db; table = %s; column v: int; }; destination d: table {; connection = db; table = %s; }; }`,
		head, from, to), "; ", "\n")
}

func TestWhichConnectionsAgree(t *testing.T) {
	dsn := func(kind, dsn string) string { return "connection db: " + kind + " { dsn = " + dsn + " }" }
	const secret = "param s: secret; "
	for _, c := range []struct {
		first, second, key string
		same               bool
	}{
		{`connection db: sqlite { path = "a/../w.db" }`, `param p: path = "w"; connection db: sqlite { path = p + ".db" }`, "", true},
		{`connection db: sqlite { path = "w.db" }`, `connection db: sqlite { path = "x.db" }`, "", false},
		{dsn("postgres", `"postgres://u:hunter2@H/dw"`), dsn("postgres", `"host=h port=5432 dbname='dw' password=***"`), "postgres h:5432/dw", true},
		{secret + dsn("postgres", `"postgres://u:" + s + "@h/dw"`), dsn("postgres", `"postgres://v@h/dw"`), "postgres h:5432/dw", true},
		{dsn("postgres", `"postgres://h/dw"`), dsn("postgres", `"postgres://h/other"`), "postgres h:5432/dw", false},
		{dsn("postgres", `"postgres://u:hunter2/x@h/dw"`), dsn("postgres", `"postgres://h/dw"`), "postgres connection db", false},
		{dsn("mysql", `"u:hunter2@tcp(h)/dw"`), dsn("mysql", `"mysql://u:***@h:3306/dw"`), "mysql h:3306/dw", true},
		{dsn("sqlserver", `"Server=H;Database=DW;Uid=u;Pwd=hunter2"`), dsn("sqlserver", `"sqlserver://u:***@h:1433?database=dw"`), "sqlserver h,1433/dw", true},
		{secret + dsn("postgres", "s"), secret + dsn("postgres", "s"), "postgres connection db", true},
		{secret + dsn("postgres", "s"), secret + dsn("mysql", "s"), "postgres connection db", false},
		{`param s: secret = "postgres://h/dw"; ` + dsn("postgres", "s"), dsn("postgres", `"postgres://h/dw"`), "postgres connection db", true},
		{`param s: secret = "postgres://h/dw"; ` + dsn("postgres", "s"), `param s: secret = "postgres://h/x"; ` + dsn("postgres", "s"), "postgres connection db", false},
	} {
		packages := compile(t, builtIn(), map[string]string{"a.pkg": copying(c.first, `"a"`, `"b"`), "b.pkg": copying(c.second, `"B"`, `"c"`)})
		g := lineage.Build(builtIn(), packages, lineage.Options{})
		if got := reached(g.Upstream(only(t, g, "c.v"))); strings.Contains(got, "a.v") != c.same {
			t.Errorf("%s and %s: reached %s", c.first, c.second, got)
		}
		key := lineage.DatabaseOf(builtIn(), packages[0], ir.Ref{Name: "db"}).Key
		if c.key != "" && key != c.key || key != only(t, g, "a.v").Dataset.Database.Key {
			t.Errorf("%s has the key %s", c.first, key)
		}
	}
}

const sqlite = `connection db: sqlite { path = "db" }`

func TestCyclesEnd(t *testing.T) {
	g := build(t, map[string]string{"a.pkg": copying(sqlite, `"a"`, `"b"`), "b.pkg": copying(sqlite, `"b"`, `"a"`), "c.pkg": copying(sqlite, `"a"`, `"a"`)})
	expect(t, g, "cycle", "a.v", "b.v", ">a.v", "b.v")
	if _, err := g.Upstream(only(t, g, "a.v")).Picture().SVG(); err != nil {
		t.Error(err)
	}
}

func TestAPictureHangsTogether(t *testing.T) {
	g := build(t, executing("sqlite", "insert into m (v) select a from t where b; insert into o (v, n) select 1, count(*) from m"))
	drawn := g.Upstream(only(t, g, "o.n")).Picture()
	var arrows []string
	for _, e := range drawn.Edges {
		arrows = append(arrows, e.From.Title+">"+e.To.Title)
	}
	if slices.Sort(arrows); strings.Join(arrows, " ") != "SQL>o.n condition>o.n t.b>condition" {
		t.Errorf("got %q", arrows)
	}
}

func TestAChildIsTracedForEachCall(t *testing.T) {
	g := build(t, map[string]string{
		"child.pkg": copying(sqlite+`; param src: string = "unused"; param dst: string`, "src", "dst"),
		"parent.pkg": strings.ReplaceAll(`package parent
			task one: package {; path = "child.pkg"; set src = "a"; set dst = "b"; }
			task two: package {; path = "child.pkg"; set src = "c"; set dst = "d"; }`, ";", "\n"),
	})
	expect(t, g, "calls", "b.v", "a.v", "d.v", "c.v")
	if found := g.Find("unused.v"); len(found) > 0 {
		t.Error("a default that every call overrides was used")
	}
}

func TestValuesPassToAChildAndBack(t *testing.T) {
	g := build(t, map[string]string{
		"child.pkg": "package child\nparam n: int\noutput twice: int = 0\ntask t: assign { set twice = n * 2 }",
		"parent.pkg": strings.ReplaceAll(`package parent; `+sqlite+`; var v: int = 0; sequence s {
			task get: sql {; connection = db; query = "select v from a"; into = v; }
			task c: package {; path = "child.pkg"; set n = v; }
			task put: sql {; connection = db; query = "insert into b (v) values (:c.twice)"; }; }`, ";", "\n"),
	})
	expect(t, g, "child", "b.v", "$n:transformation a.v:transformation")
}

func TestAComputedTableIsWarnedOf(t *testing.T) {
	g := build(t, map[string]string{"a.pkg": copying(sqlite+"; param name: string", "name", `"b"`), "b.pkg": copying(sqlite, `"c"`, `"d"`)})
	expect(t, g, "computed", "b.v", "{name}.v", ">c.v", "! d.v", "d.v", "c.v")
}

func TestAKindWithoutARuleIsUnknown(t *testing.T) {
	custom := plugin.NewTransform(spec.Def[struct{}]{
		About: spec.About{Name: "custom", Doc: "Does anything."},
		Outputs: func(_ *struct{}, c spec.Checker) []spec.Output {
			return []spec.Output{{Columns: c.Inputs()[0].Columns}}
		},
	}, func(plugin.Flow, *struct{}) (plugin.Transform, error) { return nil, nil })
	registry, err := plugin.NewRegistry(append(stdlib.Extensions(), custom)...)
	if err != nil {
		t.Fatal(err)
	}
	g := lineage.Build(registry.Catalog(), compile(t, registry.Catalog(), flowing("transform t: custom"+toO)), lineage.Options{})
	expect(t, g, "custom", "o.x", "? ?:filter a.k:possible a.s:possible a.x:possible", ">a.k", "?:possible o.k:possible o.s:possible o.x:possible")
}

func TestTheSourcesOfAStep(t *testing.T) {
	files := flowing(`source r: range { last = 3 }; transform j: join {; from a, r; match = k == r.n; }; destination o: table {; connection = db; table = "o"; column v = x + 1; }`,
		`task earlier: sql {; connection = db; query = "update a set x = s"; }`)
	packages := compile(t, builtIn(), files)
	var got []string
	for _, w := range lineage.Build(builtIn(), packages, lineage.Options{}).Step(packages[0].Path, "f") {
		for _, s := range w.Sources {
			got = append(got, fmt.Sprint(w.Component, " ", w.Dataset.Name, ".", w.Column, " ", s.Component, ".", s.Column, " ", s.Dataset != nil, s.Roles))
		}
	}
	if slices.Sort(got); strings.Join(got, ", ") != "o o.v a.k true [join], o o.v a.x true [transformation], o o.v r.n false [join]" {
		t.Errorf("got %q", got)
	}
}

// diamonds has packages that each join two tables of the layer above, through `let`s and a dataflow that double at each line.
func diamonds(count int) map[string]string {
	files := map[string]string{}
	for i := range count {
		var lets, unions strings.Builder
		for n := range 8 {
			fmt.Fprintf(&lets, "let l%d = l%d + l%[2]d; ", n+1, n)
			fmt.Fprintf(&unions, "transform d%d: derive { column v = v + k + l8 }; transform u%d: union { from u%[1]d, d%[1]d }; ", n, n+1)
		}
		source := func(name string, table int) string {
			return fmt.Sprintf(`source %s: query {; connection = db; query = "select k, v from t%d where v > 0"; column k: int; column v: int; }; `, name, table)
		}
		files[fmt.Sprintf("p%04d.pkg", i)] = strings.ReplaceAll(fmt.Sprintf(`package p%d; %s; param l0: int = 1; %s dataflow f {; %s%s
			transform u0: join {; from a, b; match = k == b.k; column v = v + b.v; }; %s destination o: table {; connection = db; table = "t%d"; }; }`,
			i, sqlite, &lets, source("a", i), source("b", i+1), &unions, i+2), ";", "\n")
	}
	return files
}

func TestDiamondsDoNotMultiply(t *testing.T) {
	g := build(t, diamonds(40))
	trace := g.Upstream(only(t, g, "t41.v"))
	if got := reached(trace); !strings.Contains(got, "t0.v:transformation") || len(trace.Edges) > 40*100 {
		t.Errorf("%d edges reach %s", len(trace.Edges), got)
	}
}

func BenchmarkThousandPackages(b *testing.B) {
	packages := compile(b, builtIn(), diamonds(1000))
	for b.Loop() {
		g := lineage.Build(builtIn(), packages, lineage.Options{})
		g.Upstream(only(b, g, "t1001.v"))
	}
}
