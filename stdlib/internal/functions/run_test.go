package functions_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pkgflow/cmd/cli"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// preamble declares what the manual's examples use.
const preamble = `package examples
max_errors = 0
connection db: sqlite { path = "examples.db" }
var s: string = "a b"
var t: string = " "
var n: int = 2
var k: int = 1
var x: decimal(9,2) = 1.25
var d: datetime = datetime("2025-03-04 10:30")
var e: datetime = datetime("2025-04-01")
var maybe: string? = null
`

// run runs a package whose task tK logs expression K, and returns all that is logged.
func run(t *testing.T, expressions []string) string {
	t.Helper()
	dir := t.TempDir()
	source := preamble
	for k, e := range expressions {
		source += fmt.Sprintf("task t%d: log { message = \"gives \" + (string(%s) ?? \"null\") }\n", k, e)
	}
	must(t, os.Mkdir(filepath.Join(dir, "in"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "in", "a.csv"), []byte("id\n"), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "examples.pkg"), []byte(source), 0o644))
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	must(t, err)
	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	defer log.Close()

	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr) // the command logs there
	os.Stderr = log
	t.Setenv("PKG_STATE", filepath.Join(dir, "state"))
	cli.Pkgrun(registry, []string{filepath.Join(dir, "examples.pkg")})
	logged, err := os.ReadFile(log.Name())
	must(t, err)
	return string(logged)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectLogged checks that the task of each expression logs a line with the text beside it.
func expectLogged(t *testing.T, cases [][2]string) {
	t.Helper()
	expressions := make([]string, len(cases))
	for k, c := range cases {
		expressions[k] = c[0]
	}
	log := run(t, expressions)
	if strings.Contains(log, ": error[") {
		t.Fatal(log)
	}
	for k, c := range cases {
		lines := strings.Join(regexp.MustCompile(fmt.Sprintf(`.*\bt%d: .*\n`, k)).FindAllString(log, -1), "")
		if !strings.Contains(lines, c[1]) {
			t.Errorf("%s: want %q in\n%s", c[0], c[1], lines)
		}
	}
}

func expectTrue(t *testing.T, expressions []string) {
	t.Helper()
	cases := make([][2]string, len(expressions))
	for k, e := range expressions {
		cases[k] = [2]string{e, "gives true\n"}
	}
	expectLogged(t, cases)
}
