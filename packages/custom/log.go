package custom

import (
	"fmt"
	"os"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

type alerts struct {
	Team string `doc:"Who should look."`
}

var alertsLog = plugin.NewLog(spec.Def[alerts]{
	About: spec.About{Name: "alerts", Doc: "Prints each warning and error for a team."},
}, func(_ plugin.Context, p *alerts) (plugin.LogTarget, error) { return p, nil })

func (*alerts) Wants(e event.Event) bool { return e.Kind == event.Warning || e.Kind == event.Error }

func (a *alerts) Write(events []event.Event) error {
	for _, e := range events {
		if _, err := fmt.Fprintf(os.Stdout, "@%s %s: %q\n", a.Team, e.Step, e.Message); err != nil {
			return err
		}
	}
	return nil
}

func (*alerts) Close() error { return nil }
