package lsp

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pkgflow/compiler/scan"
	"pkgflow/compiler/types"
)

// raw lets a text in backticks have its own, as ~.
func raw(text string) string { return strings.ReplaceAll(text, "~", "`") }

func project(t *testing.T) *editor {
	return newEditor(t, "common.pkg", `connection db: sqlite { path = "a.db" }
schema Sale {
  // How many were sold.
  column qty: int
  column "Order ID": int
  column day: date { format = "dd/MM/yyyy" }
}
func twice(n: int): int = n * 2
subflow doubled {
  param by: int = 2
  input given { column qty: int }
  transform more: derive { column more = qty * by }
}
`, "child.pkg", raw(`package child
import "common.pkg"
param limit: int = 1
output total: int = 0
task clear: sql {
  connection = db
  file = "clear.sql"
  into = [total]
}
`), "clear.sql", "-- é😀\r\nselect '😀', :limit\r\n", "child_test.pkg", `test small {
  set limit = 2
  replace clear
  expect total = 0
}
`, "main.pkg", raw(`package main
import "common.pkg"
var n: int = 0
var spare: int = 0
task call: package {
  path = "child.pkg"
  set limit = len("😀") + n
}
dataflow load {
  after call when call.total > 0
  source sales: csv {
    path = "in.csv"
    schema = Sale
  }
  transform scaled: doubled { by = 3 }
  transform priced: derive {
    column amount = twice(qty) + row["Order ID"]
    column tax = amount / 5
  }
  transform parts: split { case big = amount > 9 }
  destination facts: table {
    from parts.big
    connection = db
    table = "fact"
    column amount: int
    column id = row["Order ID"]
  }
}
dataflow copy {
  source stores: table {
    connection = db
    table = "store"
    column code: int
  }
  transform more: derive { column extra = code }
  destination out: csv { path = "out.csv" }
}
group report {
  after load
  var inner: int = 1
  task note: sql {
    connection = db
    query = ~select :n, :inner, :load.parts.big.rows~
  }
}
`))
}

func TestRename(t *testing.T) {
	for _, c := range []struct{ file, piece, name, want string }{
		{"main.pkg", "set li‸mit", "most", "param most: int|set most = len|select '😀', :most|set most = 2"},
		{"main.pkg", "var ‸n:", "count_", `var count_: int|len("😀") + count_|select :count_, :inner`},
		{"child.pkg", "output ‸total", "sum_", "output sum_|into = [sum_]|call.sum_ > 0|expect sum_ = 0"},
		{"child.pkg", "task ‸clear", "wipe", "task wipe|replace wipe"},
		{"common.pkg", "func ‸twice", "double", "func double|= double(qty)"},
		{"common.pkg", "param ‸by", "factor", "param factor|qty * factor|{ factor = 3 }"},
		{"main.pkg", "dataflow ‸load", "fill", "dataflow fill|after fill|:fill.parts.big.rows"},
		{"main.pkg", "case ‸big", "large", "case large|from parts.large|:load.parts.large.rows"},
		{"main.pkg", "column ‸amount =", "net", "column net = twice|tax = net / 5|big = net > 9|column amount: int = net"},
		{"main.pkg", "twice(‸qty)", "units", `column units: int { header = "qty" }|{ column units: int }|units * by|twice(units)`},
		{"main.pkg", `+ row["Or‸der ID"]`, "id_", `column id_: int { header = "Order ID" }|+ row["id_"]|id = row["id_"]`},
		{"common.pkg", "column ‸day", "sold", `column sold: date {|header = "day"|format = "dd/MM/yyyy"|  }`},

		{"main.pkg", "column ‸code", "x", "refused: stores finds the column by this name"},
		{"main.pkg", "column ‸extra", "x", "refused: out writes every column under its name"},
		{"main.pkg", "column ‸id", "x", "refused: it names a column that facts writes"},
		{"main.pkg", "column ‸tax", "qty", "refused: it meets a column of that name"},
		{"main.pkg", "var ‸inner", "n", "refused: would stand for something else"},
		{"main.pkg", "var ‸n:", "spare", "refused: is given twice"},
		{"main.pkg", "var ‸n:", "not", "refused: reserved word"},
		{"common.pkg", "func ‸twice", "len", "refused: cannot rename"},
	} {
		t.Run(c.piece, func(t *testing.T) {
			e := project(t)
			at, old := e.point(c.file, c.piece), maps.Clone(e.texts)
			at["newName"] = c.name
			var edit workspaceEdit
			err := e.ask("textDocument/rename", at, &edit)
			if reason, refused := strings.CutPrefix(c.want, "refused: "); refused {
				if err == nil || !strings.Contains(err.Error(), reason) {
					t.Fatalf("got %v, want %s", err, reason)
				}
				return
			}
			e.must(err)
			e.apply(edit)
			var changed []string
			for name, text := range e.texts {
				changed = append(changed, slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line != "  }" && slices.Contains(strings.Split(old[name], "\n"), line) })...)
			}
			for want := range strings.SplitSeq(c.want, "|") {
				if !strings.Contains(strings.Join(changed, "\n"), want) {
					t.Errorf("no %q in %q", want, changed)
				}
			}
		})
	}
}

