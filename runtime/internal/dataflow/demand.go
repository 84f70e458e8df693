package dataflow

import (
	"fmt"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

func (e *edge) onDemand() bool { return e.to.Inputs[e.input].OnDemand }

// onDemand reports whether a source is searched, and so starts no pipeline.
func (n *node) onDemand() bool { return slices.ContainsFunc(n.edgesOut(), (*edge).onDemand) }

// mustPrecede reports whether a source needs the session of another node, or of what that searches.
func (f *Flow) mustPrecede(source, other *node) bool {
	return f.Conflict(source.Component, other.Component) || slices.ContainsFunc(other.inputs, func(e *edge) bool {
		return e.onDemand() && f.Conflict(source.Component, e.from.Component)
	})
}

func (c *component) RunFolder() string { return c.flow.RunFolder }

func (c *component) Searched(input int) (plugin.Searchable, error) {
	from := c.node.inputs[input].from
	if from.searched == nil {
		return nil, fmt.Errorf("the source %s cannot be searched", from.Name)
	}
	return from.searched, from.searched.PrepareSearch()
}

func (c *component) Writes() (writes []spec.Write) {
	for _, n := range c.flow.nodes {
		writes = append(writes, c.flow.Registry.Catalog().Kind(n.Class, n.Kind).Writes(&n.Instance, c.Eval)...)
	}
	return writes
}
