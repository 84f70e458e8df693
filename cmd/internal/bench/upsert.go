package main

import "fmt"

const upsertRows = 1_000_000

// reportUpsert brings a table up to date with sales.csv, beside hand-written staging SQL.
func reportUpsert(b *bench, name string) error {
	rows := min(b.Rows, upsertRows)
	dir, err := b.inputs(rows)
	if err != nil {
		return err
	}
	var ours, theirs string
	fromStale := func(digest *string, upsert side) side {
		return func() (cost, error) {
			if _, _, err := psql(dir, "-f", b.source("upsert_table.sql")); err != nil {
				return cost{}, err
			}
			c, err := upsert()
			if err == nil && *digest == "" {
				_, *digest, err = psql(dir, "-c", salesDigest)
			}
			return c, err
		}
	}
	c, err := compare(b.Runs, fromStale(&ours, b.onPostgres(name, dir)), fromStale(&theirs, func() (cost, error) {
		c, _, err := psql(dir, "-f", b.source(name+".sql"))
		return c, err
	}))
	if err != nil {
		return err
	}
	line := fmt.Sprintf("%s rows=%d ratio=%.2f seconds=%.2f psql_seconds=%.2f peak_mib=%d",
		name, rows, c.ratio, c.ours.seconds, c.theirs.seconds, c.ours.peakMiB)
	if ours != theirs {
		fmt.Println(line, "result=DIFFERS")
		return fmt.Errorf("the tables of %s differ: %s and %s", name, ours, theirs)
	}
	fmt.Println(line, "result=same")
	_, _, err = psql(dir, "-c", "drop table sales")
	return err
}
