package tester

import (
	"fmt"
	"strings"

	"pkgflow/cmd/internal/console"
)

// Text returns what the console says of a test. A test that passed says nothing unless verbose.
func (r Result) Text(file string, verbose bool) string {
	verdict, details := "FAIL", r.Failures
	if len(r.Failures) == 0 {
		if verdict = "ok  "; !verbose {
			return ""
		}
	}
	if verbose {
		details = append(r.Log[:len(r.Log):len(r.Log)], details...)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s: %s (%.2fs)\n", verdict, console.Escape(file), r.Name, r.Took.Seconds())
	for _, detail := range details {
		for line := range strings.SplitSeq(detail, "\n") {
			text.WriteString("    " + console.Escape(line) + "\n")
		}
	}
	return text.String()
}
