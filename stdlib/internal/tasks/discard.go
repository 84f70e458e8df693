package tasks

import (
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// discard has nothing to do, as the engine counts the rows that a destination takes.
type discard struct{}

var discardDestination = plugin.NewDestination(spec.Def[discard]{
	About: spec.About{Name: "discard", Doc: "Counts rows, and writes them nowhere."},
}, func(plugin.Flow, *discard) (plugin.Transform, error) { return discard{}, nil })

func (d discard) NewWorker(int, plugin.Output) (plugin.Worker, error) { return d, nil }
func (discard) Process(*vec.Batch) error                              { return nil }
