package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime"
	"slices"

	"pkgflow/cmd/internal/config"
	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/params"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

type workerCommand struct {
	Queue  string   `required:"" placeholder:"NAME" help:"The queue to take work from."`
	Slots  *uint16  `placeholder:"N" help:"How many pieces of work to run at once; by default one for each core."`
	Name   string   `placeholder:"NAME" help:"What the catalog calls this worker; by default MACHINE:PROCESS."`
	Config []string `sep:"none" placeholder:"FILE.toml" help:"Take the secret parameters of packages from a TOML file, if PKG_PARAM_<NAME> does not have them. May be repeated."`
	temporalFlags
	stateFlag
	processFlags
}

// Help is the text that kong prints below the summary.
func (*workerCommand) Help() string {
	return "Whoever can submit work to the queue can run any command on this worker. Ctrl-C or SIGTERM makes it finish its work and exit 0; " +
		"a second signal exits at once, and other workers take that work over."
}

// AfterApply is kong's hook for the flags that make no sense together.
func (c *workerCommand) AfterApply() error {
	switch {
	case c.Temporal == nil:
		return errors.New("a worker needs --temporal HOST:PORT")
	case c.Queue == "":
		return errors.New("--queue needs a name")
	case c.Slots != nil && *c.Slots == 0:
		return errors.New("--slots is 1 or more")
	}
	return nil
}

func (c *workerCommand) execute(registry *plugin.Registry) int {
	log := console.New(os.Stderr, console.Options{JSON: c.LogFormat == "json", Level: c.LogLevel})
	defer log.Close()
	ctx, stopListening := onSignal(log, "draining", "finishing the work in hand, and taking no more; signal again to exit at once")
	defer stopListening()
	server, err := c.server()
	configured, mistakes := config.Load(ctx, registry, c.Config)
	if log.Refuse("config", append(mistakes, err)...); err != nil || len(mistakes) > 0 {
		return runUsage
	}
	w := run.Worker{
		Registry: registry, Temporal: *server, Queue: c.Queue, State: c.State, Name: c.Name, Slots: runtime.NumCPU(), Memory: int64(c.Memory),
		Secrets: secretsOf(configured), Log: slog.New(workerLog{log}),
		Hear: func(e event.Event) {
			// All else is in the log of the run.
			if e.Kind == event.Taken {
				e.Kind, e.Level, e.Message = event.Message, event.Info, "taken for the run "+e.RunID+" of "+e.Package
				log.Hear(e)
			}
		},
	}
	if c.Slots != nil {
		w.Slots = int(*c.Slots)
	}
	c.Memory.limitHeap()
	err = run.Serve(ctx, w)
	log.Refuse("start", err)
	if _, misused := errors.AsType[run.UsageError](err); misused {
		return runUsage
	} else if err != nil && !errors.Is(err, context.Canceled) {
		return runFailed
	}
	return runSucceeded
}

func secretsOf(configured *config.Config) func(*ir.Package, []string, bool) (map[string]run.Setting, error) {
	return func(pkg *ir.Package, names []string, started bool) (map[string]run.Setting, error) {
		if !started {
			settings, mistakes := configured.Values(pkg, names)
			return settings, errors.Join(mistakes...)
		}
		settings, mistakes := params.Resolve(pkg, nil, func(pkg *ir.Package, wanted []string) (map[string]run.Setting, []error) {
			return configured.Values(pkg, slices.DeleteFunc(wanted, func(name string) bool { return !slices.Contains(names, name) }))
		})
		return settings, errors.Join(slices.DeleteFunc(mistakes, func(err error) bool { return errors.Is(err, params.ErrNoValue) })...)
	}
}

// workerLog puts what a worker and Temporal's library say into the console's log.
type workerLog struct{ console *console.Console }

func (workerLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (l workerLog) WithAttrs([]slog.Attr) slog.Handler             { return l }
func (l workerLog) WithGroup(string) slog.Handler                  { return l }

func (l workerLog) Handle(_ context.Context, record slog.Record) error {
	e := event.Event{Kind: event.Message, Level: event.Info, Time: record.Time.UTC(), Message: record.Message}
	record.Attrs(func(a slog.Attr) bool {
		if a.Key == "Error" {
			e.Message += ": " + a.Value.String()
		}
		return true
	})
	if record.Level >= slog.LevelWarn {
		e.Kind, e.Level, e.Code = event.Warning, event.Warn, "queue"
	}
	l.console.Hear(e)
	return nil
}
