package dataflow

import "slices"

func (e *edge) onDemand() bool { return e.to.Inputs[e.input].OnDemand }

// onDemand reports whether a source is searched, and so starts no pipeline.
func (n *node) onDemand() bool { return slices.ContainsFunc(n.edgesOut(), (*edge).onDemand) }

// mustPrecede reports whether a source needs the session of another node, or of what that searches.
func (f *Flow) mustPrecede(source, other *node) bool {
	return f.Conflict(source.Component, other.Component) || slices.ContainsFunc(other.inputs, func(e *edge) bool {
		return e.onDemand() && f.Conflict(source.Component, e.from.Component)
	})
}
