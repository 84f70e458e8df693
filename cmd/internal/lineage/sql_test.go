package lineage_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/scan"
)

func connection(kind string) string {
	if kind == "sqlite" {
		return "connection db: sqlite { path = \"db\" }\n"
	}
	return fmt.Sprintf("param dsn: secret\nconnection db: %s { dsn = dsn }\n", kind)
}

// querying copies the column v of a query to the table o.
func querying(kind, query string) map[string]string {
	return map[string]string{"p.pkg": fmt.Sprintf(`package p
param n: int = 1
%s
dataflow f {
  source s: query {
    connection = db
    query = %s
    column v: int
  }
  destination d: table {
    connection = db
    table = "o"
  }
}`, connection(kind), query)}
}

var queries = map[string]map[string]string{
	"postgres": {
		`select a as v from t`:                 "t.a",
		`select * from public.T`:               "T.v",
		`select x."A b" v from s.t x`:          "s.t.A b",
		`select a * 1.5e3 + :n as v from t`:    "$n:transformation t.a:transformation",
		`select a::numeric(9,2) as v from t`:   "t.a:transformation",
		`select v::int from t`:                 "t.v:transformation",
		`select count(*) v from t where a > 0`: "= t.a:filter",

		`select extract(year from d + interval '1 day') v from t`:                       "t.d:transformation",
		`select case when a is not null then b else 0 end v from t`:                     "t.a:conditional t.b:transformation",
		`select sum(a) v, b from t group by 2 having max(c) > 1 order by v`:             "t.a:aggregation t.a:sort t.b:group t.c:filter",
		`select a % 2 as v from t group by v`:                                           "t.a:group t.a:transformation",
		`select a v from t order by b limit 3`:                                          "t.a t.b:filter t.b:sort",
		`select distinct v, b from t`:                                                   "t.b:group t.v t.v:group",
		`select rank() over (partition by a order by b desc) v from t`:                  "t.a:group t.b:sort",
		`select u.v from t left join u on u.k = t.k where t.a between 1 and 2`:          "t.a:filter t.k:join u.k:join u.v",
		`select k as v from t join u using (k)`:                                         "t.k t.k:join u.k:join",
		`select q.x v from (select a x, b from t where c = 1) q`:                        "t.a t.c:filter",
		`with t (x) as (select a from t), w as (select x + 1 v from t) table w`:         "? ?:filter",
		`with t (x) as (select a from t), w as (select x + 1 v from t) select * from w`: "t.a:transformation",
		`select a v from t union all select b from u`:                                   "t.a u.b",
		`select a v from t except select b from u`:                                      "t.a t.a:filter u.b:filter",
		`select (select max(u.b) from u where u.k = t.k) v from t`:                      "t.k:filter u.b:aggregation u.k:filter",
		`select v from t where not exists (select * from u where u.k = t.k)`:            "t.k:filter t.v u.k:filter",
		`select x.v from t, unnest(t.list) x (v)`:                                       "t.list:join t.list:transformation",

		// What only looks like a column is none.
		`select v from generate_series(1, 2) as g(v)`:                                "= =:join",
		`select v from t, unnest(t.a, t.b) x (w, v)`:                                 "t.a:join t.b:join t.b:transformation",
		`select make_interval(days => a) v from t`:                                   "t.a:transformation",
		`select user || u&'x' || a v from t`:                                         "t.a:transformation",
		`select row_to_json(t) v from t`:                                             "?:transformation",
		`select v from s1.t where exists (select 1 from s2.t where s2.t.k = s1.t.j)`: "s1.t.j:filter s1.t.v s2.t.k:filter",

		// What cannot be known is not guessed.
		`select v from t join u on true`:                   "?",
		`select * from t, u`:                               "?",
		`select t.v from t where t.k in (select k from u)`: "?:filter t.k:filter t.v",
		`select to_json(x) v from t x`:                     "?:transformation",
		`select * from t union all select * from u`:        "? ?:filter",
		`select t.v from t natural join u`:                 "? ?:filter",
		`select v from report(1)`:                          "? ?:join",
		`select app.price(a) v from t`:                     "?:transformation t.a:transformation",
		`with recursive r as (select 1 v union all select v + 1 from r) select v from r`: "? ?:filter",
	},
	"sqlserver": {
		`select top 5 v = convert(varchar(9), dateadd(day, a, [b c])) from dbo.t with (nolock)`: "t.a:transformation t.b c:transformation",
		`select a into #w from t where b = N'x' select a v from #w`:                             "#w.a t.a t.b:filter",
		`set nocount on; declare @x int = 1 select iif(a = 1, @x, b) v from t`:                  "?:transformation t.a:conditional t.b:transformation",
		`select c.v from t cross apply (select t.a + 1 v) c`:                                    "t.a:transformation",
		`if :n = 1 select a v from t else select b v from u`:                                    "? ?:filter t.a:possible u.b:possible",
		`if not exists (select 1 from u) insert u (b) values (1) select a v from t`:             "t.a",
		`drop table if exists #w select a v from t select b v from u`:                           "u.b",
		`select n 'w', b v from t order by 1`:                                                   "? ?:filter",
		`exec report :n`:                                                                        "$n:possible ? ?:filter",
	},
	"mysql": {
		`select concat(a, "b", date_add(d, interval c day)) v from t force index (i)`: "t.a:transformation t.c:transformation t.d:transformation",
		`select sql_no_cache v from t where binary a = 'x'`:                           "t.a:filter t.v",
		`select distinctrow v from t`:                                                 "t.v t.v:group",
	},
	"sqlite": {
		`select max(a, cast([b] as text)) v from main.t where c like 'x' escape '!'`: "t.a:transformation t.b:transformation t.c:filter",
		`select v, a + 1 w from t where w > 0`:                                       "?:filter t.a:possible t.v",
		`select v + 1 v from t where v > 0`:                                          "t.v:filter t.v:transformation",
		`select v, a + 1 w from (select v, a from t) where w > 0`:                    "t.a:filter t.v",
	},
}

