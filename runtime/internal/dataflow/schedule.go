package dataflow

import (
	"context"
	"errors"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// start is where a pipeline may begin: at a node that gives rows, or at an edge's spool.
type start struct {
	node    *node
	spooled *edge
}

func (s start) edges() []*edge {
	if s.spooled != nil {
		return s.spooled.to.edgesOut()
	}
	return s.node.edgesOut()
}

// schedule runs pipelines until every node has finished.
func (f *Flow) schedule(ctx context.Context) error {
	for {
		if err := f.advance(); err != nil {
			return err
		}
		starts := f.starts()
		if len(starts) == 0 {
			if !slices.ContainsFunc(f.nodes, func(n *node) bool { return !n.finished }) {
				return nil
			}
			if f.hurried {
				return errors.New("internal error, please report it: no component of the dataflow can go on")
			}
			// A reference is waiting for the `.errors` of a destination.
			f.hurried = true
			continue
		}
		best := slices.MinFunc(starts, func(a, b start) int { return f.spoolsNeeded(a) - f.spoolsNeeded(b) })
		if err := f.runFrom(ctx, best); err != nil {
			return err
		}
	}
}

// advance opens the nodes that may be opened, and ends the inputs that have no more rows.
func (f *Flow) advance() error {
	for moved := true; moved; {
		moved = false
		for _, n := range f.nodes {
			if n.finished || !n.opened && f.heldBack(n) {
				continue
			}
			if !n.opened {
				if err := f.open(n); err != nil {
					return err
				}
			}
			f.meter.turnTo(n)
			ended, err := n.endInputs()
			f.meter.turnTo(nil)
			if err != nil {
				return err
			}
			n.finished = len(n.waiting) == 0 && n.source == nil
			moved = moved || ended || n.finished
		}
	}
	return nil
}

func (n *node) endInputs() (ended bool, err error) {
	defer func() { err = n.blame(err) }()
	defer catchPanic(&err)
	for len(n.waiting) > 0 {
		e := n.inputs[n.waiting[0]]
		if !e.from.finished || e.spool != nil {
			break
		}
		n.waiting, ended = n.waiting[1:], true
		if ender, ok := n.transform.(plugin.InputEnder); ok {
			if err := ender.EndInput(e.input); err != nil {
				return ended, err
			}
		}
		if spender, ok := n.transform.(plugin.Spender); ok && len(n.waiting) == 0 && spender.Spent() {
			n.source = nil
		}
	}
	return ended, nil
}

// heldBack reports whether a node must not be opened yet.
func (f *Flow) heldBack(n *node) bool {
	if slices.ContainsFunc(n.after, func(source *node) bool { return !source.finished }) {
		return true
	}
	if !f.writes(n) || f.hurried {
		return false
	}
	for _, other := range f.nodes {
		for _, e := range other.inputs {
			if e.reference() && !e.from.finished {
				return true
			}
		}
	}
	return false
}

// writes is true of a destination, and of a transform that changes a database, unless a
// reference needs its rows.
func (f *Flow) writes(n *node) bool {
	if n.Class != ir.ClassTransform {
		return n.Class == ir.ClassDestination
	}
	properties := f.Registry.Catalog().Kind(n.Class, n.Kind).Properties
	return slices.ContainsFunc(properties, func(p spec.Property) bool { return p.Writes }) && !n.feedsReference()
}

// current reports whether it is the turn of the edge's input.
func (e *edge) current() bool {
	return e.to.opened && len(e.to.waiting) > 0 && e.to.waiting[0] == e.input
}

// streams reports whether rows can pass along the edge now.
func (e *edge) streams() bool { return e.spool == nil && e.current() }

func (f *Flow) starts() []start {
	var starts []start
	for _, n := range f.nodes {
		for _, e := range n.inputs {
			if e.spool != nil && e.from.finished && e.current() {
				starts = append(starts, start{node: n, spooled: e})
			}
		}
		if n.source != nil && len(n.waiting) == 0 {
			starts = append(starts, start{node: n})
		}
	}
	return starts
}

func (f *Flow) spoolsNeeded(s start) int {
	spools := 0
	for pending := s.edges(); len(pending) > 0; pending = pending[1:] {
		switch e := pending[0]; {
		case !e.streams():
			spools++
		case !f.blocks(e):
			pending = append(pending, e.to.edgesOut()...)
		}
	}
	return spools
}

// blocks reports whether the rows of an edge stay in the node that they reach.
func (f *Flow) blocks(e *edge) bool {
	_, ordersInputs := e.to.transform.(plugin.InputOrderer)
	return e.reference() || ordersInputs && len(e.to.waiting) > 1 || f.Registry.Catalog().Kind(e.to.Class, e.to.Kind).Blocking
}

func (f *Flow) runFrom(ctx context.Context, s start) error {
	p := &pipeline{flow: f, start: s, source: s.node.source}
	if s.spooled != nil {
		p.source = spoolSource{s.spooled.spool, s.spooled.columns()}
		defer s.spooled.dropSpool()
		return p.run(ctx)
	}
	prefix, _ := f.savedAt(s.node)
	if prefix != "" {
		for _, e := range s.node.edgesOut() {
			e.addSpool()
		}
	}
	if err := p.run(ctx); err != nil {
		return err
	}
	s.node.source = nil
	if prefix != "" {
		return s.node.blame(s.node.keepSpools(prefix))
	}
	return nil
}
