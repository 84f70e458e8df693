package lineage_test

import (
	"strings"
	"testing"
)

// flowing has the sources a and b, then some components. Lines end at a semicolon.
func flowing(components string, more ...string) map[string]string {
	text := `package p
connection db: sqlite { path = "db" }
` + strings.Join(more, "\n") + `
dataflow f {
source b: table {; connection = db; table = "b"; column k: int; column y: int; column s: string; }
destination rest: discard
source a: table {; connection = db; table = "a"; column k: int; column x: int; column s: string; }
` + components + "\n}"
	return map[string]string{"p.pkg": strings.ReplaceAll(text, ";", "\n")}
}

const toO = `; destination o: table {; connection = db; table = "o"; }`

func from(output, table string) string {
	return "; destination " + table + ": table {; from " + output + `; connection = db; table = "` + table + `"; }`
}

func TestTransforms(t *testing.T) {
	for components, want := range map[string][]string{
		`derive {; column v = x + 1; column x = k > 0 ? v : 0; }`:                                {"o.x", "a.k:conditional a.x:transformation", "o.s", "a.s"},
		`select { column v = x }`:                                                                {"o.v", "a.x", ">a.k", ""},
		`filter { where = k > 0 }`:                                                               {"o.x", "a.k:filter a.x", ">a.k", "o.k o.k:filter o.s:filter o.x:filter"},
		`union { from a, b }`:                                                                    {"o.k", "a.k b.k", "o.y", "b.y"},
		`merge {; from a, b; by = k; }`:                                                          {"o.s", "a.k:sort a.s b.k:sort b.s"},
		`sort { by = [desc(k)] }`:                                                                {"o.x", "a.k:sort a.x"},
		`aggregate {; by = k; column v = sum(x * 2); column n = count(); }`:                      {"o.v", "a.k:group a.x:aggregation", "o.n", "= a.k:group"},
		`join {; from a, b; match = k == b.k; column y = b.y; }`:                                 {"o.y", "a.k:join b.k:join b.y", "o.x", "a.k:join a.x b.k:join"},
		`lookup {; reference = b; match = k == b.k; keep_unmatched = true; column y = b.y; }`:    {"o.y", "a.k:join b.k:join b.y", "o.x", "a.x"},
		`pivot {; by = k; key = s; value = x; column v: int?; }`:                                 {"o.v", "a.k:group a.s:conditional a.x"},
		`unpivot {; columns = [k, x]; keep_nulls = true; }`:                                      {"o.value", "a.k a.x", "o.name", "="},
		`number { by = k }`:                                                                      {"o.row_number", "a.k:group", "o.x", "a.x"},
		`running {; by = k; column v = sum(x); }`:                                                {"o.v", "a.k:group a.x:aggregation", "o.x", "a.x"},
		`expand { list = [{v: x, w: k}] }`:                                                       {"o.v", "a.k:join a.x:join a.x:transformation"},
		`sample { count = 1 }`:                                                                   {"o.x", "a.x"},
		`assert { unique = k }`:                                                                  {"o.x", "a.k:filter a.x"},
		`fuzzy_group {; text = s; exact = k; }`:                                                  {"o.canonical", "a.k:group a.s:transformation"},
		`fuzzy_lookup {; reference = b; text = s; reference_text = b.s; column y = b.y; }`:       {"o.y", "a.s:join b.s:join b.y"},
		`import_column {; folder = "in"; file = s; }`:                                            {"o.content", "*.content a.s:join"},
		`process {; command = ["cat"]; column x: int; }`:                                         {"o.x", "? a.k:possible a.s:possible a.x:possible"},
		`command {; connection = db; query = "select z v from c where j = :k"; column v: int; }`: {"o.v", "a.k:filter c.j:filter c.z", "o.x", "a.x"},
	} {
		expect(t, build(t, flowing("transform t: "+components+toO)), components, want...)
	}
}

func TestOutputsAndDestinations(t *testing.T) {
	const table = `destination o: table {; connection = db; table = "o"; `
	for components, want := range map[string][]string{
		`transform t: split {; case p = k > 0; case q = x > 0; }` + from("t.p", "p") + from("t.q", "q"): {
			"p.s", "a.k:filter a.s", "q.s", "a.k:filter a.s a.x:filter",
		},
		`transform t: lookup {; reference = b; match = k == b.k; column s = b.s; }` + toO + from("t.no_match", "n"): {
			"o.s", "a.k:join b.k:join b.s", "n.s", "a.k:join a.s b.k:join",
		},
		`transform t: delta {; reference = b; key = k; }` + from("t.new", "n") + from("t.changed", "c") + from("t.unchanged", "u") + from("t.deleted", "d"): {
			"c.x", "a.k:join a.s:filter a.x b.k:join b.s:filter", "d.s", "a.k:join b.k:join b.s",
		},
		`transform t: derive { column x = int(s) }` + toO + from("t.errors", "e"): {
			"e.x", "a.s:filter a.x", "e.error_data", "a.s:filter a.s:transformation",
		},
		table + `column v = x; }`:                                                                         {"o.v", "a.x"},
		table + `mode = "update"; key = k; }`:                                                             {"o.x", "a.k:join a.x o.k:join", "o.k", ""},
		table + `mode = "delete"; key = k; column k = x; }`:                                               {"o.k", "a.x:join"},
		`destination o: profile { path = "o.json" }`:                                                      {"o.json.x", "a.x:aggregation"},
		`destination o: export_column {; folder = "out"; file = string(k); content = s; }`:                {"*.content", "a.k:group a.s"},
		`destination o: dispatch {; connection = db; case p = k > 0 { query = "update o set v = :x" }; }`: {"o.v", "a.k:filter a.x"},
		`destination o: dimension {; connection = db; table = "o"; key = k; type1 = s; type2 = x; valid_from = "since"; valid_to = "till"; effective = now(); }`: {
			"o.s", "a.k:join a.s", "o.since", "= a.k:join a.x:conditional",
		},
	} {
		expect(t, build(t, flowing(components)), components, want...)
	}
}

