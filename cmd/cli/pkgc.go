package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"pkgflow/cmd/internal/console"
	"pkgflow/lang/diag"
	"pkgflow/runtime/plugin"
)

// The exit codes of pkgc.
const (
	pkgcClean    = 0
	pkgcMistakes = 1
	pkgcUsage    = 2
)

type pkgcGrammar struct {
	Version kong.VersionFlag `help:"Print the version."`

	Check   checkCommand   `cmd:"" help:"Report every mistake in packages and libraries. It needs no database and no data file."`
	Test    testCommand    `cmd:"" help:"Run the tests of packages, which are in NAME_test.pkg."`
	New     newCommand     `cmd:"" help:"Print a package that copies a file or a table, with the types that its data has."`
	Import  importCommand  `cmd:"" help:"Convert SSIS packages, and report what differs and what is left to do."`
	Scan    scanCommand    `cmd:"" help:"Save the tables of a database in a text file, for check to verify packages against."`
	Graph   graphCommand   `cmd:"" help:"Draw a package: its control flow and its dataflows."`
	Explain explainCommand `cmd:"" help:"Show the columns on each path and what streams or blocks, or explain the code of a message."`
	Lsp     lspCommand     `cmd:"" help:"Serve an editor over the Language Server Protocol."`

	Lineage columnLineageCommand `cmd:"" help:"Show where each column that packages write comes from, or what a column feeds."`

	Fmt        fmtCommand        `cmd:"" help:"Lay packages out in the one style."`
	Build      buildCommand      `cmd:"" help:"Write a package, its children and its SQL files as one file that pkgrun runs."`
	Completion completionCommand `cmd:"" help:"Print the script that makes a shell complete this command."`
}

// Pkgc runs the command pkgc and returns its exit code. The arguments are those after
// the program's name.
func Pkgc(registry *plugin.Registry, args []string) int {
	return program[pkgcGrammar]{
		name:        "pkgc",
		description: "Writes, checks and tests packages, which pkgrun runs. Exits 0 if they are sound, 1 if not, and 2 for a bad command line.",
		usageCode:   pkgcUsage,
		sibling:     "pkgrun",
		siblingHas:  hasCommand[pkgrunGrammar],
	}.execute(registry, args)
}

func printResult(text string) int {
	if _, err := os.Stdout.WriteString(text); err != nil {
		return complainOf(err, pkgcMistakes)
	}
	return pkgcClean
}

// complainOf prints a mistake, and returns the exit code that it is given.
func complainOf(err error, code int) int {
	fmt.Fprintln(os.Stderr, "pkgc:", console.Escape(err.Error()))
	return code
}

func reportTo(w io.Writer, found diag.List) int {
	if err := console.WriteDiagnostics(w, found); err != nil || found.HasErrors() {
		return pkgcMistakes
	}
	return pkgcClean
}
