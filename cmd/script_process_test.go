package cmd_test

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/internal/clitest"
)

// exits CODE PROGRAM ARGUMENT… is `exec` that insists on one exit code.
var _ = command("exits", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGUMENT...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("%s exited with %d, want %s", args[1], code, args[0])
	}
})

// need PROGRAM… skips the script unless they are all on PATH.
var _ = command("need", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: need PROGRAM...")
	}
	for _, name := range args {
		clitest.Need(ts.Value(testKey{}).(testscript.T), name)
	}
})

// await FILE waits for a command in the background to make a file.
var _ = command("await", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: await FILE")
	}
	eventually(ts, args[0]+" to appear", func() bool {
		_, err := os.Stat(ts.MkAbs(args[0]))
		return err == nil
	})
})

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("waited a minute for %s", what)
		}
	}
}

// ended FILE waits for the end of the process whose ID is in a file. It needs Linux.
var _ = command("ended", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: ended FILE")
	}
	id, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0])))
	ts.Check(err)
	eventually(ts, "the process of "+args[0]+" to end", func() bool {
		status, err := os.ReadFile("/proc/" + strconv.Itoa(id) + "/status")
		return err != nil || strings.Contains(string(status), "(zombie)")
	})
})