func TestQueries(t *testing.T) {
	for kind, cases := range queries {
		for query, want := range cases {
			expect(t, build(t, querying(kind, "~"+query+"~")), query, "o.v", want)
		}
	}
	g := build(t, querying("sqlite", `"select v from t where a = " + string(n)`))
	expect(t, g, "computed", "o.v", "$n:possible ? ?:filter")
	expect(t, build(t, querying("sqlite", `"select a v" + " from t"`)), "joined", "o.v", "t.a")
}

func executing(kind, sql string) map[string]string {
	return map[string]string{"s.sql": sql, "p.pkg": "package p\n" + connection(kind) + "task s: sql {\n  connection = db\n  file = \"s.sql\"\n}"}
}

var changes = map[string]map[string][]string{
	"postgres": {
		`insert into o (v, w) select a, b from t where c`:                                          {"o.w", "t.b t.c:filter"},
		`insert into o (k, v) select k, a from t on conflict (k) do update set v = v + excluded.k`: {"o.v", "t.a t.a:transformation t.k:join t.k:transformation"},
		`update o set v = t.a from t where t.k = o.k`:                                              {"o.v", "o.k:filter t.a t.k:filter", ">t.k", "o.v:filter"},
		`update o set v = 1; delete from o using t where t.gone`:                                   {"o.v", "= t.gone:filter"},
		`create table o as select *, a + 1 b from t; select v from o`:                              {"o.v", "t.v", "o.b", "t.a:transformation"},
		`insert into o select a from t; update o set v = 1`:                                        {"o.v", "! =", ">t.a", "?:possible"},
		`create view o (v) as select a from t`:                                                     {"o.v", "t.a"},
		`insert into o (v) select a from t; insert into o select * from u`:                         {"o.v", "! t.a"},
		`insert into o (v) select a from t; select mend()`:                                         {"o.v", "! t.a"},
		`insert into o (v) select a from t; select * from app.mend()`:                              {"o.v", "! t.a"},
		`insert into o (v) select a from t; select app.mend(1)`:                                    {"o.v", "! t.a"},
		`insert into o (v) select a from t; select setval('s', 1)`:                                 {"o.v", "t.a"},
		`set search_path to s; insert into o (v) select a from t`:                                  {"o.v", "s.t.a"},
		`update o set v = 1; set search_path = s, public; update o set v = 2`:                      {"o.v", "! ="},
		`alter table w rename to t; insert into o (v) select a from t`:                             {"o.v", "! t.a"},
		`insert into o (v) select a from t; call mend()`:                                           {"o.v", "! t.a", ">t.a", "! o.v"},
		`insert into o (v) select a from t; select a from t join u on true`:                        {"o.v", "t.a", ">t.a", "! o.v"},
		`insert into o (v) select a from t; select b from t join u on true`:                        {">t.a", "o.v"},
		`insert into o (v) select a from t; create index i on o (v); truncate t; drop table u`:     {"o.v", "t.a"},
	},
	"sqlserver": {
		`update x set v = y.a from dbo.o x join t y on x.k = y.k`: {"o.v", "o.k:join t.a t.k:join"},
		`merge o using (select k, a from t) s on s.k = o.k when matched then update set v = s.a when not matched then insert (k, v) values (k, 0);`: {
			"o.v", "o.k:join t.a t.k:join", "o.k", "t.k t.k:join",
		},
		`set nocount on use x insert o (v) select a from s.t`:                     {"o.v", "x.s.t.a"},
		`insert o (v) select a from t; insert dw.dbo.t (a) select b from u`:       {"o.v", "! t.a", ">u.b", "! dw.dbo.t.a"},
		"insert o (v) select a from t\ngo\ncreate procedure p as select 1 from t": {"o.v", "t.a", ">t.a", "! o.v"},
	},
	"mysql": {
		`insert into o (v) select a from t on duplicate key update w = values(v)`: {"o.w", "t.a"},
		`use x; insert into o (v) select a from t`:                                {"o.v", "x.t.a"},
	},
}

