// Package cmd_test tests pkgflow through its commands. Each testdata/script/AREA/NAME.txtar
// is the test TestScripts/AREA/NAME. One that holds a dataflow runs twice more: as NAME#01
// with batches of one row, and as NAME#02 with a size drawn from its name and PKG_TEST_SEED.
//
// One that names databases is TestScripts/AREA/KIND/NAME; see script_warehouse_test.go.
//
// PKG_UPDATE=1 rewrites the files in a script that its `cmp` lines expect.
package cmd_test

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/cli"
	"pkgflow/cmd/internal/clitest"
	"pkgflow/stdlib"
)

// programs are what scripts can `exec`, beside those on PATH. A file adds one with
//
//	var _ = program("name", main)
var programs = map[string]func(){}

var _ = program("pkgc", func() { cli.Main(cli.Pkgc, stdlib.Extensions()...) })

func program(name string, main func()) bool {
	programs[name] = main
	return true
}

// commands are the words of scripts, beside testscript's own. A file adds one with
//
//	var _ = command("name", run)
var commands = map[string]func(ts *testscript.TestScript, negated bool, args []string){}

func command(name string, run func(ts *testscript.TestScript, negated bool, args []string)) bool {
	commands[name] = run
	return true
}

func TestMain(m *testing.M) { testscript.Main(clitest.Unobserved(m), programs) }

var holdsDataflow = regexp.MustCompile(`(?m)^\s*(dataflow|example)\s`)

func TestScripts(t *testing.T) {
	areas, err := os.ReadDir("../testdata/script")
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		scripts := glob(t, filepath.Join("../testdata/script", area.Name(), "*.txtar"))
		t.Run(area.Name(), func(t *testing.T) {
			t.Parallel()
			for _, script := range scripts {
				if databasesOf(readFile(t, script)) == nil {
					runAtBatchSizes(t, script, "")
				}
			}
			for _, kind := range clitest.Kinds {
				runOnDatabase(t, scripts, kind)
			}
		})
	}
}

func runOnDatabase(t *testing.T, scripts []string, kind string) {
	scripts = slices.DeleteFunc(slices.Clone(scripts), func(script string) bool {
		return !slices.Contains(databasesOf(readFile(t, script)), kind)
	})
	if len(scripts) > 0 {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			for _, script := range scripts {
				runAtBatchSizes(t, script, kind)
			}
		})
	}
}

func runAtBatchSizes(t *testing.T, script, kind string) {
	runScript(t, script, kind, "")
	if !updating() && holdsDataflow.MatchString(readFile(t, script)) {
		runScript(t, script, kind, "1")
		runScript(t, script, kind, drawBatchRows(script))
	}
}

func updating() bool { return os.Getenv("PKG_UPDATE") != "" }

// drawBatchRows favours small sizes, which put borders inside the few rows of a script.
func drawBatchRows(script string) string {
	draw := crc32.ChecksumIEEE([]byte(os.Getenv("PKG_TEST_SEED") + filepath.Base(script)))
	return strconv.Itoa(int(2 + draw>>8%(2<<(draw%6))))
}

// testKey finds a script's testscript.T among its values.
type testKey struct{}

func runScript(t *testing.T, script, kind, batchRows string, more ...func(*testscript.Env) error) {
	testscript.Run(t, testscript.Params{
		Files:               []string{script},
		Cmds:                commands,
		Condition:           isKind(kind),
		UpdateScripts:       updating(),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			if batchRows != "" {
				env.T().Log(fmt.Sprintf("PKG_BATCH_ROWS=%s PKG_TEST_SEED=%s", batchRows, os.Getenv("PKG_TEST_SEED")))
			}
			env.Values[testKey{}] = env.T()
			root, err := filepath.Abs("..")
			env.Setenv("ROOT", root)
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("PKG_STATE", filepath.Join(env.WorkDir, ".state"))
			env.Setenv("PKG_BATCH_ROWS", batchRows)
			env.Setenv("PKG_TELEMETRY_WAIT", "1m") // a busy machine may need more than the usual second
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			if err == nil && kind != "" {
				err = provideWarehouse(env, kind)
			}
			for i := 0; i < len(more) && err == nil; i++ {
				err = more[i](env)
			}
			return err
		},
	})
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
