// Bench runs the workloads of testdata/bench through pkgrun and what it is measured against,
// in turn, and prints how they compare. docs/performance.md gives the method.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"

	"pkgflow/cmd/internal/clitest"
)

// A workload prints one line of figures.
type workload struct {
	name   string
	report func(b *bench, name string) error
}

var workloads = []workload{
	{"copy", besideDuckDB{streams: true}.report},
	{"enrich", besideDuckDB{streams: true}.report},
	{"sort", besideDuckDB{ordered: true}.report},
	{"sort_spill", reportSortSpill},
	{"aggregate", besideDuckDB{}.report},
	{"wide", besideDuckDB{ownInput: true}.report},
	{"quoted", besideDuckDB{ownInput: true}.report},
	{"text", besideDuckDB{ownInput: true}.report},
	{"digits", besideDuckDB{ownInput: true}.report},
	{"bad", besideDuckDB{ownInput: true}.report},
	{"reference", besideDuckDB{ownInput: true}.report},
	{"small", besideDuckDB{ownInput: true, folders: true}.report},
	{"scaling", reportScaling},
	{"postgres", reportPostgres},
	{"upsert", reportUpsert},
	{"sqlite", reportSQLite},
	{"dimension", reportDimension},
	{"checkpoints", reportCheckpoints},
	{"recording", reportRecording},
	{"catalog", reportCatalog},
	{"queue", reportQueue},
	{"loop", reportLoop},
	{"empty", reportEmpty},
	{"lsp", reportLanguageServer},
	{"check", reportCheck},
}

type bench struct {
	Names  []string `arg:"" optional:"" help:"The workloads to run; by default all."`
	Rows   int      `default:"5000000" env:"ROWS" help:"Rows of sales."`
	Runs   int      `default:"5" env:"RUNS" help:"Pairs of runs for each workload."`
	Scale  int      `default:"10" env:"SCALE" help:"Measure memory again at this many times the rows; 0 does not."`
	Data   string   `type:"path" env:"DATA" help:"A folder that keeps the inputs; by default a temporary one."`
	Pkgrun string   `type:"path" default:"bin/pkgrun" help:"The program to measure."`
	Pkgc   string   `type:"path" default:"bin/pkgc" help:"The checker to measure."`
	Source string   `type:"path" default:"testdata/bench" help:"The folder of the workloads."`
}

func main() {
	clitest.ForgetCollectors()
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
	if b.Data == "" {
		if b.Data, err = os.MkdirTemp("", "pkgflow-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(b.Data)
	}
	var errs []error
	for _, w := range chosen {
		errs = append(errs, w.report(b, w.name))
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

func (b *bench) source(name string) string { return filepath.Join(b.Source, name) }
