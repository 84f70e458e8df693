// Bench runs the workloads of testdata/bench through pkgrun and DuckDB in turn, and prints
// how they compare. docs/performance.md gives the method.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"
)

// A workload is NAME.pkg, which writes actual-NAME.csv, and NAME.sql, which writes
// expected-NAME.csv.
type workload struct {
	name string
	// ordered is set if the SQL fixes the order of rows, which must then agree too.
	ordered bool
	// streams is set if memory should not grow with the rows, which a larger input tests.
	streams bool
}

var workloads = []workload{
	{name: "copy", streams: true},
	{name: "enrich", streams: true},
}

type bench struct {
	Names  []string `arg:"" optional:"" help:"The workloads to run; by default all."`
	Rows   int      `default:"5000000" env:"ROWS" help:"Rows of sales."`
	Runs   int      `default:"5" env:"RUNS" help:"Pairs of runs for each workload."`
	Scale  int      `default:"10" env:"SCALE" help:"Measure memory again at this many times the rows; 0 does not."`
	Data   string   `type:"path" env:"DATA" help:"A folder that keeps the inputs; by default a temporary one."`
	Pkgrun string   `type:"path" default:"bin/pkgrun" help:"The program to measure."`
	Source string   `type:"path" default:"testdata/bench" help:"The folder of the workloads."`
}

func main() {
	var b bench
	kong.Parse(&b).FatalIfErrorf(b.run())
}

func (b *bench) run() error {
	chosen, err := choose(b.Names)
	if err != nil {
		return err
	}
	if b.Rows < 1 || b.Runs < 1 {
		return errors.New("ROWS and RUNS must be at least 1")
	}
	if _, err := exec.LookPath("duckdb"); err != nil {
		return errors.New("duckdb is not on PATH; install DuckDB's command line")
	}
	if b.Data == "" {
		if b.Data, err = os.MkdirTemp("", "pkgflow-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(b.Data)
	}
	var errs []error
	for _, w := range chosen {
		errs = append(errs, b.report(w))
	}
	return errors.Join(errs...)
}

func choose(names []string) ([]workload, error) {
	if len(names) == 0 {
		return workloads, nil
	}
	chosen := make([]workload, len(names))
	for i, name := range names {
		at := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no workload %q", name)
		}
		chosen[i] = workloads[at]
	}
	return chosen, nil
}

func (b *bench) report(w workload) error {
	c, err := b.compare(w)
	if err != nil {
		return err
	}
	line := fmt.Sprintf("%s rows=%d ratio=%.2f seconds=%.2f duckdb_seconds=%.2f peak_mib=%d duckdb_peak_mib=%d",
		w.name, b.Rows, c.ratio, c.ours.seconds, c.theirs.seconds, c.ours.peakMiB, c.theirs.peakMiB)
	if !c.same {
		fmt.Println(line, "result=DIFFERS")
		return fmt.Errorf("the results of %s differ; set DATA to keep the files", w.name)
	}
	if w.streams && b.Scale > 0 {
		peak, err := b.peakAtScale(w)
		if err != nil {
			return err
		}
		line += fmt.Sprintf(" peak_mib_%dx=%d", b.Scale, peak)
	}
	fmt.Println(line, "result=same")
	return nil
}

func (b *bench) source(name string) string { return filepath.Join(b.Source, name) }
