package main

import "fmt"

// dimensionDigest leaves out the surrogate key, which the hand-written SQL gives in no set order.
const dimensionDigest = `select count(*), sum(hashtextextended((id, name, email, city, segment, valid_from, valid_to, is_current)::text, 0)) from dim_customer`

// reportDimension loads a type 2 dimension with a fifth as many members as there are sales,
// beside hand-written staging SQL.
func reportDimension(b *bench, name string) error {
	rows := max(b.Rows/5, 1)
	script := func(file string) side {
		return func() (cost, error) {
			c, _, err := psql(b.Data, "-v", fmt.Sprint("rows=", rows), "-f", b.source(file))
			return c, err
		}
	}
	afresh := func(digest *string, load side) side {
		return func() (cost, error) {
			if _, err := script("dimension_start.sql")(); err != nil {
				return cost{}, err
			}
			c, err := load()
			if err == nil && *digest == "" {
				_, *digest, err = psql(b.Data, "-c", dimensionDigest)
			}
			return c, err
		}
	}
	if _, err := script("dimension_export.sql")(); err != nil {
		return err
	}
	var ours, theirs string
	c, err := compare(b.Runs, afresh(&ours, b.onPostgres(name, b.Data)), afresh(&theirs, script("dimension.sql")))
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
	_, _, err = psql(b.Data, "-c", "drop table dim_customer")
	return err
}
