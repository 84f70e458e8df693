// Package clitest helps tests that use programs other than pkgflow's own.
package clitest

import (
	"os"
	"os/exec"
)

// T is the part of testing.TB, and of testscript.T, that is needed here.
type T interface {
	Skip(args ...any)
	Fatal(args ...any)
}

// Need returns the path of a program on PATH. Without the program, the test is Unable.
func Need(t T, program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		Unable(t, "this test needs the program "+program+" on PATH")
	}
	return path
}

// Unable skips the test with the reason, or fails it if PKG_TEST_STRICT is set, as in CI.
func Unable(t T, reason string) {
	if os.Getenv("PKG_TEST_STRICT") != "" {
		t.Fatal(reason + ", and PKG_TEST_STRICT forbids skipping it")
	} else {
		t.Skip(reason)
	}
}
