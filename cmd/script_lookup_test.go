package cmd_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// The values are as SQL spells them. Few are drawn from, so that keys repeat and nearly match.
var (
	drawnNumbers = []string{"null", "0", "-1", "7", "8", "9223372036854775807"}
	drawnTexts   = []string{"null", "''", "' '", "'a'", "'A'", "'a '", "'á'", "'7'", "'07'", "'o''k'"}
	drawnAmounts = []string{"null", "7", "7.5", "-1", "0.1"}
	drawnDays    = []string{"null", "'2025-01-01'", "'2025-01-02'", "'2025-02-01'"}
	drawnMatches = []string{
		"n == R.n", "same(n, R.n)", "t == R.t", "same(t, R.t)", "same(d, R.d)", "a == R.a", "a == R.n", "n == R.a", "datetime(d) == R.d", "lower(t) == R.t",
	}
	drawnRests = []string{"", "", " and upper(t) == upper(R.t)", " and d >= R.d", " and (R.a == null or a < R.a)", " and id != R.id"}
)

// drawlookups writes fill.sql, with random rows, and p.pkg, which makes the same random lookups
// with each cache mode and writes MODE.csv.
var _ = command("drawlookups", func(ts *testscript.TestScript, _ bool, _ []string) {
	seed := fnv.New64()
	fmt.Fprint(seed, os.Getenv("PKG_TEST_SEED"))
	random := rand.New(rand.NewPCG(seed.Sum64(), 1))
	draw := func(from []string) string { return from[random.IntN(len(from))] }
	numbers, columns := drawnNumbers, "id int, n bigint, t varchar(9), a decimal(9,2), d date"
	texts, days := drawnTexts, drawnDays
	if ts.Getenv("KIND") == "sqlite" { // it keeps each value as it is given
		columns = "id, n, t collate nocase, a, d"
		numbers, texts, days = append(numbers, "'007'", "8.0"), append(texts, "7"), append(days, "' 2025-01-01'")
	}
	var fill []string
	for _, table := range []string{"known", "asked"} {
		rows := make([]string, 30)
		for i, id := range random.Perm(len(rows)) {
			rows[i] = fmt.Sprintf("(%d, %s, %s, %s, %s)", id, draw(numbers), draw(texts), draw(drawnAmounts), draw(days))
		}
		fill = append(fill, "create table "+table+" ("+columns+")", "insert into "+table+" values "+strings.Join(rows, ", "))
	}
	fill = append(fill, "create index by_number on known (n, t)", "create index by_text on known (t)")

	var matches []string
	for _, match := range drawnMatches {
		matches = append(matches, match+draw([]string{"", " and " + draw(drawnMatches)})+draw(drawnRests))
	}
	text := "package p\nimport \"warehouse.pkg\"\n" +
		"schema Row {\ncolumn id: int\ncolumn n: int?\ncolumn t: string?\ncolumn a: decimal(9,2)?\ncolumn d: date?\n}\n"
	for _, mode := range []string{"full", "partial", "none"} {
		text += "dataflow " + mode + "_cache {\n"
		for _, table := range []string{"known", "asked"} {
			text += fmt.Sprintf("source %[1]s: query {\nconnection = warehouse\nquery = `select * from %[1]s order by id desc`\nschema = Row\n}\n", table)
		}
		for i, match := range matches {
			text += fmt.Sprintf("transform l%[1]d: lookup {\nreference = known\ncache = %[2]q\nmatch = %[3]s\nkeep_unmatched = true\ncolumn found%[1]d = known.id\n",
				i, mode, strings.ReplaceAll(match, "R.", "known."))
			if mode == "partial" {
				text += fmt.Sprintf("cache_size = \"%dB\"\n", random.IntN(2000))
			}
			text += "}\n"
		}
		text += "destination out: csv { path = \"" + mode + ".csv\" }\n}\n"
	}
	ts.Check(os.WriteFile(ts.MkAbs("fill.sql"), []byte(strings.Join(fill, "\n;\n")), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("p.pkg"), []byte(text), 0o600))
})
