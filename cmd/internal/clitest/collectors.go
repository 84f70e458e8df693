package clitest

import (
	"os"
	"strings"
)

// ForgetCollectors unsets the variables that would make each pkgrun that this process starts
// report to a developer's collectors.
func ForgetCollectors() {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "OTEL_") || strings.HasPrefix(name, "OPENLINEAGE_") || name == "TRACEPARENT" || name == "TRACESTATE" {
			_ = os.Unsetenv(name) // it fails only for a name that cannot be set
		}
	}
}

// M is testing.M, as testscript.Main takes it.
type M interface{ Run() int }

type unobserved struct{ M }

func (m unobserved) Run() int {
	ForgetCollectors()
	return m.M.Run()
}

// Unobserved runs tests after ForgetCollectors. TestMain cannot call that itself, for it also
// starts the commands of scripts, which set those variables on purpose.
func Unobserved(m M) M { return unobserved{m} }
