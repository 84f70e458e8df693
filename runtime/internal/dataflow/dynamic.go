package dataflow

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// widen asks the dynamic sources for their columns, before anything is opened.
func (f *Flow) widen() error {
	var components []*ir.Component
	found := map[string][]types.Column{}
	for _, n := range f.nodes {
		if components = append(components, n.written); !n.Dynamic {
			continue
		}
		var err error
		if found[n.Name], err = f.Registry.Undeclared(f.Scope(n.written, false), n.written); err != nil {
			return n.blame(err)
		}
	}
	if len(found) == 0 {
		return nil
	}
	for i, c := range ir.Widen(components, found) {
		n := f.nodes[i]
		n.notesLock.Lock() // the progress report reads the component
		n.Component = c
		n.notesLock.Unlock()
	}
	return nil
}