func TestChanges(t *testing.T) {
	for kind, cases := range changes {
		for sql, want := range cases {
			expect(t, build(t, executing(kind, sql)), sql, want...)
		}
	}
}

func TestPasswordsInSQLAreMasked(t *testing.T) {
	for _, sql := range []string{
		`update o set password = 'hunter2'`,
		`update o set v = 1, pwd = N'hunter2' where k = 1`,
		`update o set v = 1 where api_token = 'hunter2'`,
		`insert into o (v) values ('host=h password=hunter2')`,
	} {
		for _, n := range build(t, executing("postgres", sql)).All().Nodes {
			if strings.Contains(n.Text, "hunter2") {
				t.Errorf("%s: the trace shows %s", sql, n.Text)
			}
		}
	}
}

func TestComputedFilesDrawWarnings(t *testing.T) {
	copying := func(name, from, to string) string {
		return fmt.Sprintf("package %s\nparam day: string\ndataflow f {\n  source s: csv {\n    %s\n    column v: int\n  }\n"+
			"  destination d: csv { path = %s }\n}", name, from, to)
	}
	for _, c := range []struct{ written, read, back, forward string }{
		{`"out/" + day + ".csv"`, `path = "out/7.csv"`, "! 7.csv.v", "! {day}.csv.v"},
		{`"out/" + day`, "path = \"out\"\nfiles = \"*.csv\"", "! *.csv.v", "! {day}.v"},
		{`"out/" + day + ".txt"`, `path = "out/7.csv"`, "7.csv.v", "{day}.txt.v"},
		{`"out/" + day + ".csv"`, `path = "7.csv"`, "7.csv.v", "{day}.csv.v"},
	} {
		g := build(t, map[string]string{"a.pkg": copying("a", `path = "in/a.csv"`, c.written), "b.pkg": copying("b", c.read, `"z/z.csv"`)})
		expect(t, g, c.written+" and "+c.read, "z.csv.v", c.back, ">a.csv.v", c.forward)
	}
}