func TestCompletion(t *testing.T) {
	e := project(t)
	whole := e.texts["main.pkg"]
	for _, c := range []struct{ old, typed, want, unwanted string }{
		{"task call: package {", "task call: pa‸ {", "package sql", "csv"},
		{"schema = Sale", "del‸", "delimiter column", "path task"},
		{"schema = Sale", "schema = ‸", "Sale", "n"},
		{`table = "fact"`, `mode = "up‸`, "upsert insert", "n"},
		{`table = "fact"`, `key = [‸`, "amount tax", "n"},
		{"tax = amount / 5", "tax = round(‸", `qty more amount n twice upper row["Order_ID"]`, "tax inner code"},
		{"tax = amount / 5", `tax = row["‸`, "Order_ID", "n"},
		{"from parts.big", "from parts.‸", "big errors", "sales"},
		{"from parts.big", "from ‸", "parts sales", "facts"},
		{"after load", "after ‸", "load call", "report note"},
		{"call.total > 0", "call.‸", "total succeeded", "limit"},
		{"set limit = len", "set ‸\n//", "limit", "n"},
		{":load.parts.big.rows", ":load.parts.‸", "big rows", "n"},
		{":inner", ":i‸", "inner n system", "upper"},
		{"var n: int", "var n: ‸", "decimal Sale", "spare"},
		{"{ by = 3 }", "{ ‸ }", "by from", "column"},
	} {
		var items []completionItem
		e.must(e.ask("textDocument/completion", e.open("main.pkg", strings.Replace(whole, c.old, c.typed, 1)), &items))
		var got []string
		for _, item := range items {
			got = append(got, strings.ReplaceAll(strings.TrimSuffix(item.TextEdit.NewText, " = "), " ", "_"))
		}
		has := func(name string) bool { return slices.Contains(got, name) }
		if slices.ContainsFunc(strings.Fields(c.want), func(name string) bool { return !has(name) }) || slices.ContainsFunc(strings.Fields(c.unwanted), has) {
			t.Errorf("%q: got %v, want %s and not %s", c.typed, got, c.want, c.unwanted)
		}
	}
}

func TestCompletionFromScan(t *testing.T) {
	database := &scan.Database{Dialect: "sqlite", Tables: []scan.Table{{Name: "sale", Columns: []scan.Column{{Name: "qty", Declared: "INTEGER", Type: types.Of(types.Int)}}}}}
	e := newEditor(t, "db.scan", string(scan.Encode(database)))
	const head = "package p\nconnection db: sqlite {\n  scan = \"db.scan\"\n}\ndataflow d {\n  source s: table {\n    connection = db\n    table = "
	for typed, want := range map[string]string{`"s‸`: "sale", "\"sale\"\n    column ‸": "qty: int"} {
		var items []completionItem
		if e.must(e.ask("textDocument/completion", e.open("p.pkg", head+typed), &items)); len(items) != 1 || items[0].TextEdit.NewText != want {
			t.Errorf("%s: got %+v, want %s", typed, items, want)
		}
	}
}

