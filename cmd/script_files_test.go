package cmd_test

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// example NAME copies packages/NAME, without what earlier runs wrote, to the folder NAME.
var _ = command("example", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: example NAME")
	}
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(ts.Getenv("ROOT")+"/packages/"+args[0])))
	ts.Check(os.RemoveAll(ts.MkAbs(args[0] + "/out")))
})

// jsonlines FILE asserts that a file, stdout or stderr has a JSON value on each line.
var _ = command("jsonlines", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: jsonlines FILE")
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(ts.ReadFile(args[0]), "\n"), "\n") {
		if !json.Valid([]byte(line)) {
			ts.Fatalf("not JSON: %q", line)
		}
	}
})
