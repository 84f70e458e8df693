package cmd_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// transcript PAGE follows a page of the manual as a reader would. It writes each block that has a
// file's name, applies each diff block to its file, and runs the `$` lines of each console block.
var _ = command("transcript", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: transcript PAGE")
	}
	for _, b := range blocksOf(ts.ReadFile(filepath.Join(ts.Getenv("ROOT"), "docs", args[0]))) {
		switch {
		case b.language == "console":
			replayConsole(ts, b)
		case b.language == "diff":
			applyDiff(ts, b)
		case b.file != "":
			ts.Check(os.WriteFile(ts.MkAbs(b.file), []byte(b.text), 0o666))
		}
	}
})

// clockReading matches an instant, or a duration with the blanks that align it.
var clockReading = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ| +(<1ms|[\d.]+m?s)\b`)

// replayConsole insists on each command's output, and on a failure exactly where that shows an error.
func replayConsole(ts *testscript.TestScript, b block) {
	for _, exchange := range strings.Split("\n"+strings.TrimSuffix(b.text, "\n"), "\n$ ")[1:] {
		line, want, _ := strings.Cut(exchange, "\n")
		err := ts.Exec("sh", "-c", "exec 2>&1; "+line)
		got := strings.TrimRight(ts.ReadFile("stdout"), "\n")
		if clockReading.ReplaceAllString(got, "") != clockReading.ReplaceAllString(want, "") {
			ts.Fatalf("the block at line %d: %s printed\n%s\nand the page has\n%s", b.line, line, got, want)
		}
		if fails := strings.Contains(want, "error[") || strings.Contains(want, "FAIL"); fails != (err != nil) {
			ts.Fatalf("the block at line %d: %s ended with the error %v", b.line, line, err)
		}
	}
}

func applyDiff(ts *testscript.TestScript, b block) {
	var before, after strings.Builder
	for line := range strings.Lines(b.text) {
		text := line
		if line != "\n" {
			text = line[1:]
		}
		if line[0] != '+' {
			before.WriteString(text)
		}
		if line[0] != '-' {
			after.WriteString(text)
		}
	}
	text := ts.ReadFile(b.file)
	if n := strings.Count(text, before.String()); n != 1 {
		ts.Fatalf("the diff at line %d fits %d places of %s:\n%s", b.line, n, b.file, text)
	}
	ts.Check(os.WriteFile(ts.MkAbs(b.file), []byte(strings.Replace(text, before.String(), after.String(), 1)), 0o666))
}