func TestLookingUp(t *testing.T) {
	e := project(t)
	for piece, want := range map[string]string{
		"twice(q‸ty)": "column qty: int\n```\n\nHow many were sold.", "tw‸ice(": "func twice(n: int): int", "l‸en(": "len(",
		"sales: c‸sv": "source csv", `ta‸ble = "fact"`: "table: string",
	} {
		var shown hover
		if e.must(e.ask("textDocument/hover", e.point("main.pkg", piece), &shown)); !strings.Contains(shown.Contents.Value, want) {
			t.Errorf("hover at %s: got %q, want %q", piece, shown.Contents.Value, want)
		}
	}
	brief := func(l location) string {
		return fmt.Sprintf("%s:%d:%d", filepath.Base(l.URI), l.Range.Start.Line, l.Range.Start.Character)
	}
	for piece, want := range map[string]string{"twice(q‸ty)": "common.pkg:3:9", "call.‸total": "child.pkg:3:7", `"chi‸ld.pkg"`: "child.pkg:0:0"} {
		var found location
		if e.must(e.ask("textDocument/definition", e.point("main.pkg", piece), &found)); brief(found) != want {
			t.Errorf("definition of %s: got %s, want %s", piece, brief(found), want)
		}
	}
	var found []location
	e.must(e.ask("textDocument/references", e.point("child.pkg", "param ‸limit"), &found))
	var got []string
	for _, l := range found {
		got = append(got, brief(l))
	}
	if want := []string{"child_test.pkg:1:6", "clear.sql:1:14", "main.pkg:6:6"}; !slices.Equal(got, want) {
		t.Errorf("references: got %v, want %v", got, want)
	}
	var outline []outlineEntry
	e.must(e.ask("textDocument/documentSymbol", e.point("main.pkg", "‸"), &outline))
	if len(outline) != 7 || outline[4].Children[0].Detail != "source csv" {
		t.Errorf("outline: %+v", outline)
	}
	var help signatureHelp
	e.must(e.ask("textDocument/signatureHelp", e.open("a.pkg", "let a = round(max([1, 2]), ‸"), &help))
	if len(help.Signatures) == 0 || !strings.HasPrefix(help.Signatures[0].Label, "round(") || help.ActiveParameter != 1 {
		t.Errorf("signature: %+v", help)
	}
}

func TestEditsKeepTheirPlace(t *testing.T) {
	e := newEditor(t)
	at := e.open("a.pkg", "\uFEFFlet a = \"😀\" + ‸nope\r\nlet b = a\r\n")
	start := at["position"].(position)
	end := position{0, start.Character + len("nope")}
	if found := e.diagnostics("a.pkg"); len(found) != 1 || found[0].Range != (textRange{start, end}) {
		t.Fatalf("got %+v, want one at %v", found, start)
	}
	at["contentChanges"] = []object{{"range": textRange{start, end}, "text": `"x"`}, {"range": textRange{position{1, 8}, position{1, 99}}, "text": "\"é\" +\r\n c"}}
	e.tell("textDocument/didChange", at)
	if found := e.diagnostics("a.pkg"); len(found) != 1 || found[0].Range.Start != (position{2, 1}) {
		t.Fatalf("got %+v, want one at c", found)
	}
	var edits []textEdit
	e.must(e.ask("textDocument/formatting", e.open("a.pkg", "\uFEFFlet  a=\"😀\"\r\n"), &edits))
	if e.apply(workspaceEdit{map[string][]textEdit{e.uri("a.pkg"): edits}}); e.texts["a.pkg"] != "\uFEFFlet a = \"😀\"\r\n" {
		t.Errorf("formatted: %q", e.texts["a.pkg"])
	}
}

func TestUnsavedLibrary(t *testing.T) {
	e := newEditor(t, "lib.pkg", "let a = 1\n")
	e.open("p.pkg", "package p\nimport \"lib.pkg\"\ntask t: log { message = string(a) }\n")
	clean := e.diagnostics("p.pkg")
	at := e.open("lib.pkg", "let b = 1\n")
	broken := e.diagnostics("p.pkg")
	e.tell("textDocument/didClose", at)
	if again := e.diagnostics("p.pkg"); len(clean) != 0 || len(broken) != 1 || len(again) != 0 {
		t.Errorf("got %v, then %v, then %v", clean, broken, again)
	}
}

func TestQuickFixes(t *testing.T) {
	e := newEditor(t)
	for text, want := range map[string]string{
		`task t: log { ‸mesage = "a" }`:                             `task t: log { message = "a" }`,
		"task t: log {\n  ‸level = \"warnin\"\n  message = \"\"\n}": "task t: log {\n  level = \"warning\"\n  message = \"\"\n}",
		`task ‸t: log { level = "info" }`:                           "task t: log {\n  message = \"\"\n  level = \"info\"\n}",
		`‸tsak t: log { message = "a" }`:                            `task t: log { message = "a" }`,
		"task t: log { message = \"a\" }\n  var ‸idle: int = 0":     "task t: log { message = \"a\" }\n  // pkgc:ignore unused-variable: \n  var idle: int = 0",
	} {
		var actions []codeAction
		if e.must(e.ask("textDocument/codeAction", e.open("p.pkg", "package p\n"+text), &actions)); len(actions) == 0 {
			t.Errorf("no fix for %s", text)
		} else if e.apply(*actions[0].Edit); e.texts["p.pkg"] != "package p\n"+want {
			t.Errorf("got %q, want %q", e.texts["p.pkg"], want)
		}
	}
}
