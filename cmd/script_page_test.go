package cmd_test

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// pagefiles PAGE writes each block of a page of the manual that has a file's name.
var _ = command("pagefiles", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: pagefiles PAGE")
	}
	for _, b := range blocksOf(ts.ReadFile(filepath.Join(ts.Getenv("ROOT"), "docs", args[0]))) {
		if b.file != "" {
			ts.Check(os.WriteFile(ts.MkAbs(b.file), []byte(b.text), 0o666))
		}
	}
})
