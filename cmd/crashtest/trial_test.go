package crashtest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"pkgflow/cmd/internal/clitest"
	"pkgflow/runtime/catalog"
)

// trial is one copy of a scenario, with a warehouse and a state store of its own.
type trial struct {
	t          *testing.T
	dir, state string
	log        bytes.Buffer
}

func newTrial(t *testing.T, s scenario) *trial {
	t.Helper()
	archive, err := txtar.ParseFile(s.file)
	if err != nil {
		t.Fatal(err)
	}
	tr := &trial{t: t, dir: t.TempDir()}
	warehouse := clitest.NewWarehouse(t, s.kind, tr.dir)
	t.Cleanup(warehouse.Drop)
	// So both kinds of state store are tried.
	if tr.state = filepath.Join(tr.dir, "state"); s.kind == "postgres" {
		tr.state = warehouse.DSN
	}
	archive.Files = append(archive.Files, txtar.File{Name: "warehouse.pkg", Data: []byte(warehouse.Library())})
	// A file tables.KIND.sql, or else tables.sql, makes the tables; a line `;` parts its statements.
	for _, name := range []string{"tables." + s.kind + ".sql", "tables.sql"} {
		if i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
			for statement := range strings.SplitSeq(string(archive.Files[i].Data), "\n;\n") {
				if _, err := warehouse.DB.Exec(statement); err != nil {
					t.Fatal(name, ": ", err)
				}
			}
			break
		}
	}
	for n := 1; n <= inboxFiles; n++ {
		archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprintf("inbox/%d.csv", n), Data: sales(n)})
	}
	if err := txtar.Write(archive, tr.dir); err != nil {
		t.Fatal(err)
	}
	return tr
}

const inboxFiles, rowsPerFile = 3, 900

// sales has unreadable rows, which a source rejects, and repeated ids, which a table does.
func sales(file int) []byte {
	text := []byte("id,customer,amount\n")
	for row := 1; row <= rowsPerFile; row++ {
		id, amount := file*10000+row, fmt.Sprintf("%d.%02d", row*7%500, row%100)
		if row%97 == 0 {
			amount = "lots"
		}
		if row%211 == 0 {
			id -= 2
		}
		text = fmt.Appendf(text, "%d,%d,%s\n", id, (row*31+file)%(40*file), amount)
	}
	return text
}

// disturbance is what befalls one process.
type disturbance struct {
	killAfter time.Duration
	crashAt   string
	batchRows int
}

// run reports whether the process was killed. Any other failure fails the test.
func (tr *trial) run(d disturbance, args ...string) (killed bool) {
	tr.t.Helper()
	fmt.Fprintf(&tr.log, "--- pkgrun %v %+v\n", args, d)
	cmd := exec.Command("pkgrun", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = tr.dir, &tr.log, &tr.log
	cmd.Env = append(os.Environ(), "PKG_STATE="+tr.state, "XDG_STATE_HOME="+tr.dir, "PKG_CRASH_AT="+d.crashAt,
		fmt.Sprint("PKG_BATCH_ROWS=", max(d.batchRows, 50)), "GORACE=atexit_sleep_ms=0")
	if err := cmd.Start(); err != nil {
		tr.t.Fatal(err)
	}
	if d.killAfter > 0 {
		defer time.AfterFunc(d.killAfter, func() { _ = cmd.Process.Kill() }).Stop()
	}
	err := cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && !exit.Exited() {
		return true
	}
	if err != nil {
		tr.t.Fatalf("%v\n%s", err, &tr.log)
	}
	return false
}

func (tr *trial) resume(d disturbance) (killed bool) {
	tr.t.Helper()
	return tr.run(d, "main.pkg", "--resume", "--log-level", "warning")
}

// succeeded tells a process that was killed as it exited from one that had work left.
func (tr *trial) succeeded() bool {
	before := tr.log.Len()
	tr.run(disturbance{}, "history", "--limit", "1")
	return strings.Contains(tr.log.String()[before:], " succeeded ")
}

// recorded returns what the catalog says that the run read and how many rows it wrote.
func (tr *trial) recorded() string {
	store, err := catalog.Open(tr.t.Context(), tr.state)
	if err != nil {
		tr.t.Fatal(err)
	}
	defer store.Close()
	runs, err := store.Runs(tr.t.Context(), catalog.Filter{})
	if err != nil || len(runs) != 1 {
		tr.t.Fatalf("the runs are %v (%v), want one", runs, err)
	}
	datasets, err := store.Datasets(tr.t.Context(), runs[0], 0)
	if err != nil {
		tr.t.Fatal(err)
	}
	lines := []string{fmt.Sprint("rows ", runs[0].RowsWritten)}
	for _, d := range datasets {
		if !d.Written {
			lines = append(lines, d.Step+" "+filepath.Base(d.Name))
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}

// outcome returns every file below out, hidden ones too, once the tables are among them.
func (tr *trial) outcome() map[string]string {
	tr.t.Helper()
	recorded := tr.recorded()
	tr.run(disturbance{}, "dump.pkg", "--log-level", "warning")
	files, out := map[string]string{"the catalog": recorded}, os.DirFS(filepath.Join(tr.dir, "out"))
	err := fs.WalkDir(out, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(out, name)
		files[name] = string(data)
		return err
	})
	if err != nil {
		tr.t.Fatal(err)
	}
	return files
}

func (tr *trial) demand(want map[string]string) {
	tr.t.Helper()
	got := tr.outcome()
	if gotNames, wantNames := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); !slices.Equal(gotNames, wantNames) {
		tr.t.Fatalf("the files are %v, want %v\n%s", gotNames, wantNames, &tr.log)
	}
	for name := range want {
		gotLines, wantLines := strings.Split(got[name], "\n"), strings.Split(want[name], "\n")
		for i := range max(len(gotLines), len(wantLines)) {
			if i >= min(len(gotLines), len(wantLines)) || gotLines[i] != wantLines[i] {
				tr.t.Fatalf("%s has %d lines, want %d, and differs at line %d: %q, want %q\n%s", name, len(gotLines), len(wantLines),
					i+1, gotLines[min(i, len(gotLines)-1)], wantLines[min(i, len(wantLines)-1)], &tr.log)
			}
		}
	}
}
