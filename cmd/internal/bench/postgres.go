package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// salesDigest is the same for the same rows in any order.
const salesDigest = `select count(*), sum(hashtextextended(s::text, 0)) from sales s`

// reportPostgres loads sales.csv into an empty table, beside psql's \copy, and reads it back.
func reportPostgres(b *bench, name string) error {
	dir, err := b.inputs(b.Rows)
	if err != nil {
		return err
	}
	var ours, theirs string
	c, err := compare(b.Runs,
		b.fillSales(dir, &ours, b.onPostgres(name, dir)),
		b.fillSales(dir, &theirs, func() (cost, error) {
			c, _, err := psql(dir, "-c", `\copy sales from 'sales.csv' (format csv, header)`)
			return c, err
		}))
	if err != nil {
		return err
	}
	line := fmt.Sprintf("%s rows=%d ratio=%.2f seconds=%.2f psql_seconds=%.2f peak_mib=%d",
		name, b.Rows, c.ratio, c.ours.seconds, c.theirs.seconds, c.ours.peakMiB)
	if ours != theirs {
		fmt.Println(line, "result=DIFFERS")
		return fmt.Errorf("the tables of %s differ: %s and %s", name, ours, theirs)
	}
	read, err := b.onPostgres(name+"_read", dir)()
	if err != nil {
		return err
	}
	line += fmt.Sprintf(" read_seconds=%.2f read_peak_mib=%d", read.seconds, read.peakMiB)
	if b.Scale > 0 {
		load, read, err := b.postgresAtScale(name)
		if err != nil {
			return err
		}
		line += fmt.Sprintf(" peak_mib_%[1]dx=%[2]d read_peak_mib_%[1]dx=%[3]d", b.Scale, load.peakMiB, read.peakMiB)
	}
	fmt.Println(line, "result=same")
	_, _, err = psql(dir, "-c", "drop table sales")
	return err
}

func (b *bench) onPostgres(name, dir string) side {
	return func() (cost, error) {
		dsn, err := postgresDSN()
		if err != nil {
			return cost{}, err
		}
		c, err := b.pkgrun(b.Pkgrun, name, dir, "data="+dir, "dsn="+dsn)
		return c, errors.Join(err, os.RemoveAll(filepath.Join(dir, actual("postgres"))))
	}
}

// fillSales makes the table anew before each load. It takes the digest after the first.
func (b *bench) fillSales(dir string, digest *string, load side) side {
	return func() (cost, error) {
		if _, _, err := psql(dir, "-f", b.source("postgres.sql")); err != nil {
			return cost{}, err
		}
		c, err := load()
		if err == nil && digest != nil && *digest == "" {
			_, *digest, err = psql(dir, "-c", salesDigest)
		}
		return c, err
	}
}

func (b *bench) postgresAtScale(name string) (load, read cost, err error) {
	dir, err := b.inputs(b.Rows * b.Scale)
	if err == nil {
		load, err = b.fillSales(dir, nil, b.onPostgres(name, dir))()
	}
	if err == nil {
		read, err = b.onPostgres(name+"_read", dir)()
	}
	return load, read, err
}
