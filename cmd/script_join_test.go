package cmd_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// The parts of a match, each as we spell it and as SQLite does.
var (
	joinedKeys = [][2]string{
		{"n == b.n", "a.n = b.n"}, {"same(n, b.n)", "a.n is b.n"}, {"t == b.t", "a.t = b.t"},
		{"same(t, b.t) and n == b.n", "a.t is b.t and a.n = b.n"}, {"id == b.v + 1", "a.id = b.v + 1"},
	}
	joinedRests = [][2]string{
		{"", ""}, {" and v != b.v", " and a.v <> b.v"}, {" and v >= b.v and (b.id == null or v < b.id)", " and a.v >= b.v and a.v < b.id"},
	}
)

// drawjoins writes p.pkg, with random joins and lookups of two tables. It sets $FILL to SQL that
// fills those with random rows, most of one key, and $WANT to a query that gives the same result.
var _ = command("drawjoins", func(ts *testscript.TestScript, _ bool, _ []string) {
	seed := fnv.New64()
	fmt.Fprint(seed, os.Getenv("PKG_TEST_SEED"))
	random := rand.New(rand.NewPCG(seed.Sum64(), 2))
	draw := func(from ...string) string { return from[random.IntN(len(from))] }
	fill, text := "", "package p\nconnection w: sqlite { path = \"w.db\" }\ndataflow load {\n"
	for _, table := range []string{"a", "b"} {
		rows := make([]string, 24)
		for id := range rows {
			rows[id] = fmt.Sprintf("(%d, %s, %s, nullif(%d, 0))", id, draw("null", "1", "1", "1", "2", fmt.Sprint(random.IntN(9))),
				draw("null", "''", "'x'", "'X'", "'x '", "'"+table+"'"), random.IntN(12))
		}
		fill += fmt.Sprintf("create table %s (id, n, t, v); insert into %[1]s values %s;", table, strings.Join(rows, ", "))
		text += fmt.Sprintf("source %s: query {\nconnection = w\nquery = \"select * from %[1]s order by id\"\n"+
			"column id: int?\ncolumn n: int?\ncolumn t: string?\ncolumn v: int?\n}\n", table)
	}
	var names, queries []string
	for _, kind := range []string{"inner", "left", "full", "lookup"} {
		for _, rest := range joinedRests {
			key, name := joinedKeys[random.IntN(len(joinedKeys))], fmt.Sprint("j", len(names)+10)
			head := fmt.Sprintf("join {\nfrom a, b\ntype = %q", kind)
			query := fmt.Sprintf("select '%s' j, a.id x, b.id y from a %s join b on %s", name, kind, key[1]+rest[1])
			if kind == "lookup" {
				head = "lookup {\nfrom a\nreference = b\nkeep_unmatched = true"
				query = fmt.Sprintf("select '%s', a.id, (select min(b.id) from b where %s) from a", name, key[1]+rest[1])
			}
			text += fmt.Sprintf("transform %s: %s\nmatch = %s\ncolumn j = %[1]q\ncolumn y = b.id\n}\n", name, head, key[0]+rest[0])
			names, queries = append(names, name), append(queries, query)
		}
	}
	text += "transform every: union { from " + strings.Join(names, ", ") + " }\ndestination out: csv {\npath = \"out.csv\"\n" +
		"header = false\ndelimiter = \"|\"\ncolumn j\ncolumn x = id ?? -1\ncolumn z = y ?? -1\n}\n}\n"
	ts.Check(os.WriteFile(ts.MkAbs("p.pkg"), []byte(text), 0o600))
	ts.Setenv("FILL", fill)
	ts.Setenv("WANT", "select j, ifnull(x, -1), ifnull(y, -1) from ("+strings.Join(queries, " union all ")+") order by j, x nulls last, y")
})
