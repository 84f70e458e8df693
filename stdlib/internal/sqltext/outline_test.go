package sqltext

import (
	"reflect"
	"testing"

	"pkgflow/compiler/spec"
)

func TestOutline(t *testing.T) {
	type outline = spec.SQLOutline
	changes := func(table string, whole bool) []spec.TableChange {
		return []spec.TableChange{{Table: table, Whole: whole}}
	}
	for text, want := range map[string]outline{
		"":                                                 {},
		"SELECT TOP 5 * FROM t":                            {Select: true, Stars: []int{13}},
		"select t.*, a * b from t":                         {Select: true, Stars: []int{9}},
		"select count(*), '* from t' from t":               {Select: true},
		"select * from (select a from t) x":                {Select: true},
		"with x as (select 1) select * from x":             {Select: true},
		"select a from t where exists (select * from u)":   {Select: true},
		"create table u as select * from t":                {},
		"select * into u from t":                           {Select: true},
		"exec report":                                      {},
		"create temp table w (a int); delete from w":       {},
		"truncate table s.t":                               {Changes: changes("s.t", true)},
		"delete from t":                                    {Changes: changes("t", true)},
		"delete from t where a = :a;":                      {Changes: changes("t", false), SetMode: "delete"},
		"delete from t where a < :a":                       {Changes: changes("t", false)},
		"update t set a = a + :a where k = :k":             {Changes: changes("t", false)},
		"update [t] set a = :a where k = :k and j = :j":    {Changes: changes("[t]", false), SetMode: "update"},
		"insert into t (a, b) values (:a, :r.b)":           {Changes: changes("t", false), SetMode: "insert"},
		"insert into t values (:a) on conflict do nothing": {Changes: changes("t", false)},
		"alter role r password 'x'":                        {Passwords: [][2]int{{22, 25}}},
		"select 1 from t where password = 'x'":             {Select: true},
	} {
		if got := Outliner(spec.SQLSyntax{Brackets: true})(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}
