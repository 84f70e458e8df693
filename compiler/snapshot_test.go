package compiler_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pkgflow/compiler"
	"pkgflow/compiler/bundle"
	"pkgflow/compiler/ir"
)

func (f files) snapshot(t testing.TB) (*bundle.Bundle, bool) {
	t.Helper()
	pkg := f.mustCompile(t)
	before := must(ir.Encode(pkg))
	stored, masked, err := compiler.New(catalog(), f.read).Snapshot("main.pkg", pkg)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(before, must(ir.Encode(pkg))) {
		t.Error("the package was changed")
	}
	return stored, masked
}

// around makes a package of some lines, with a password for each §.
func around(lines, sql, password string) files {
	return files{
		"main.pkg":  "package p\nimport \"lib/a.pkg\"\n" + strings.ReplaceAll(lines, "§", password) + "\n",
		"lib/a.pkg": "connection db: postgres { dsn = \"host=localhost\" }\n",
		"child.pkg": "package child\nparam key: secret = \"of the child\"\nparam to: string = \"\"\n",
		"a.sql":     strings.ReplaceAll(sql, "§", password),
	}
}

func dsn(value string) string { return "connection c: postgres { dsn = " + value + " }" }
func login(value string) string {
	return "connection c: postgres {\n dsn = \"host=x\"\n password = " + value + "\n}"
}
func query(value string) string { return "task t: sql {\n connection = db\n query = " + value + "\n}" }
func fetch(lines string) string {
	return "task t: http {\n url = \"https://localhost/\"\n " + lines + "\n}"
}
func run(items string) string { return "task t: exec { command = [" + items + "] }" }

const fromFile = "task t: sql {\n connection = db\n file = \"a.sql\"\n}"

// checkMasked insists that the snapshot is that of the same package with *** for its passwords.
func checkMasked(t *testing.T, lines, sql string, passwords ...string) (masked bool) {
	t.Helper()
	want := around(lines, sql, "***")
	for _, password := range passwords {
		var stored *bundle.Bundle
		stored, masked = around(lines, sql, password).snapshot(t)
		for name, text := range stored.Files {
			if string(text) != want[name] {
				t.Fatalf("with %s, %s is stored as\n%s", password, name, text)
			}
		}
		compiled := &bundle.Bundle{Main: "main.pkg", Packages: map[string]*ir.Package{"main.pkg": want.mustCompile(t)}, Files: stored.Files}
		if got := must(bundle.Encode(stored)); !bytes.Equal(got, must(bundle.Encode(compiled))) {
			t.Fatalf("with %s, the IR of\n%s\nis not that of the masked text:\n%s", password, lines, got)
		}
	}
	return masked
}

