package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"runtime/debug"

	"pkgflow/cmd/internal/check"
	"pkgflow/cmd/internal/console"
	"pkgflow/compiler"
	"pkgflow/runtime/plugin"
)

type checkCommand struct {
	Paths  []string `arg:"" name:"path" sep:"none" help:"A .pkg file, or a folder to search for them."`
	Strict bool     `help:"Exit 1 for a warning too."`
	Format string   `enum:"text,json,sarif,github" default:"text" help:"How to print the diagnostics: text, json, sarif or github."`
}

func (c *checkCommand) execute(registry *plugin.Registry) int {
	if os.Getenv("GOGC") == "" { // a check is short, and the collector would take much of it
		defer debug.SetGCPercent(debug.SetGCPercent(400))
	}
	found := check.Paths(compiler.New(registry.Catalog(), nil), c.Paths)
	var err error
	out := bufio.NewWriter(os.Stdout)
	switch c.Format {
	case "json":
		err = found.WriteJSON(out)
	case "sarif":
		err = check.WriteSARIF(out, found, release())
	case "github":
		err = check.WriteGitHub(out, found)
	default:
		err = console.WriteDiagnostics(out, found)
	}
	err = cmp.Or(err, out.Flush())
	if err != nil {
		fmt.Fprintln(os.Stderr, "pkgc:", err)
	}
	if err != nil || found.HasErrors() || c.Strict && len(found) > 0 {
		return pkgcMistakes
	}
	return pkgcClean
}
