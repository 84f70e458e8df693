// Package dataflow runs the components of one dataflow.
//
// A pipeline starts at something that gives rows (a source, a blocking transform whose
// input has ended, or rows that were put aside) and reaches as far as rows can stream.
// Pipelines run one after the other, each on every core. Where rows reach an input whose
// turn has not come, they are put aside in a spool, which later starts a pipeline of its
// own. No component ever waits for another, so a stream that splits and rejoins cannot
// deadlock.
package dataflow

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
)

// node is a component and how far it has come.
type node struct {
	*ir.Component
	// written is the component as the control flow knows it, before dynamic sources widened it.
	written *ir.Component
	inputs  []*edge
	outputs [][]*edge // the readers of each of Outputs
	errors  int       // the place of `errors` in Outputs, or -1
	// onlyErrors is set if every row that reaches the node has left some `.errors`.
	onlyErrors bool
	// after holds the sources that must end before the node may touch its connection.
	after []*node

	memory    *spill.Account
	opened    bool
	source    plugin.Source // nil once it has been read
	searched  plugin.Searchable
	transform plugin.Transform
	waiting   []int // the inputs that have not ended, in the order that they are taken
	finished  bool
	limits    []*errorLimit

	taken, time atomic.Int64
	given       []atomic.Int64
	done, total atomic.Int64
	notesLock   sync.Mutex
	notes       []event.Count
}

// edge is the path from an output to an input.
type edge struct {
	from, to      *node
	output, input int
	spool         *spill.Spool
}

func (e *edge) columns() []types.Column { return e.from.Outputs[e.output].Columns }
func (e *edge) reference() bool         { return e.to.Inputs[e.input].Reference }
func (e *edge) carriesErrors() bool     { return e.from.onlyErrors || e.output == e.from.errors }

// link builds the graph of components, which come after their inputs.
func link(components []*ir.Component) []*node {
	nodes := make([]*node, len(components))
	byName := make(map[string]*node, len(components))
	for i, c := range components {
		n := &node{
			Component: c, written: c, errors: outputIndex(c, ir.Errors), onlyErrors: len(c.Inputs) > 0,
			outputs: make([][]*edge, len(c.Outputs)), given: make([]atomic.Int64, len(c.Outputs)),
		}
		var references, others []int
		for j, input := range c.Inputs {
			from := byName[input.Component]
			e := &edge{from: from, to: n, output: outputIndex(from.Component, input.Output), input: j}
			from.outputs[e.output] = append(from.outputs[e.output], e)
			n.inputs = append(n.inputs, e)
			if input.Reference {
				references = append(references, j)
			} else {
				others = append(others, j)
				n.onlyErrors = n.onlyErrors && e.carriesErrors()
			}
		}
		n.waiting = slices.Concat(references, others)
		nodes[i], byName[c.Name] = n, n
	}
	return nodes
}

func outputIndex(c *ir.Component, name string) int {
	return slices.IndexFunc(c.Outputs, func(p ir.Port) bool { return p.Name == name })
}

func (n *node) edgesOut() []*edge { return slices.Concat(n.outputs...) }

// errorsRead reports whether some component takes the node's `.errors`.
func (n *node) errorsRead() bool { return n.errors >= 0 && len(n.outputs[n.errors]) > 0 }

func (n *node) errorsReadBelow(seen map[*node]bool) bool {
	for _, edges := range n.outputs {
		for _, e := range edges {
			below := e.to
			if seen[below] {
				continue
			}
			seen[below] = true
			if below.errorsRead() || below.errorsReadBelow(seen) {
				return true
			}
		}
	}
	return false
}

// feedsReference reports whether rows from here reach a reference.
func (n *node) feedsReference() bool {
	seen := map[*node]bool{}
	var reaches func(*edge) bool
	reaches = func(e *edge) bool {
		if e.reference() || seen[e.to] {
			return e.reference()
		}
		seen[e.to] = true
		return slices.ContainsFunc(e.to.edgesOut(), reaches)
	}
	return slices.ContainsFunc(n.edgesOut(), reaches)
}

func (n *node) note(name string, add int64) {
	n.notesLock.Lock()
	defer n.notesLock.Unlock()
	if i := slices.IndexFunc(n.notes, func(c event.Count) bool { return c.Name == name }); i >= 0 {
		n.notes[i].Value += add
	} else if add != 0 {
		n.notes = append(n.notes, event.Count{Name: name, Value: add})
	}
}

func (n *node) counts() event.Component {
	n.notesLock.Lock()
	defer n.notesLock.Unlock()
	c := event.Component{
		Name: n.Name, Class: string(n.Class), Notes: slices.Clone(n.notes), Done: n.done.Load(), Total: n.total.Load(),
		Time: time.Duration(n.time.Load()),
	}
	if spilled := n.memory.Spilled(); spilled > 0 {
		c.Notes = append(c.Notes, event.Count{Name: "bytes spilled", Value: spilled})
	}
	main := outputIndex(n.Component, "")
	for i, port := range n.Outputs {
		rows := n.given[i].Load()
		if i == main || main < 0 && i != n.errors {
			c.Rows += rows
		}
		if i != main && (rows > 0 || len(n.outputs[i]) > 0) {
			c.Outputs = append(c.Outputs, event.Count{Name: port.Name, Value: rows})
		}
	}
	if n.Class == ir.ClassDestination {
		c.Rows = n.taken.Load()
		if n.errors >= 0 {
			c.Rows -= n.given[n.errors].Load()
		}
	}
	return c
}
