package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// reportCheck compares checking many packages with checking a tenth of them. Each is check.pkg
// with names of its own.
func reportCheck(b *bench, name string) error {
	const packages, folders = 1000, 10
	model, err := os.ReadFile(b.source(name + ".pkg"))
	if err != nil {
		return err
	}
	root := filepath.Join(b.Data, name)
	for i := range packages {
		folder := filepath.Join(root, fmt.Sprint(i%folders))
		text := bytes.ReplaceAll(model, []byte("shop"), fmt.Append(nil, "shop", i))
		if err := errors.Join(os.MkdirAll(folder, 0o750), os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".pkg")), text, 0o600)); err != nil {
			return err
		}
	}
	check := func(folder string) side {
		return func() (cost, error) {
			c, _, err := measure(b.Data, nil, b.Pkgc, "check", "--strict", folder)
			return c, err
		}
	}
	c, err := compare(b.Runs, check(root), check(filepath.Join(root, "0")))
	if err == nil {
		fmt.Printf("%s packages=%d lines_each=%d seconds=%.2f ratio_to_a_tenth=%.1f peak_mib=%d\n",
			name, packages, bytes.Count(model, []byte("\n")), c.ours.seconds, c.ratio, c.ours.peakMiB)
	}
	return err
}
