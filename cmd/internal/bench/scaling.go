package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// reportScaling compares two cores with one, all the rows with a tenth of them, and enrich with copy.
func reportScaling(b *bench, name string) error {
	whole, err := b.inputs(b.Rows)
	if err != nil {
		return err
	}
	tenth, err := b.inputs(b.Rows / 10)
	if err != nil {
		return err
	}
	for _, work := range []string{"copy", "enrich", "aggregate", "sort"} {
		onCores := func(cores string) side {
			return func() (cost, error) {
				if err := os.RemoveAll(filepath.Join(whole, actual(work))); err != nil {
					return cost{}, err
				}
				c, _, err := measure(whole, nil, "taskset", "-c", cores, b.Pkgrun, b.source(work+".pkg"), "--state", "state", "--set", "data="+whole)
				return c, err
			}
		}
		cores, err := compare(b.Runs, onCores("0"), onCores("0,1"))
		if err != nil {
			return err
		}
		rows, err := compare(b.Runs, b.fileToFile(b.Pkgrun, work, whole), b.fileToFile(b.Pkgrun, work, tenth))
		if err != nil {
			return err
		}
		fmt.Printf("%s work=%s one_core_to_two=%.2f ten_times_the_rows=%.1f\n", name, work, cores.ratio, rows.ratio)
	}
	share, err := compare(3*b.Runs, b.fileToFile(b.Pkgrun, "copy", whole), b.fileToFile(b.Pkgrun, "enrich", whole))
	if err == nil {
		fmt.Printf("%s enrich_share_of_copy_rate=%.2f\n", name, share.ratio)
	}
	return err
}
