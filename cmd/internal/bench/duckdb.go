package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// besideDuckDB is a workload of NAME.pkg, which writes actual-NAME.csv, and NAME.sql, which
// writes expected-NAME.csv.
type besideDuckDB struct {
	// ordered is set if the SQL fixes the order of rows, which must then agree too.
	ordered bool
	// streams is set if memory should not grow with the rows, which a larger input tests.
	streams bool
	// ownInput is set if NAME_input.sql makes NAME.csv from the sales. With folders, that and both results are folders of files.
	ownInput, folders bool
}

func actual(name string) string   { return "actual-" + name + ".csv" }
func expected(name string) string { return "expected-" + name + ".csv" }

func (w besideDuckDB) report(b *bench, name string) error {
	dir, err := b.inputs(b.Rows)
	if err == nil && w.ownInput {
		err = w.makeInput(b, name, dir)
	}
	if err != nil {
		return err
	}
	c, err := compare(b.Runs, b.fileToFile(b.Pkgrun, name, dir), func() (cost, error) {
		removed := os.RemoveAll(filepath.Join(dir, expected(name)))
		if w.folders && removed == nil {
			removed = os.Mkdir(filepath.Join(dir, expected(name)), 0o777)
		}
		c, _, err := measure(dir, nil, "duckdb", "-f", b.source("sources.sql"), "-f", b.source(name+".sql"))
		return c, errors.Join(removed, err)
	})
	if err != nil {
		return err
	}
	line := fmt.Sprintf("%s rows=%d ratio=%.2f seconds=%.2f duckdb_seconds=%.2f peak_mib=%d duckdb_peak_mib=%d",
		name, b.Rows, c.ratio, c.ours.seconds, c.theirs.seconds, c.ours.peakMiB, c.theirs.peakMiB)
	if same, err := w.sameResult(name, dir); err != nil || !same {
		fmt.Println(line, "result=DIFFERS")
		return errors.Join(err, fmt.Errorf("the results of %s differ; set DATA to keep the files", name))
	}
	if w.streams && b.Scale > 0 {
		peak, err := b.peakAtScale(name)
		if err != nil {
			return err
		}
		line += fmt.Sprintf(" peak_mib_%dx=%d", b.Scale, peak)
	}
	fmt.Println(line, "result=same")
	return nil
}

func (w besideDuckDB) makeInput(b *bench, name, dir string) error {
	whole := filepath.Join(dir, name+".whole")
	if _, err := os.Stat(whole); err == nil {
		return nil
	}
	if w.folders {
		if err := os.MkdirAll(filepath.Join(dir, name+".csv"), 0o777); err != nil {
			return err
		}
	}
	if _, _, err := measure(dir, nil, "duckdb", "-bail", "-f", b.source("sources.sql"), "-f", b.source(name+"_input.sql")); err != nil {
		return err
	}
	return os.WriteFile(whole, nil, 0o666)
}

// fileToFile runs a workload whose last output is removed first.
func (b *bench) fileToFile(program, name, dir string) side {
	return func() (cost, error) {
		removed := os.RemoveAll(filepath.Join(dir, actual(name)))
		c, err := b.pkgrun(program, name, dir, "data="+dir)
		return c, errors.Join(removed, err)
	}
}

func (b *bench) peakAtScale(name string) (int64, error) {
	dir, err := b.inputs(b.Rows * b.Scale)
	if err != nil {
		return 0, err
	}
	c, err := b.fileToFile(b.Pkgrun, name, dir)()
	return c.peakMiB, errors.Join(err, os.RemoveAll(filepath.Join(dir, actual(name))))
}

// inputs returns a folder of generated files. It has its name only once they are whole.
func (b *bench) inputs(rows int) (string, error) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		return "", errors.New("duckdb is not on PATH; install DuckDB's command line")
	}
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
func (w besideDuckDB) sameResult(name, dir string) (bool, error) {
	columns := "*"
	if w.ordered {
		columns = "row_number() OVER (), *"
	}
	rows := func(file string) string {
		if w.folders {
			file += "/*.csv"
		}
		return fmt.Sprintf(`SELECT %s FROM read_csv('%s', all_varchar = true, quote = '"')`, columns, file)
	}
	query := fmt.Sprintf("SELECT count(*) FROM ((%[1]s EXCEPT ALL %[2]s) UNION ALL (%[2]s EXCEPT ALL %[1]s))", rows(actual(name)), rows(expected(name)))
	_, output, err := measure(dir, nil, "duckdb", "-csv", "-noheader", "-c", query)
	words := strings.Fields(output)
	return len(words) > 0 && words[len(words)-1] == "0", err
}