func TestSnapshotMasksPasswords(t *testing.T) {
	for _, lines := range []string{
		`param k: secret = "§"`,
		`param k: secret? = '§'`,
		"param k: secret = `§`",
		`param k: list<secret> = ["§", "§"]`,
		`var k: secret = "§" + "§"`,
		`let k: secret = "§"`,
		"param a: secret\nlet k: secret = \"§\" + a",
		"param a: secret\nlet b = \"§\" + a\nlet k: secret = b",
		"let a = \"§\"\nlet b = a\nparam on: bool = true\nvar k: secret = on ? b : \"§\"",
		"let a = \"§\"\nvar b: string(99) = a\nvar k: secret = b",
		"var k: secret = \"\"\ntask t: assign { set k = \"§\" }",
		"var a: string = \"§\"\nvar k: secret = a\ntask t: assign { set a = \"§\" }",
		"foreach f: a in [\"§\"] {\n var k: secret = a\n}",
		"task t: package {\n path = \"child.pkg\"\n set key = \"§\"\n set to = \"postgres://etl:§@x/y\"\n}",
		"func f(k: secret, s: string): string = s\nlet a = f(\"§\", \"plain\")",
		"func f(): secret = \"§\"\nlet a = f()",
		"func f(s: string): string = trim(s)\nlet a = f(\"plain\")\n" + login(`f("§")`),
		"func f(u: string, p: string): string = \"postgres://\" + u + \":\" + p + \"@x/y\"\n" + dsn(`f("etl", "§")`),
		"param a: secret?\nlet b = a ?? \"§\"\nlet c = a == \"§\"",
		`param db_password: string = "§"`,
		login(`"§"`), login(`upper("§") + "§"`), login(`env("NAME") ?? "§"`), login(`join(map(["§"], # + "§"))`),
		dsn(`"postgres://etl:§@localhost:5432/dw?application_name=a@b"`),
		dsn(`"postgres://\u00e9\x41\101\u{e9}é:§@localhost/dw"`),
		dsn("`postgres://a``b:§@localhost/dw`"),
		dsn(`"postgres://localhost/dw?password=§&user=etl"`),
		dsn(`"host=x password=§ user=etl"`), dsn(`"password=§ user=etl"`), dsn(`"host = x password = '§' user = etl"`),
		dsn(`"host=x options='a b' password = §"`),
		dsn(`"postgres://etl:" + "§" + "@x/" + "dw"`),
		"param p: string = \"§\"\nparam h: string = \"x\"\n" + dsn(`"host=" + h + " password=" + p + " user=etl"`),
		"param d: string = \"postgres://etl:§@x/y\"\n" + dsn("d"),
		`connection c: sqlserver { dsn = "Server=x;UID=a;Password=§;Database=y" }`,
		`connection c: sqlserver { dsn = "PWD=§;Server=x;UID=a" }`,
		`connection c: sqlserver { dsn = "Server=x;UID=a; PWD = {§};Database=y" }`,
		`connection c: sqlserver { dsn = "Server=x;UID=a;Password=\"§\";Database=y" }`,
		`connection c: mysql { dsn = "etl:§@tcp(localhost:3306)/dw" }`,
		fetch(`headers = {Authorization: "Bearer §", "X-Api-Key": "§", Accept: "text/csv"}`),
		fetch("body = `{\"user\": \"etl\", \"password\": \"§\"}`"), fetch(`token = "§"`),
		run(`"a", "--password=§", "--token", "§", "-v"`), run(`"sqlcmd", "-U", "sa", "-P", "§"`),
		run(`"curl", "-H", "Authorization: Basic §"`),
		query("`create user etl with password '§'`"), query(`"create user a identified by '§';\nselect 1"`),
		query("`select 1;\n exec('create login a with password = ''§''')`"),
		query("`select * from dblink('host=x password=§ user=y', 'select 1')`"),
		query(`"alter user " + quoteName(db, "a") + " password '" + "§" + "'"`),
		"// was postgres://etl:§@x/y\nparam a: int = 1",
		"subflow s {\n param k: secret = \"§\"\n input all\n transform d: derive { column h = hmac(k, \"a\") }\n}\n" +
			"dataflow f {\n source a: csv {\n path = \"a\"\n column x: int\n }\n transform b: s\n destination c: discard\n}",
	} {
		if !checkMasked(t, lines, "", "hunter2", "x", "ünter-2.hunter2hunter2") {
			t.Errorf("%s is not said to be masked", lines)
		}
	}
}

