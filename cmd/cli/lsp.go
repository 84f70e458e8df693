package cli

import (
	"fmt"
	"os"

	"pkgflow/cmd/internal/lsp"
	"pkgflow/runtime/plugin"
)

type lspCommand struct {
	Stdio bool `help:"Use standard input and output, as it does anyway. Some editors pass this."`
}

func (*lspCommand) execute(registry *plugin.Registry) int {
	if err := lsp.Serve(registry.Catalog(), os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "pkgc lsp:", err)
		return pkgcMistakes
	}
	return pkgcClean
}
