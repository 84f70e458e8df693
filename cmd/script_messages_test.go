package cmd_test

import (
	"fmt"
	"regexp"

	"github.com/rogpeppe/go-internal/testscript"
)

var logLine = regexp.MustCompile(`(?m)^\d{4}-\S+Z (.*?)(?: \(\S+:\d+:\d+\))?$`)

// messages prints the log lines of the last command's stderr, without their times and places.
var _ = command("messages", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: messages")
	}
	for _, line := range logLine.FindAllStringSubmatch(ts.ReadFile("stderr"), -1) {
		fmt.Fprintln(ts.Stdout(), line[1])
	}
})
