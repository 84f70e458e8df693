package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cost is that of a whole process.
type cost struct {
	seconds float64
	peakMiB int64
}

type comparison struct {
	ratio        float64
	ours, theirs cost
	same         bool
}

func (w workload) actual() string   { return "actual-" + w.name + ".csv" }
func (w workload) expected() string { return "expected-" + w.name + ".csv" }

// compare runs the two in pairs, so that a change in the machine's load falls on both.
func (b *bench) compare(w workload) (comparison, error) {
	dir, err := b.inputs(b.Rows)
	if err != nil {
		return comparison{}, err
	}
	var ratios []float64
	var ours, theirs []cost
	for range b.Runs {
		removed := errors.Join(os.RemoveAll(filepath.Join(dir, w.actual())), os.RemoveAll(filepath.Join(dir, w.expected())))
		our, ourErr := b.pkgrun(w, dir)
		their, _, theirErr := measure(dir, nil, "duckdb", "-f", b.source("sources.sql"), "-f", b.source(w.name+".sql"))
		if err := errors.Join(removed, ourErr, theirErr); err != nil {
			return comparison{}, err
		}
		ratios, ours, theirs = append(ratios, our.seconds/their.seconds), append(ours, our), append(theirs, their)
	}
	same, err := sameResult(w, dir)
	return comparison{median(ratios), typical(ours), typical(theirs), same}, err
}

func (b *bench) peakAtScale(w workload) (int64, error) {
	dir, err := b.inputs(b.Rows * b.Scale)
	if err != nil {
		return 0, err
	}
	c, err := b.pkgrun(w, dir)
	return c.peakMiB, errors.Join(err, os.RemoveAll(filepath.Join(dir, w.actual())))
}

func (b *bench) pkgrun(w workload, dir string) (cost, error) {
	c, _, err := measure(dir, []string{"PKG_STATE=" + filepath.Join(dir, "state")}, b.Pkgrun, b.source(w.name+".pkg"), "--set", "data="+dir)
	return c, err
}

// inputs returns a folder of generated files. It has its name only once they are whole.
func (b *bench) inputs(rows int) (string, error) {
	dir := filepath.Join(b.Data, strconv.Itoa(rows))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	partial := dir + ".partial"
	if err := os.MkdirAll(partial, 0o777); err != nil {
		return "", err
	}
	if _, _, err := measure(partial, []string{"ROWS=" + strconv.Itoa(rows)}, "duckdb", "-f", b.source("generate.sql")); err != nil {
		return "", err
	}
	return dir, os.Rename(partial, dir)
}

// sameResult compares the text of every value.
func sameResult(w workload, dir string) (bool, error) {
	columns := "*"
	if w.ordered {
		columns = "row_number() OVER (), *"
	}
	rows := func(file string) string {
		return fmt.Sprintf(`SELECT %s FROM read_csv('%s', all_varchar = true, quote = '"')`, columns, file)
	}
	query := fmt.Sprintf("SELECT count(*) FROM ((%[1]s EXCEPT ALL %[2]s) UNION ALL (%[2]s EXCEPT ALL %[1]s))", rows(w.actual()), rows(w.expected()))
	_, output, err := measure(dir, nil, "duckdb", "-csv", "-noheader", "-c", query)
	words := strings.Fields(output)
	return len(words) > 0 && words[len(words)-1] == "0", err
}

func measure(dir string, env []string, program string, args ...string) (cost, string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return cost{}, "", fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return cost{time.Since(start).Seconds(), peakBytes(cmd.ProcessState) >> 20}, string(output), nil
}

// typical has the median time and the highest peak.
func typical(costs []cost) (all cost) {
	var seconds []float64
	for _, c := range costs {
		seconds, all.peakMiB = append(seconds, c.seconds), max(all.peakMiB, c.peakMiB)
	}
	all.seconds = median(seconds)
	return all
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
