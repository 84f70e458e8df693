package cli

import (
	"context"
	"errors"
	"slices"

	"pkgflow/cmd/internal/config"
	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/params"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

// inputs is what the flags, the environment and the configuration give a package.
type inputs struct {
	config   *config.Config
	settings map[string]run.Setting
	logs     []*ir.Instance
}

// gather finds the inputs of the package in a folder, or logs every mistake.
func (c *runCommand) gather(ctx context.Context, registry *plugin.Registry, log *console.Console, pkg *ir.Package, folder string) (in inputs, ok bool) {
	var unread, badLogs, mistakes []error
	if in.config, unread = config.Load(ctx, registry, c.Config); len(unread) > 0 {
		log.Refuse("config", unread...)
		return in, false
	}
	in.logs, badLogs = in.config.Logs(pkg, folder)
	in.settings, mistakes = params.Resolve(pkg, c.Set, in.config.Values)
	if c.ResumeRun != "" {
		// The run has the values that it was started with.
		mistakes = slices.DeleteFunc(mistakes, func(err error) bool { return errors.Is(err, params.ErrNoValue) })
	}
	log.Refuse("config", badLogs...)
	log.Refuse("parameter", mistakes...)
	return in, len(badLogs)+len(mistakes) == 0
}

func (in inputs) values() map[string]types.Value {
	values := map[string]types.Value{}
	for name, setting := range in.settings {
		values[name] = setting.Value
	}
	return values
}
