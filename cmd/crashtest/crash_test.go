package crashtest

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"pkgflow/cmd/cli"
	"pkgflow/cmd/internal/clitest"
	"pkgflow/stdlib"
)

func TestMain(m *testing.M) {
	testscript.Main(clitest.Unobserved(m), map[string]func(){"pkgrun": func() { cli.Main(cli.Pkgrun, stdlib.Extensions()...) }})
}

type scenario struct {
	file string
	kind string
	// want and duration are those of a run that was left alone.
	want     map[string]string
	duration time.Duration
}

// setting returns the words after "name:" in the scenario's comment.
func (s scenario) setting(t *testing.T, name string) []string {
	archive, err := txtar.ParseFile(s.file)
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(archive.Comment), "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(line)
}

func (s scenario) kinds(t *testing.T) []string {
	if kinds := s.setting(t, "databases"); len(kinds) > 0 {
		return kinds
	}
	return clitest.Kinds
}

func TestCrashes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not tell a killed process from one that failed")
	}
	files, err := filepath.Glob("../../testdata/crash/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no scenarios", err)
	}
	for _, file := range files {
		for _, kind := range (scenario{file: file}).kinds(t) {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+kind, func(t *testing.T) {
				t.Parallel()
				s := scenario{file: file, kind: kind}
				s.runAlone(t)
				t.Run("points", s.crashAtPoints)
				t.Run("random", s.killAtRandom)
			})
		}
	}
}

func (s *scenario) runAlone(t *testing.T) {
	tr := newTrial(t, *s)
	began := time.Now()
	tr.resume(disturbance{})
	s.duration, s.want = time.Since(began), tr.outcome()
	for _, expected := range s.setting(t, "lines") {
		name, lines, _ := strings.Cut(expected, "=")
		if got := strconv.Itoa(strings.Count(s.want[name], "\n")); got != lines {
			t.Errorf("an undisturbed run gives %s %s lines, want %s", name, got, lines)
		}
	}
}

// crashAtPoints stops a run each time that it passes a point, so every pass is followed by a
// resume. Where a resumed run passes the point before it gets any further, the next goes on to
// a later pass.
func (s *scenario) crashAtPoints(t *testing.T) {
	for _, point := range s.setting(t, "points") {
		t.Run(point, func(t *testing.T) {
			tr, crashes := newTrial(t, *s), 0
			for ; tr.resume(disturbance{crashAt: fmt.Sprint(point, ":", 1+crashes/2)}) && !tr.succeeded(); crashes++ {
			}
			if crashes == 0 {
				t.Fatal("the run never passed the point")
			}
			tr.demand(s.want)
		})
	}
}

func (s *scenario) killAtRandom(t *testing.T) {
	wanted := 4
	if kills, err := strconv.Atoi(os.Getenv("PKG_TEST_KILLS")); err == nil {
		wanted = kills
	}
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(os.Getenv("PKG_TEST_SEED")+t.Name()))), 0))
	kills, trials := 0, 0
	for ; kills < wanted; trials++ {
		t.Run(strconv.Itoa(trials), func(t *testing.T) {
			tr := newTrial(t, *s)
			// Each process has longer than the last, so that one gets through on a slow machine too.
			for reach := s.duration / 2; ; reach += s.duration / 8 {
				d := disturbance{killAfter: 1 + time.Duration(random.Int64N(int64(reach))), batchRows: random.IntN(400)}
				if !tr.resume(d) {
					break
				}
				if kills++; tr.succeeded() {
					break
				}
			}
			tr.demand(s.want)
		})
		if t.Failed() {
			return
		}
	}
	t.Logf("%d kills in %d runs lost and repeated nothing", kills, trials)
}
