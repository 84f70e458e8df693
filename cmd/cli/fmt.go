package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/term"

	"pkgflow/cmd/internal/check"
	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/whole"
	"pkgflow/compiler"
	"pkgflow/lang/diag"
	"pkgflow/lang/format"
	"pkgflow/runtime/plugin"
)

const standardInput = "<stdin>"

type fmtCommand struct {
	Paths []string `arg:"" optional:"" name:"path" sep:"none" help:"A .pkg file, or a folder to search for them. With none, or -, standard input goes to standard output."`
	Check bool     `help:"Change nothing; list the files that are not formatted, and exit 1 if there is one."`
}

func (c *fmtCommand) execute(*plugin.Registry) int {
	piped := slices.Contains(c.Paths, "-")
	if piped && len(c.Paths) > 1 || len(c.Paths) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(os.Stderr, "pkgc: give fmt either paths, such as . for this folder, or text on standard input; see pkgc fmt --help")
		return pkgcUsage
	}
	if piped || len(c.Paths) == 0 {
		return c.formatInput()
	}
	files, found := check.Files(c.Paths)
	code := reportTo(os.Stderr, found)
	for _, file := range files {
		code = max(code, c.formatFile(file))
	}
	return code
}

func (c *fmtCommand) formatInput() int {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, compiler.MaxFileSize+1))
	if err != nil {
		return reportTo(os.Stderr, diag.List{check.Unreadable(standardInput, err)})
	}
	formatted, found := format.Source(standardInput, data)
	switch {
	case found.HasErrors():
		return reportTo(os.Stderr, found)
	case !c.Check:
		if _, err := os.Stdout.Write(formatted); err != nil {
			fmt.Fprintln(os.Stderr, "pkgc:", err)
			return pkgcMistakes
		}
	case !bytes.Equal(data, formatted):
		fmt.Println(standardInput)
		return pkgcMistakes
	}
	return pkgcClean
}

func (c *fmtCommand) formatFile(file string) int {
	data, err := compiler.ReadFile(file)
	if err != nil {
		return reportTo(os.Stderr, diag.List{check.Unreadable(file, err)})
	}
	formatted, found := format.Source(file, data)
	if found.HasErrors() || bytes.Equal(data, formatted) {
		return reportTo(os.Stderr, found)
	}
	if c.Check {
		fmt.Println(console.Escape(file))
		return pkgcMistakes
	}
	if err := whole.Write(file, formatted); err != nil {
		fmt.Fprintf(os.Stderr, "pkgc: cannot write %s, so it is as it was: %v\n", console.Escape(file), err)
		return pkgcMistakes
	}
	fmt.Println(console.Escape(file))
	return pkgcClean
}
