package cli

import (
	"errors"
	"os"
	"path/filepath"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/dtexec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

type runCommand struct {
	File      string   `arg:"" help:"The package's .pkg file, the file that pkgc build made of it, or a .dtsx."`
	Set       []string `sep:"none" placeholder:"NAME=VALUE" help:"Give a parameter its value, in place of PKG_PARAM_<NAME>, --config or its default. May be repeated."`
	Config    []string `sep:"none" placeholder:"FILE.toml" help:"Take parameters and log targets from a TOML file. May be repeated; a later file wins."`
	Validate  bool     `xor:"validate" help:"Check parameters, connections, files and tables, show where each value came from, and run nothing."`
	Resume    bool     `xor:"start" help:"Continue the package's last unfinished run with the same parameters, or start afresh if there is none."`
	Restart   bool     `xor:"start" help:"Start afresh, whatever the package's checkpoint property says."`
	ResumeRun string   `xor:"start,validate" placeholder:"ID" help:"Continue this run, with the parameters that it had but for those given now."`
	Force     bool     `help:"Resume although a finished step was edited, or a commit is in doubt."`
	focusFlags
	stateFlag
	temporalFlags
	processFlags

	// job is nil unless some option is dtexec's. warned is set if the compiler warns of the package.
	job    *dtexec.Job
	warned bool
}

// Help is the text that kong prints below the summary.
func (*runCommand) Help() string {
	return "Exit codes: 0 succeeded, 1 failed, 3 cancelled, 4 package not found, " +
		"5 package does not compile, 6 bad command line or parameters.\n\n" +
		"It also takes dtexec's /File, /Set, /Parameter, /ConfigFile, /Connection, /Checkpointing, /CheckFile, /Restart, " +
		"/MaxConcurrent, /Validate, /WarnAsError and /Reporting.\n\n" +
		"The other commands are history, show, lineage, ui, worker, prune, abandon and completion; pkgrun COMMAND --help tells of each."
}

func (c *runCommand) execute(registry *plugin.Registry) int {
	log := console.New(os.Stderr, console.Options{JSON: c.LogFormat == "json", Level: c.LogLevel})
	defer log.Close()
	ctx, stopListening := onSignal(log, "cancelling", "cancelling the run; signal again to exit at once, without cleaning up")
	defer stopListening()

	batchRows, badRows := batchRowsSetting()
	stopProfile, badProfile := startProfile()
	defer stopProfile()
	if badRows != nil || badProfile != nil {
		log.Refuse("environment", badRows, badProfile)
		return runUsage
	}

	server, err := c.server()
	if err != nil {
		log.Refuse("start", err)
		return runUsage
	}

	packages := newLoader(registry)
	pkg, code := c.open(packages, log)
	if pkg == nil {
		return code
	}
	file, err := filepath.Abs(packages.main)
	if err != nil {
		log.Refuse("not-found", err)
		return runNotFound
	}
	pkg, in, ok := c.gather(ctx, registry, log, packages, pkg, filepath.Dir(file))
	if !ok {
		return runUsage
	}
	if left := packages.unfinished(pkg, file, map[string]bool{}); len(left) > 0 && c.Only == nil && c.Preview == nil {
		log.Refuse("todo", left...)
		return runInvalid
	}

	options := run.Options{
		Registry:    registry,
		File:        file,
		Parameters:  in.values(),
		Configure:   in.configure,
		Logs:        in.logs,
		Subscribers: []event.Subscriber{log.Hear},
		Load:        packages.load,
		Bundled:     packages.built.Files,
		Snapshot:    packages.snapshot,
		Temporal:    server,
		Command:     c.resumeCommand(pkg),
		BatchRows:   batchRows,
		Memory:      int64(c.Memory),
		State:       c.State,
		Resume:      c.Resume,
		Restart:     c.Restart,
		ResumeRun:   c.ResumeRun,
		Force:       c.Force,
	}
	if c.Validate || c.failsOnWarning() {
		if code := c.validate(ctx, log, pkg, options, in); c.Validate || code != runSucceeded {
			return code
		}
	}
	c.Memory.limitHeap()
	if code, ended := c.focus(ctx, log, pkg, &options); ended {
		return code
	}
	defer export(log, packages, pkg, &options)()
	result, err := run.Run(ctx, pkg, options)
	log.Refuse("start", err)
	switch _, misused := errors.AsType[run.UsageError](err); {
	case misused:
		return runUsage
	case err != nil:
		return runFailed
	case result == event.Cancelled:
		return runCancelled
	case result == event.Failed:
		return runFailed
	}
	return runSucceeded
}