func TestAScanSettlesNames(t *testing.T) {
	table := func(name string, columns ...string) (made scan.Table) {
		for _, column := range columns {
			made.Columns = append(made.Columns, scan.Column{Name: column})
		}
		made.Name, made.View = name, name == "seen"
		return made
	}
	tables := &scan.Database{Tables: []scan.Table{table("t", "k", "a"), table("u", "j", "b"), table("o", "v", "w"), table("seen", "s")}}
	for sql, want := range map[string]string{
		`insert into o (v) select b from t join u on k = j`:              "t.k:join u.b u.j:join",
		`insert into o select * from u union all select * from t`:        "t.k u.j",
		`insert into o (v) select a from t where k in (select j from u)`: "t.a t.k:filter u.j:filter",
		`insert into o (v) select s from seen`:                           "? seen.s",
	} {
		packages := compile(t, builtIn(), executing("sqlite", sql))
		g := lineage.Build(builtIn(), packages, lineage.Options{Scan: func(string, string) *scan.Database { return tables }})
		expect(t, g, sql, "o.v", want)
	}
}

// Whatever is left of a statement once words are dropped, doubled or swapped, it is traced to an end.
func TestMangledSQL(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []string{"postgres", "sqlserver", "mysql", "sqlite"} {
		files := executing(kind, "select 1")
		packages := compile(t, builtIn(), files)
		var samples []string
		for _, cases := range queries {
			samples = slices.AppendSeq(samples, maps.Keys(cases))
		}
		for _, cases := range changes {
			samples = slices.AppendSeq(samples, maps.Keys(cases))
		}
		slices.Sort(samples)
		split := strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ")
		for range 1000 {
			words := strings.Fields(split.Replace(samples[random.IntN(len(samples))]))
			for range 1 + random.IntN(3) {
				i, j := random.IntN(len(words)), random.IntN(len(words))
				words = [][]string{words[:i+1], slices.Concat(words[:i+1], words[j:]), slices.Concat(words[:i], words[j:j+1], words[i+1:])}[random.IntN(3)]
			}
			files["s.sql"] = strings.Join(words, " ")
			if _, err := lineage.Build(builtIn(), packages, lineage.Options{}).All().Picture().DOT(); err != nil {
				t.Fatalf("%s: %v", files["s.sql"], err)
			}
		}
	}
}

func TestDeepAndDoublingSQL(t *testing.T) {
	deep := "insert into o (v) select " + strings.Repeat("(", 5000) + "a" + strings.Repeat(")", 5000) + " from t; update o set v = 1"
	expect(t, build(t, executing("sqlite", deep)), "deep", "o.v", "! =")
	for item, want := range map[string]string{"x.a + y.a a": "t.a t.a:transformation", "*": "! ="} {
		doubling := "with c0 as (select a from t)"
		for i := range 60 {
			doubling += fmt.Sprintf(", c%d as (select %s from c%d x, c%[3]d y)", i+1, item, i)
		}
		g := build(t, executing("sqlite", doubling+" insert into o (v) select a from c60 union all select a from t; update o set v = 1"))
		expect(t, g, item, "o.v", want)
	}
}

// A file of SQL is traced in every encoding that a run reads.
func TestSavedFormsOfSQL(t *testing.T) {
	const query = "insert into o (n) select id from sale"
	little, big := "\xff\xfe", "\xfe\xff"
	for _, r := range query {
		little, big = little+string(r)+"\x00", big+"\x00"+string(r)
	}
	for about, saved := range map[string]string{"a byte-order mark": "\ufeff" + query, "UTF-16LE": little, "UTF-16BE": big} {
		pkg := "package p\n" + connection("sqlite") + "task t: sql {\n connection = db\n file = \"q.sql\"\n}\n"
		expect(t, build(t, map[string]string{"p.pkg": pkg, "q.sql": saved}), about, "o.n", "sale.id")
	}
}
