// Package transforms has the transforms that work on a batch at a time, and the parts of them that
// other transforms use.
package transforms

import (
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{deriveKind, selectKind, filterKind, splitKind, unionKind}
}

// workers is a Transform that shares nothing between its workers.
type workers func(input int, out plugin.Output) (plugin.Worker, error)

func (w workers) NewWorker(input int, out plugin.Output) (plugin.Worker, error) { return w(input, out) }

// process is a Worker that is one function.
type process func(*vec.Batch) error

func (p process) Process(b *vec.Batch) error { return p(b) }
