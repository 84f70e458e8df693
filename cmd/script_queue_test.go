package cmd_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/cli"
	"pkgflow/cmd/internal/clitest"
	"pkgflow/compiler"
	"pkgflow/lang/syntax"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// cluster starts Temporal, at $TEMPORAL, and moves the state to a database of its own. $QUEUE is a
// new name, and also the parameter `queue` of each package that has one.
var _ = command("cluster", func(ts *testscript.TestScript, _ bool, _ []string) {
	provideCluster(ts.Value(testKey{}).(testscript.T), ts.Setenv, ts.Defer)
})

func provideCluster(t clitest.T, setenv func(name, value string), atEnd func(func())) (queue string) {
	queue = "q" + strings.ToLower(rand.Text()[:8])
	setenv("TEMPORAL", clitest.Temporal(t))
	state := clitest.NewWarehouse(t, "postgres", "")
	atEnd(state.Drop)
	setenv("PKG_STATE", state.DSN)
	setenv("QUEUE", queue)
	setenv("PKG_PARAM_QUEUE", queue)
	return queue
}

// worker NAME [FLAG…] starts a worker of $QUEUE, which logs to NAME.log and lasts until the script
// ends. Its process's ID is in NAME.pid.
var _ = command("worker", func(ts *testscript.TestScript, _ bool, args []string) {
	const start = `pkgrun worker --temporal $TEMPORAL --queue $QUEUE --name "$0" "$@" >"$0.log" 2>&1 & echo $! >"$0.pid"`
	ts.Check(ts.Exec("sh", append([]string{"-c", start}, args...)...))
	id, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0] + ".pid")))
	ts.Check(err)
	process, err := os.FindProcess(id)
	ts.Check(err)
	ts.Defer(func() { _ = process.Kill() }) // it may have ended
})

// awaitline FILE PATTERN waits for a command in the background to write something.
var _ = command("awaitline", func(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[1]+" in "+args[0], func() bool {
		text, _ := os.ReadFile(ts.MkAbs(args[0])) // it may not be there yet
		return regexp.MustCompile(args[1]).Match(text)
	})
})

// TestQueued runs the scripts of the control flow again, with each loop, dataflow and child package
// that may go to a queue sent to one. A line `# not queued: FILE, REASON` leaves a file as it is.
func TestQueued(t *testing.T) {
	t.Parallel()
	catalog := newRegistry(t).Catalog()
	for _, area := range []string{"control", "handlers", "children", "transactions"} {
		for _, script := range glob(t, filepath.Join("../testdata/script", area, "*.txtar")) {
			text := readFile(t, script)
			if updating() {
				continue
			}
			kind := ""
			if kinds := databasesOf(text); kinds != nil {
				kind = kinds[0]
			}
			t.Run(area+"/"+strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
				t.Parallel()
				runScript(t, script, kind, "", func(env *testscript.Env) error {
					queue, sent := provideCluster(env.T(), env.Setenv, env.Defer), 0
					env.Setenv("PKG_TEST_QUEUE", queue)
					for _, file := range glob(t, filepath.Join(env.WorkDir, "*.pkg")) {
						if !strings.Contains(text, "\n# not queued: "+filepath.Base(file)) {
							sent += addQueues(t, compiler.New(catalog, nil), file, queue)
						}
					}
					if sent == 0 {
						env.T().Skip("it has no step that can go to a queue")
					}
					return nil
				})
			})
		}
	}
}

// addQueues writes `queue` before the closing brace of each step that compiles with it, so every line keeps its number.
func addQueues(t *testing.T, c *compiler.Compiler, file, queue string) (added int) {
	text := readFile(t, file)
	tree, _ := syntax.Parse(file, []byte(text))
	var ends []int
	var visit func([]*syntax.Statement)
	visit = func(body []*syntax.Statement) {
		for _, s := range body {
			sendable := slices.Contains([]syntax.Keyword{syntax.Foreach, syntax.While, syntax.Dataflow}, s.Keyword) || s.Kind.Text == "package"
			if visit(s.Body); sendable && s.BodySpan.End.Line > s.BodySpan.Start.Line {
				ends = append(ends, s.BodySpan.End.Offset-1)
			}
		}
	}
	visit(tree.Statements)
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Error(err)
		}
	}
	for _, end := range slices.Backward(ends) {
		tried := fmt.Sprintf("%squeue = %q %s", text[:end], queue, text[end:])
		write(tried)
		if pkg, _, _ := c.Compile(file); pkg != nil {
			text, added = tried, added+1
		}
	}
	write(text)
	return added
}

// pkgrun is the command. Under TestQueued a run has a worker beside it, which shares only Temporal and the state store with it.
func pkgrun(registry *plugin.Registry, args []string) int {
	queue := os.Getenv("PKG_TEST_QUEUE")
	if queue == "" || !strings.HasSuffix(args[0], ".pkg") || slices.Contains(args, "--validate") {
		return cli.Pkgrun(registry, args)
	}
	temporal := []string{"--temporal", os.Getenv("TEMPORAL")}
	worker := append([]string{"worker", "--queue", queue, "--slots", "16", "--log-level", "none"}, temporal...)
	for i, arg := range args[1:] {
		if name, value, _ := strings.Cut(arg, "="); args[i] == "--set" {
			_ = os.Setenv("PKG_PARAM_"+strings.ToUpper(name), value) // only a bad name fails, which the run reports
		} else if args[i] == "--config" {
			worker = append(worker, "--config", arg)
		}
	}
	go cli.Pkgrun(registry, worker)
	return cli.Pkgrun(registry, append(args, temporal...))
}

var _ = program("pkgrun", func() { cli.Main(pkgrun, stdlib.Extensions()...) })
