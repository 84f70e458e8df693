package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"pkgflow/cmd/internal/config"
	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/dtexec"
	"pkgflow/cmd/internal/params"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

// inputs is what the flags, the environment and the configuration give a package.
type inputs struct {
	config   *config.Config
	packages *loader
	settings map[string]run.Setting
	logs     []*ir.Instance
}

// gather finds the inputs of the package in a folder, or logs every mistake. It returns the package
// as dtexec's options leave it.
func (c *runCommand) gather(ctx context.Context, registry *plugin.Registry, log *console.Console, l *loader, pkg *ir.Package, folder string) (_ *ir.Package, in inputs, ok bool) {
	var unread, badLogs, mistakes []error
	if in.config, unread = config.Load(ctx, registry, c.Config); len(unread) > 0 {
		log.Refuse("config", unread...)
		return nil, in, false
	}
	job := &dtexec.Values{}
	if c.job != nil {
		if pkg, job, mistakes = c.job.Apply(pkg); len(mistakes) > 0 {
			log.Refuse("parameter", mistakes...)
			return nil, in, false
		}
		for _, passed := range job.Passed {
			log.Hear(event.Event{Kind: event.Warning, Level: event.Warn, Time: time.Now().UTC(), Code: "config", Message: passed.Error()})
		}
	}
	in.packages = l
	in.logs, badLogs = in.config.Logs(pkg, folder)
	in.settings, mistakes = params.Resolve(pkg, c.Set, func(pkg *ir.Package, wanted []string) (map[string]run.Setting, []error) {
		settings, mistakes := in.fallback(pkg, slices.DeleteFunc(slices.Clone(wanted), job.Gives))
		job.Under(settings, slices.DeleteFunc(wanted, func(name string) bool { return !job.Gives(name) }))
		return settings, mistakes
	})
	job.Over(in.settings)
	if c.ResumeRun != "" {
		// The run has the values that it was started with.
		mistakes = slices.DeleteFunc(mistakes, func(err error) bool { return errors.Is(err, params.ErrNoValue) })
	}
	log.Refuse("config", badLogs...)
	log.Refuse("parameter", mistakes...)
	return pkg, in, len(badLogs)+len(mistakes) == 0
}

func (in inputs) fallback(pkg *ir.Package, wanted []string) (map[string]run.Setting, []error) {
	settings, mistakes := in.config.Values(pkg, wanted)
	return settings, append(mistakes, in.packages.configure(pkg, wanted, settings)...)
}

// configure is fallback for run.Options.
func (in inputs) configure(child *ir.Package, unset []string) (map[string]run.Setting, error) {
	settings, mistakes := in.fallback(child, unset)
	return settings, errors.Join(mistakes...)
}

func (in inputs) values() map[string]types.Value {
	values := map[string]types.Value{}
	for name, setting := range in.settings {
		values[name] = setting.Value
	}
	return values
}
