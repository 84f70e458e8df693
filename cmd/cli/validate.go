package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"pkgflow/cmd/internal/console"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/run"
)

// validate prints what it finds to stdout, and returns the exit code.
func (c *runCommand) validate(ctx context.Context, log *console.Console, pkg *ir.Package, o run.Options, in inputs) int {
	report := console.NewFindings(os.Stdout, c.LogFormat == "json")
	code, warned := runSucceeded, c.warned
	unmet := slices.DeleteFunc(in.config.Packages(), func(name string) bool { return name == pkg.Name })
	err := run.Validate(ctx, pkg, o, in.settings, func(f run.Finding) {
		report.Add(f)
		unmet = slices.DeleteFunc(unmet, func(name string) bool { return name == f.Package })
		warned = warned || f.Verdict == run.Doubtful
		if f.BadParameter {
			code = runUsage
		} else if f.Verdict == run.Faulty {
			code = max(code, runFailed)
		}
	})
	switch {
	case ctx.Err() != nil:
		return runCancelled
	case err != nil:
		log.Refuse("start", err)
		return runFailed
	}
	for _, name := range unmet {
		report.Add(run.Finding{
			Verdict: run.Unchecked, Package: name, Subject: "section package." + name,
			Message: "no package of that name was reached, so its values were not used",
		})
	}
	if report.Close(); warned && code == runSucceeded && c.failsOnWarning() {
		log.Refuse("start", errors.New("there is a warning, and /WarnAsError is given; mend what it names, or take the option out"))
		return runFailed
	}
	return code
}

func (c *runCommand) failsOnWarning() bool { return c.job != nil && c.job.WarnAsError }
