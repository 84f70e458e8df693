package sqltext

import (
	"strings"
	"testing"

	"pkgflow/compiler/spec"
)

func TestTouched(t *testing.T) {
	check := func(syntax spec.SQLSyntax, cases map[string]string) {
		for text, want := range cases {
			touched := Tables(text, syntax)
			got := strings.Join(touched.Read, " ") + ">" + strings.Join(touched.Written, " ")
			if touched.More {
				got += "+"
			}
			if got != want {
				t.Errorf("%s: got %s, want %s", text, got, want)
			}
		}
	}
	check(postgres, map[string]string{
		`select x, y from dw."a b" p, (b join c on f(u, v)), d where 'from e' in (z, w) order by x, y`: `dw."a b" b c d>`,
		`select extract(year from d), a is distinct from b from t join u using (k, l), T for update`:   "t u>",
		`select (select 1 from a), b from (select * from c) s where exists (select 1 from d)`:          "a c d>",
		`with o as (select * from o), p (x) as (select 1 from o) select * from p, q`:                   "o q>",
		`with recursive r as (select 1 from t union all select 1 from r) select * from r`:              "t>",
		`select * from unnest(a) u, lateral generate_series(1, 2), (values (1), (x)) v`:                ">",
		`select * from report(1)`: ">+",
		`insert into a (x) select x from b on conflict (x) do update set x = 1, y = 2`:                     "b>a",
		`update a set x = 1, y = 2 from b, c; delete from d using e where f`:                               "b c e>a d",
		`merge into a using b on c when matched then update set x = 1, y = 2 when not matched then delete`: "b>a",
		`merge into a using (select 1 from b) s on c when not matched then insert values (1)`:              "b>a",
		`truncate table a, b; drop table if exists c; create table d as select * from e`:                   "e>a b c d",
		`create table a (b int references c on delete cascade on update cascade)`:                          ">a",
		`select a into b from c; create view v as select * from d; grant update on e to f`:                 "c>b",
		`create temp table w as select * from a; insert into b select * from w`:                            "a>b",
		`with gone as (delete from a returning *) insert into b select * from gone`:                        ">a b",
		`select load_all(1)`: ">+", `select app.f(a) from t`: "t>+", `select now(); select f(a) from t`: "t>",
		`update s.a set x = (s.f(1))`: ">s.a+", `insert into s.a (x) select 1; create index on s.a (x)`: ">s.a",
		`delete from a; set search_path to s; delete from a using p.b; reset search_path; delete from c`:            "p.b>a s.a c",
		`alter table s.a rename to b; alter table c rename column x to y; alter table d attach partition e default`: ">s.a s.b c d e",
		`rename table a to b, c to a`: ">a b c",
		`call load(1)`:                ">+", `do $$ begin end $$`: ">+", `select 'a`: ">+", `copy a from stdin`: ">a", ``: ">",
	})
	check(sqlServer, map[string]string{
		"update s set x = 1 from dbo.sale s join c on 1 = 1 delete top (5) from d":  "dbo.sale c>dbo.sale d",
		"select * into #w from a with (nolock) insert b select * from #w, @v, x..y": "a x..y>b",
		"declare c cursor for select a from t fetch next from c into @a":            "t>",
		"create procedure p as delete from a\ngo\ninsert into [b c] exec p":         ">[b c]+",
		"delete from a use [x] insert s.b select * from c (nolock), y.s.d, #w":      "[x]..c y.s.d>a [x].s.b",
		"alter table a switch partition 2 to b partition 2":                         ">a b",
		"dbo.load_all 1": ">+",
	})
}