// Each pair writes the columns k and x of the table a somewhere, and another step reads x back as v.
func TestWaysBetweenSteps(t *testing.T) {
	back := func(source string) string {
		return "dataflow g {; after f; source r: " + source + `; destination o: table {; connection = db; table = "o"; column v = x; }; }`
	}
	file := func(kind string) []string {
		return []string{kind + ` { path = "m" }`, back(kind + ` {; path = "m"; column x: int; }`), "a.x m.x"}
	}
	for _, way := range [][]string{
		file("csv"), file("excel"), file("parquet"), file("json"),
		{`xml { path = "m" }`, back(`xml {; path = "m"; element = "row"; column x: int; }`), "a.x m.x"},
		{`csv { path = "m" }`, back(`csv {; path = "m"; column x: int { header = "K" }; }`), "a.k m.K"},
		{`csv {; path = "m"; header = false; }`, back(`csv {; path = "m"; header = false; column x: int; }`), "a.k m.x"},
		{`excel {; path = "m"; header = false; }`, back(`excel {; path = "m"; header = false; column x: int; }`), "a.k m.x"},
		{`fixed {; path = "m"; column k: int { width = 2 }; column x: int { width = 3 }; }`, back(`fixed {; path = "m"; column x: int { width = 2 }; }`), "a.k m.x"},
		{`csv { path = "m.csv" }`, back(`csv {; path = "."; files = "*.csv"; column x: int; }`), "*.csv.x a.x m.csv.x"},
		{`csv { path = "m" }`, `task c: move {; path = "m"; to_folder = "done"; };` + back(`csv {; path = "done/m"; column x: int; }`), "a.x m.x"},
		{`csv { path = "m" }`, `task c: gzip { path = "m" };` + back(`csv {; path = "m.gz"; column x: int; }`), "a.x m.gz.x m.x"},
		{`csv { path = "m" }`, `task c: bulk_insert {; connection = db; table = "o"; path = "m"; column v: int { header = "x" }; }`, "a.x m.x"},
		{`csv { path = "m" }`, back(`csv {; path = "m"; header = false; column x: int; }`), "! m.x"},
		{`csv { path = "m" }`, `task c: bulk_insert {; connection = db; table = "o"; path = "m"; mode = "delete"; key = [v]; column v: int { header = "x" }; }`, "a.x:join m.x:join"},
		{`discard`, `task x: bulk_export {; connection = db; table = "a"; path = "m"; header = false; };` + back(`csv {; path = "m"; header = false; column x: int; }`), "! m.x"},
		{`cache { connection = c }`, `connection c: cache { name = "c" };` + back(`cache {; connection = c; column x: int; }`), "a.x c.x"},
		{`recordset {; into = all; column k; column x; }`, `schema R {; column k: int; column x: int; }; var all: list<R> = [];` + back(`rows { values = all }`), "a.x"},
		{`recordset {; into = all; column k; column x; }`, `schema R {; column k: int; column x: int; }; var all: list<R> = []
		  foreach e: r in all {; after f; task i: sql {; connection = db; query = "insert into o (v) values (:r.x)"; }; }`, "a.x"},
		{`watermark {; connection = db; name = "w"; value = x; since = w; }; destination z: table {; from a; connection = db; table = "z"; }`,
			`var w: int? = null; task r: watermark {; connection = db; name = "w"; into = w; }; task i: sql {; after r; connection = db; query = "insert into o (v) values (:w)"; }`,
			"a.x:aggregation pkg_watermark.w"},
		{`discard`, `var w: int = 0; var z: int = 0; task r: sql {; connection = db; query = "select k, x from a"; into = [z, w]; }
		  task m: assign {; after r; set z = w + 1; }; task i: sql {; after m; connection = db; query = "insert into o (v) values (:z)"; }`, "a.k a.x:transformation"},
		{`discard`, `task x: bulk_export {; connection = db; table = "a"; path = "m"; };` + back(`csv {; path = "m"; column x: int; }`), "a.x m.x"},
		{`discard`, `task x: bulk_export {; connection = db; query = "select k x from a"; path = "m"; };` + back(`csv {; path = "m"; column x: int; }`), "a.k m.x"},
		{`discard`, `dataflow d {; source s: table {; connection = db; table = "a"; dynamic = true; column k: int; }; destination w: csv { path = "m" }; };` +
			back(`csv {; path = "m"; column x: int; }`), "a.x m.x"},
	} {
		g := build(t, flowing("destination w: "+way[0], way[1]))
		expect(t, g, way[0]+way[1], "o.v", way[2])
	}
}

func TestExpressions(t *testing.T) {
	g := build(t, flowing(`transform t: priced { tax = rate }; transform u: derive {; column w = second(k, x) + double; column l = system.lineage; }`+toO,
		`param rate: int = 2; let double = rate * 2; func second(p: int, q: int): int = q
		 subflow priced {; param tax: int; input sales { column x: int }; transform d: derive { column v = x * tax }; }`))
	expect(t, g, "expressions", "o.v", "$rate:transformation a.x:transformation", "o.w", "$rate:transformation a.x:transformation", "o.l", "$system.lineage")
}
