package dataflow

import (
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
)

// component is the plugin.Flow of one node.
type component struct {
	Scope
	flow *Flow
	node *node
}

func (c *component) Name() string                { return c.node.Name }
func (c *component) BatchRows() int              { return c.flow.BatchRows }
func (c *component) Memory() *spill.Account      { return c.node.memory }
func (c *component) Reads(output int) bool       { return len(c.node.outputs[output]) > 0 }
func (c *component) ReadsErrors() bool           { return c.node.errorsRead() }
func (c *component) Note(name string, add int64) { c.node.note(name, add) }

func (c *component) Progress(done, total int64) {
	c.node.done.Store(done)
	c.node.total.Store(total)
}

func (c *component) Inputs() [][]types.Column {
	inputs := make([][]types.Column, len(c.node.inputs))
	for i, e := range c.node.inputs {
		inputs[i] = e.columns()
	}
	return inputs
}

func (c *component) Outputs() [][]types.Column {
	var outputs [][]types.Column
	for i, port := range c.node.Outputs {
		if i != c.node.errors {
			outputs = append(outputs, port.Columns)
		}
	}
	return outputs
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

func (c *component) NeedsRecords() bool { return c.node.errorsReadBelow(map[*node]bool{}) }
