package sqltext

import (
	"slices"
	"testing"

	"pkgflow/compiler/spec"
)

var bracketed = spec.SQLSyntax{Brackets: true}

func TestNest(t *testing.T) {
	for query, want := range map[string][2]string{
		"select a from (select a from t order by a) x;":   {"select a from (select a from t order by a) x", ""},
		"select a, b from t order by [a] desc, 2;":        {"select a, b from t ", "[a] desc, 2"},
		"select a from t order by a limit 5":              {"select a from t order by a limit 5", "a"},
		"select top 5 a from t order by a":                {"select top 5 a from t order by a", "a"},
		"select a from t order by t.a":                    {},
		"select a from t order by lower(a)":               {},
		"select a from t order by case when a then 1 end": {},
		"select a from t order by":                        {},
	} {
		inner, order, ok := Nest(query, bracketed)
		if [2]string{inner, order} != want || ok != (want[0] != "") {
			t.Errorf("%s: got %q, %q, %v", query, inner, order, ok)
		}
	}
}

func TestTables(t *testing.T) {
	read := TablesRead("select x, y from dw.[a b] p, (b join c on f(u, v)), d where 'from e' in (z, w) order by x, y", bracketed)
	if !slices.Equal(read, []string{"dw.[a b]", "b", "c", "d"}) {
		t.Errorf("read %q", read)
	}
	changed := TablesChanged("update a set x = (select y from kept); delete from dw.b; insert into c select * from kept", bracketed)
	for table, want := range map[string]bool{"a": true, "dw.b": true, "c": true, "kept": false} {
		if slices.Contains(changed, table) != want {
			t.Errorf("%s: changed %q", table, changed)
		}
	}
}
