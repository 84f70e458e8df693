package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The catalog has the runs of packages × nights real runs, of which each package's first fails, and then copies of those.
const (
	catalogRuns     = 100_000
	catalogPackages = 20
	catalogNights   = 5
)

// reportCatalog times pkgrun history and the web page on a large catalog, in each kind of store.
func reportCatalog(b *bench, name string) error {
	dir, err := os.MkdirTemp(b.Data, name)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	dsn, err := postgresDSN()
	if err != nil {
		return err
	}
	if err := dropCatalog(dsn); err != nil {
		return err
	}
	for _, store := range []struct{ kind, state, driver, dsn string }{
		{"sqlite", filepath.Join(dir, "state"), "sqlite3", filepath.Join(dir, "state", "state.db")},
		{"postgres", dsn, "pgx", dsn + "&search_path=pkg_state"},
	} {
		if err := errors.Join(b.runNights(dir, store.state), multiplyRuns(store.driver, store.dsn)); err != nil {
			return err
		}
		history, err := b.slowestHistory(store.state)
		if err != nil {
			return err
		}
		pages, err := b.timePages(store.state)
		if err != nil {
			return err
		}
		fmt.Printf("%s store=%s runs=%d slowest_history_milliseconds=%.0f %s\n", name, store.kind, catalogRuns, 1000*history, pages)
	}
	return dropCatalog(dsn)
}

// dropCatalog leaves the server as other workloads expect it: the copies hold the numbers that their runs would get.
func dropCatalog(dsn string) error {
	db, err := sql.Open("pgx", dsn)
	if err != nil {
		return err
	}
	_, err = db.Exec("DROP SCHEMA IF EXISTS pkg_state CASCADE")
	return errors.Join(err, db.Close())
}

func (b *bench) runNights(dir, state string) error {
	text, err := os.ReadFile(b.source("catalog.pkg"))
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "sales.csv"), []byte("id,qty\n1,2\n"), 0o666)); err != nil {
		return err
	}
	for n := range catalogNights * catalogPackages {
		name, first := fmt.Sprint("nightly_", n%catalogPackages), n < catalogPackages
		source := strings.ReplaceAll(string(text), "nightly", name) + fmt.Sprintf("// edit %d\n", n/catalogPackages)
		if err := os.WriteFile(filepath.Join(dir, name+".pkg"), []byte(source), 0o666); err != nil {
			return err
		}
		_, _, err := measure(dir, []string{"XDG_STATE_HOME=" + dir}, b.Pkgrun, name+".pkg", "--state", state, "--set", fmt.Sprint("broken=", first))
		if err != nil && (!first || !strings.Contains(err.Error(), "the totals differ")) {
			return err
		}
	}
	return nil
}

// multiplyRuns copies the runs with all that belongs to them, and spreads them over the days up to now.
func multiplyRuns(driver, dsn string) error {
	const real, microsApart = catalogNights * catalogPackages, 86_400_000_000
	db, err := sql.Open(driver, dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	for _, table := range []string{"run", "process", "attempt", "message", "dataset", "version_use"} {
		columns, err := columnsOf(db, table)
		if err != nil {
			return err
		}
		for i, column := range columns {
			switch {
			case column == "lineage":
				columns[i] = fmt.Sprintf("lineage + n * %d", real)
			case column == "id" && table == "run":
				columns[i] = "substr(id, 1, 30) || substr(CAST(1000000 + n AS TEXT), 2)"
			case column == "started", column == "ended":
				columns[i] = fmt.Sprintf("%s - (%d - n) * %d", column, catalogRuns/real-1, int64(microsApart))
			}
		}
		_, err = db.Exec(fmt.Sprintf(`WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < %d)
			INSERT INTO %s SELECT %s FROM copies, %[2]s ORDER BY n, lineage`, catalogRuns/real, table, strings.Join(columns, ", ")))
		if err != nil {
			return err
		}
	}
	if driver == "pgx" {
		_, err = db.Exec("VACUUM ANALYZE") // as the server would have by then
	}
	return err
}

func columnsOf(db *sql.DB, table string) ([]string, error) {
	rows, err := db.Query("SELECT * FROM " + table + " LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	return columns, errors.Join(err, rows.Err())
}

// slowestHistory returns the median seconds of the slowest of several questions.
func (b *bench) slowestHistory(state string) (slowest float64, _ error) {
	for _, flags := range []string{
		"", "--latest", "--package nightly_7", "--result failed,interrupted", "--result cancelled", "--since 12h", "--since 2100-01-01", "--until 900d",
		"--package nightly_7 --result failed --since 300d --until 200d", "--package nightly_7 --result succeeded,failed --until 2000-01-01",
	} {
		var seconds []float64
		for range b.Runs {
			c, _, err := measure("", nil, b.Pkgrun, append([]string{"history", "--state", state}, strings.Fields(flags)...)...)
			if err != nil {
				return 0, err
			}
			seconds = append(seconds, c.seconds)
		}
		slowest = max(slowest, median(seconds))
	}
	return slowest, nil
}
