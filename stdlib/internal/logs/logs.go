// Package logs holds the log targets: text, json, xml, table and syslog.
//
// Opening one contacts nothing. All that can block happens in Write, which the runtime calls
// beside the steps and gives up on if it hangs.
package logs

import (
	"cmp"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		fileKind("text", "Appends a line of name=value pairs for each event to a file.", appendLines(textLine)),
		fileKind("json", "Appends a JSON object for each event to a file, one a line.", appendLines(jsonLine)),
		fileKind("xml", "Adds an element for each event to an XML file.", appendXML),
		tableKind, syslogKind,
	}
}

// filter holds the properties that all targets share.
type filter struct {
	Level  *string  `choices:"debug,info,warning,error,none" doc:"The least level that is logged, whatever a step's log_level lets through. By default that log_level, or else info."`
	Events []string `choices:"start,finish,message,warning,error,progress" doc:"The kinds of event that are logged; by default all but progress."`
}

func (f *filter) check(c spec.Checker) {
	if c.Given("events") && c.Known("events") && len(f.Events) == 0 {
		c.Errorf("events", `list some, as in events = ["warning", "error"], or leave it out`, "the list of events is empty")
	}
}

// Wants is plugin.LogTarget's.
func (f *filter) Wants(e event.Event) bool {
	if len(f.Events) == 0 && e.Kind == event.Progress || len(f.Events) > 0 && !slices.Contains(f.Events, string(e.Kind)) {
		return false
	}
	level := levelOf(e)
	if f.Level == nil {
		return level.Passes(cmp.Or(e.Threshold, event.Info))
	}
	return level.Passes(event.Level(*f.Level)) && level.Passes(cmp.Or(e.Threshold, event.Debug))
}

// levelOf raises what a console leaves to its summary and progress bars, as a log has neither.
func levelOf(e event.Event) event.Level {
	if e.Kind == event.Start || e.Kind == event.Finish || e.Kind == event.Progress {
		return event.Info
	}
	return e.Level
}
