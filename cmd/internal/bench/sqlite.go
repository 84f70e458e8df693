package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// sqliteDiffers counts the rows that differ. .import stores an empty field as text, and not as null.
const sqliteDiffers = `ATTACH 'expected.db' AS theirs;
	SELECT abs((SELECT count(*) FROM main.sales) - (SELECT count(*) FROM theirs.sales)) + count(*)
	FROM main.sales a JOIN theirs.sales b ON a.rowid = b.rowid
	WHERE (a.order_id, a.order_date, a.customer_id, a.product_code, a.qty, a.unit_price, a.discount, a.channel, a.note) IS NOT
		(b.order_id, b.order_date, b.customer_id, b.product_code, b.qty, b.unit_price, nullif(b.discount, ''), b.channel, nullif(b.note, ''))`

// reportSQLite loads the sales into a new file, beside sqlite3's .import.
func reportSQLite(b *bench, name string) error {
	inputs, err := b.inputs(b.Rows)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(b.Data, name)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	into := func(file string, load side) side {
		return func() (cost, error) {
			removed := os.RemoveAll(filepath.Join(dir, file))
			if _, _, err := measure(b.Source, nil, "sqlite3", filepath.Join(dir, file), ".read "+name+".sql"); err != nil || removed != nil {
				return cost{}, errors.Join(removed, err)
			}
			return load()
		}
	}
	c, err := compare(b.Runs, into("actual.db", func() (cost, error) {
		return b.pkgrun(b.Pkgrun, name, dir, "data="+inputs, "file="+filepath.Join(dir, "actual.db"))
	}), into("expected.db", func() (cost, error) {
		c, _, err := measure(inputs, nil, "sqlite3", filepath.Join(dir, "expected.db"), ".import --csv --skip 1 sales.csv sales")
		return c, err
	}))
	if err != nil {
		return err
	}
	line := fmt.Sprintf("%s rows=%d ratio=%.2f seconds=%.2f sqlite3_seconds=%.2f peak_mib=%d", name, b.Rows, c.ratio, c.ours.seconds, c.theirs.seconds, c.ours.peakMiB)
	if _, differing, err := measure(dir, nil, "sqlite3", "actual.db", sqliteDiffers); err != nil || strings.TrimSpace(differing) != "0" {
		fmt.Println(line, "result=DIFFERS")
		return errors.Join(err, fmt.Errorf("the tables of %s differ", name))
	}
	fmt.Println(line, "result=same")
	return nil
}
