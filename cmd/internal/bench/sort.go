package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// reportSortSpill sorts the larger input within a small budget, and compares the result with DuckDB's.
func reportSortSpill(b *bench, name string) error {
	const workload, budget = "sort", "256MB"
	rows := b.Rows * max(b.Scale, 1)
	dir, err := b.inputs(rows)
	if err != nil {
		return err
	}
	c, _, err := measure(dir, nil, b.Pkgrun, b.source(workload+".pkg"),
		"--state", filepath.Join(dir, "state"), "--set", "data="+dir, "--memory", budget)
	if err != nil {
		return err
	}
	if _, _, err := measure(dir, nil, "duckdb", "-f", b.source("sources.sql"), "-f", b.source(workload+".sql")); err != nil {
		return err
	}
	line := fmt.Sprintf("%s rows=%d memory=%s seconds=%.2f peak_mib=%d", name, rows, budget, c.seconds, c.peakMiB)
	if same, err := (besideDuckDB{ordered: true}).sameResult(workload, dir); err != nil || !same {
		fmt.Println(line, "result=DIFFERS")
		return errors.Join(err, fmt.Errorf("the results of %s differ; set DATA to keep the files", name))
	}
	fmt.Println(line, "result=same")
	return errors.Join(os.Remove(filepath.Join(dir, actual(workload))), os.Remove(filepath.Join(dir, expected(workload))))
}
