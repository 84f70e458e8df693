package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/dtexec"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

// The exit codes of pkgrun, which are dtexec's.
const (
	runSucceeded = 0
	runFailed    = 1
	runCancelled = 3
	runNotFound  = 4
	runInvalid   = 5
	runUsage     = 6
)

type pkgrunGrammar struct {
	Version kong.VersionFlag `help:"Print the version."`

	Run     runCommand        `cmd:"" default:"withargs" help:"Run a package. The word run may be left out: pkgrun FILE.pkg."`
	History historyCommand    `cmd:"" help:"List runs, the newest first."`
	Show    showCommand       `cmd:"" help:"Say how a run went: its steps, why it failed, and where its time went."`
	Lineage rowLineageCommand `cmd:"" help:"Say where a stamped row came from: its run, package version, parameters, files and tables."`
	Worker  workerCommand     `cmd:"" help:"Run the work that runs send to a queue."`
	Prune   pruneCommand      `cmd:"" help:"Remove old runs from the catalog."`
	Abandon abandonCommand    `cmd:"" help:"Give up unfinished runs: drop their checkpoints, so that they can be pruned."`
	UI      uiCommand         `cmd:"" name:"ui" help:"Serve a web page of runs, packages and lineage."`

	Completion completionCommand `cmd:"" help:"Print the script that makes a shell complete this command."`
}

// Pkgrun runs the command pkgrun and returns its exit code. The arguments are those after
// the program's name.
func Pkgrun(registry *plugin.Registry, args []string) int {
	args, job, err := dtexec.Parse(args, takesValue)
	if err != nil {
		fmt.Fprintln(os.Stderr, "pkgrun:", console.Escape(err.Error()))
		return runUsage
	}
	return program[pkgrunGrammar]{
		name: "pkgrun", description: "Runs packages.", usageCode: runUsage, grammar: pkgrunGrammar{Run: runCommand{job: job}},
		sibling: "pkgc", siblingHas: hasCommand[pkgcGrammar],
	}.execute(registry, args)
}

func exitCodeOf(err error) int {
	if err == nil {
		return runSucceeded
	}
	fmt.Fprintln(os.Stderr, "pkgrun:", console.Escape(err.Error()))
	switch _, misused := errors.AsType[run.UsageError](err); {
	case misused, errors.Is(err, catalog.ErrAddress):
		return runUsage
	case errors.Is(err, catalog.ErrNotFound):
		return runNotFound
	}
	return runFailed
}