func TestSnapshotMasksAwkwardPasswords(t *testing.T) {
	checkMasked(t, `let a = ["§", "§"][0] + "§"`+"\nvar k: secret = a", "", "a")
	checkMasked(t, login(`"§" + string(1 > 2)`), "", `a\"b\\`, `\u0041\n\t`, "a // b", "é`'")
	checkMasked(t, login("`§` + string(1 > 2)"), "", "a``b", `a\`, `"`)
	checkMasked(t, login(`string(b"§")`), "", `a\xff\x00b`, "é")
	checkMasked(t, dsn(`"postgres://etl:§@x/y"`), "", "a@b", "a/b", "a:b", "a?b", "a'b", `a\"b`, `\x41\u0042`, "$a%40", "12")
	checkMasked(t, dsn(`"host=x password=§ user=y"`), "", "a;b", "a&b", `a\\ b`, "a=b", "$a")
	checkMasked(t, dsn(`"host=x password='§' user=y"`), "", "a b", `a\\'b`, "a user=b")
	checkMasked(t, `connection c: sqlserver { dsn = "Server=x;UID=a;Pwd=§;Database=y" }`, "", "a b", "a&b", "a b=c")
	checkMasked(t, `connection c: sqlserver { dsn = "Driver={SQL Server};Server=x;UID=a;Pwd={§};Database=y" }`, "", "a;b", "a}}b")
	checkMasked(t, `connection c: mysql { dsn = "etl:§@tcp(x)/y" }`, "", "a b", "a/b", "a@b:c")
	checkMasked(t, query("`alter user a password '§' valid until 'infinity'`"), "", "a''b", "a;b", " a", ", a")
}

func TestSnapshotMasksSQLFiles(t *testing.T) {
	for _, sql := range []string{
		"create table a (password text);\ncreate user etl password '§';\n",
		"select 1; -- log in with password=§\n",
		"create database scoped credential c with identity = 'a', secret = N'§';\n",
	} {
		if !checkMasked(t, fromFile, sql, "hunter2", "x") {
			t.Errorf("%s is not said to be masked", sql)
		}
	}
}

func TestSnapshotMasksWhatTheIRLacks(t *testing.T) {
	for _, lines := range []string{
		`func f(): secret = "§" + "§"`,
		`func f(): string = "postgres://etl:§@x/y"`,
		"param a: int = 1 // password = \"§\"",
		"// dsn = \"Server=x;Password=§;\"\n",
		"subflow s {\n param k: secret = `§`\n input all\n transform d: derive { column h = hmac(k, \"a\") }\n}",
	} {
		if checkMasked(t, lines, "", "hunter2", "x") {
			t.Errorf("the IR of %s is said to be masked", lines)
		}
	}
}

func TestSnapshotLeavesOrdinaryText(t *testing.T) {
	for _, lines := range []string{
		"param pw: secret\n" + login("pw"),
		"param pw: secret\nlet d = \"postgres://etl:\" + pw + \"@x/y\"\n" + dsn("d"),
		"param pw: secret\n" + dsn(`"host=x password=" + pw + " user=etl"`),
		"param pw: secret\n" + fetch(`headers = {Authorization: "Bearer " + pw}`),
		"// The password of the warehouse: ask for it.\n// password = pw\nparam password: secret = \"\"",
		"schema S {\n column password: string { header = \"Password\" }\n}",
		`task t: log { message = "the password = wrong, see https://localhost:8080/a@b or mailto:a@b" }`,
		`param plan: string = "basic plan"`,
		"param pw: string = \"a\"\n" + query("`update u set a=1, password=:pw, token = other where password = '' and b = 'c'`"),
		query("`select 'password', 'bad password' as a, 'password=' || b || 'c', password \"P\" from u where pwd=old`"),
		"let q = `update u set password=old`",
	} {
		if checkMasked(t, lines, "", "") {
			t.Errorf("%s is said to be masked", lines)
		}
	}
}

func TestSnapshotKeepsLines(t *testing.T) {
	text := "package p\r\nvar k: secret = `hunter\r\nhunter\r\nhunter` + string(123456)\r\nparam n: int = 1\r\n"
	stored, _ := files{"main.pkg": text}.snapshot(t)
	want := files{"main.pkg": "package p\nvar k: secret = `***\n\n` + string(\"***\")\nparam n: int = 1\n"}
	if got := string(stored.Files["main.pkg"]); got != want["main.pkg"] {
		t.Fatal(got)
	}
	encoded := string(must(bundle.Encode(stored)))
	if strings.Contains(encoded, "hunter") || strings.Contains(encoded, "123456") || !strings.Contains(encoded, `"line":4,"column":12`) {
		t.Error(encoded)
	}
}

func TestSnapshotHoldsOnePackage(t *testing.T) {
	f := around(fromFile+"\ntask c: package { path = \"child.pkg\" }", "\ufeffselect 1\r\n", "")
	f["lib/a.pkg"], f["b.pkg"] = f["lib/a.pkg"]+"import \"../b.pkg\"\n", "param k: secret = \"hunter2\"\n"
	stored, masked := f.snapshot(t)
	if names := slices.Sorted(maps.Keys(stored.Files)); !slices.Equal(names, []string{"a.sql", "b.pkg", "lib/a.pkg", "main.pkg"}) || len(stored.Packages) != 1 {
		t.Error(names)
	}
	if !masked || string(stored.Files["a.sql"]) != "select 1\n" || string(stored.Files["b.pkg"]) != "param k: secret = \"***\"\n" {
		t.Errorf("%s", stored.Files)
	}
	// A built file gives the same.
	built := must(bundle.Decode(must(bundle.Encode(&bundle.Bundle{Main: "main.pkg", Packages: map[string]*ir.Package{"main.pkg": f.mustCompile(t)}}))))
	again, _, err := compiler.New(catalog(), f.read).Snapshot("main.pkg", built.Packages["main.pkg"])
	if err != nil || !bytes.Equal(must(bundle.Encode(again)), must(bundle.Encode(stored))) {
		t.Errorf("a built package gives another snapshot: %v", err)
	}
	delete(f, "b.pkg")
	if _, _, err := compiler.New(catalog(), f.read).Snapshot("main.pkg", built.Packages["main.pkg"]); err == nil || !strings.Contains(err.Error(), "b.pkg") {
		t.Error(err)
	}
}

func TestSnapshotOfEveryCase(t *testing.T) {
	all := casesIn(t, "lints")
	all["valid"], all["example"] = cases(t)["valid.pkg"], example(t)
	for name, f := range all {
		if pkg, _ := f.compile(t); pkg != nil {
			stored, masked := f.snapshot(t)
			if text := fmt.Sprintf("%s %s", stored.Files, must(ir.Encode(stored.Packages["main.pkg"]))); strings.Contains(text, "hunter2") {
				t.Errorf("%s keeps a password: %s", name, stored.Files)
			}
			if name == "example" && (masked || !reflect.DeepEqual(pkg, stored.Packages["main.pkg"]) || string(stored.Files["main.pkg"]) != f["main.pkg"]) {
				t.Error("the example is changed")
			}
		}
	}
}

func BenchmarkSnapshot(b *testing.B) {
	shared := func(users int) files {
		var text strings.Builder
		text.WriteString("package p\nlet a0 = \"host=x password=hunter2 \"\n")
		for i := range 9 {
			fmt.Fprintf(&text, "let a%d = a%d + a%d\n", i+1, i, i)
		}
		for i := range users {
			fmt.Fprintf(&text, "let b%d = a9 + \"x\"\n", i)
		}
		return files{"main.pkg": text.String()}
	}
	for name, f := range map[string]files{"example": example(b), "shared-100": shared(100), "shared-1000": shared(1000)} {
		b.Run(name, func(b *testing.B) {
			c := compiler.New(catalog(), f.read)
			pkg, _, _ := c.Compile("main.pkg")
			for b.Loop() {
				if _, _, err := c.Snapshot("main.pkg", pkg); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Whatever a string holds, and however it is spelt, the masked text compiles to the masked IR.
func TestSnapshotOfRandomText(t *testing.T) {
	pieces := []string{
		"password", "PWD", "=", " = ", " ", ";", "&", "?", "'", "''", `"`, "`", `\`, "{", "}", "://", ":", "@", "@tcp(", "/", "é", "İ", "a", "1",
		"select ", "identified by ", "Authorization: Basic ", "\t", "N",
	}
	r := rand.New(rand.NewPCG(7, 8))
	for range rounds {
		var parts []string
		for range 1 + r.IntN(3) {
			text := ""
			for range r.IntN(9) {
				text += pieces[r.IntN(len(pieces))]
			}
			parts = append(parts, []string{strconv.Quote(text), strconv.QuoteToASCII(text), "`" + strings.ReplaceAll(text, "`", "``") + "`"}[r.IntN(3)])
		}
		f := files{"main.pkg": "package p\n// " + parts[0] + "\nparam n: int = 1\nlet a = " + strings.Join(parts, " + ") + " + string(n)\n"}
		stored, _ := f.snapshot(t)
		again := files{"main.pkg": string(stored.Files["main.pkg"])}.mustCompile(t)
		if !bytes.Equal(must(ir.Encode(again)), must(ir.Encode(stored.Packages["main.pkg"]))) {
			t.Fatalf("the IR does not fit\n%s\nwhich is stored for\n%s", stored.Files["main.pkg"], f["main.pkg"])
		}
	}
}
