package lineage

import (
	"slices"

	"pkgflow/compiler/spec"
)

// Trace is all that feeds a column, or all that it feeds; or else the whole graph.
type Trace struct {
	// Start is nil for the whole graph.
	Start   *Node
	Forward bool
	// Nodes has the start and all that is reached from it, nearest first. Edges are those between them.
	Nodes []*Node
	Edges []Edge
	// Reached has the Column, Parameter and Unknown nodes among them, and the variables that nothing feeds.
	// If none of those gives the start its value, it also has what makes that value of no column.
	Reached []Reach
	// Warnings are Unknown nodes that the trace does not reach, but that may write one of its
	// columns or, in a forward trace, read one.
	Warnings []Warning
	// Untraced has the steps that call a package which is not in the graph, and so may touch anything.
	Untraced []Place
}

// Reach is a node with the roles that it has in the start of a trace or, in a forward trace, that the start has in it.
type Reach struct {
	*Node
	Roles []spec.Role
}

// Warning is an Unknown node, with the first column of a trace that it may touch.
type Warning struct{ Unknown, Column *Node }

// Upstream traces a column back to where its values come from.
func (g *Graph) Upstream(column *Node) *Trace { return g.trace(column, false) }

// Downstream traces a column forward to all that a change of it would reach.
func (g *Graph) Downstream(column *Node) *Trace { return g.trace(column, true) }

// All returns every written column with all that feeds it. Its Reached is empty, and its Warnings
// are what may write a table unseen; those have no Column.
func (g *Graph) All() *Trace {
	t, seen := &Trace{Untraced: g.untraced}, map[*Node]bool{}
	add := func(n *Node) {
		if !seen[n] {
			seen[n], t.Nodes = true, append(t.Nodes, n)
		}
	}
	for _, n := range g.nodes {
		if n.Dataset != nil && len(n.In) > 0 {
			add(n)
		}
		if n.gap != nil && (n.gap.writesAny || len(n.gap.writes) > 0) {
			t.Warnings = append(t.Warnings, Warning{Unknown: n})
		}
	}
	for done := 0; done < len(t.Nodes); {
		n := t.Nodes[done]
		done, t.Edges = done+1, append(t.Edges, n.In...)
		for _, e := range n.In {
			add(e.From)
		}
	}
	return t
}

// Next returns the edges that lead on from a node, in the direction of the trace.
func (t *Trace) Next(n *Node) []Edge {
	if t.Forward {
		return n.Out
	}
	return n.In
}

func (g *Graph) trace(start *Node, forward bool) *Trace {
	t := &Trace{Start: start, Forward: forward, Untraced: g.untraced}
	roles := map[*Node][]spec.Role{}
	walk(start, forward, func(n *Node, role spec.Role) bool {
		if roles[n] == nil {
			t.Nodes, t.Edges = append(t.Nodes, n), append(t.Edges, t.Next(n)...)
		}
		roles[n] = append(roles[n], role)
		return true
	})
	warned := map[*Node]bool{}
	asked := map[*Database]map[string]bool{}
	for _, n := range t.Nodes {
		if n != start && (n.Kind == Column || n.Kind == Parameter || n.Kind == Unknown || n.Kind == Variable && len(n.In) == 0) {
			t.Reached = append(t.Reached, Reach{n, inOrder(roles[n])})
		}
		if n.Kind != Column {
			continue
		}
		// What may touch any table of a database is asked once for each name, unless it is the table's own.
		d := n.Dataset
		if asked[d.Database] == nil {
			asked[d.Database] = map[string]bool{}
		}
		if asked[d.Database][n.key] && len(d.gaps) == 0 {
			continue
		}
		asked[d.Database][n.key] = asked[d.Database][n.key] || !d.Computed && !d.view
		for _, unknown := range d.unseen(n.Name, forward) {
			if !warned[unknown] && roles[unknown] == nil {
				warned[unknown], t.Warnings = true, append(t.Warnings, Warning{unknown, n})
			}
		}
	}
	if !forward && !slices.ContainsFunc(t.Reached, func(r Reach) bool { return r.Roles[0].Direct() }) {
		for _, n := range t.Nodes {
			if made := (Reach{n, inOrder(roles[n])}); (n.Kind == Value || n.Kind == Read) && len(n.In) == 0 && made.Roles[0].Direct() {
				t.Reached = append(t.Reached, made)
			}
		}
	}
	return t
}

var roleOrder = []spec.Role{
	spec.Identity, spec.Transformation, spec.Aggregation, spec.Conditional, spec.Join, spec.Filter, spec.Group, spec.Sort, spec.Possible,
}

func inOrder(roles []spec.Role) []spec.Role {
	slices.SortFunc(roles, func(a, b spec.Role) int { return slices.Index(roleOrder, a) - slices.Index(roleOrder, b) })
	return slices.Compact(roles)
}

// walk visits each node that is reached once for each role that it is reached in, however many
// paths lead there. It goes on from a node if visit says so.
func walk(start *Node, forward bool, visit func(*Node, spec.Role) bool) {
	type state struct {
		*Node
		role spec.Role
	}
	waiting := []state{{start, spec.Identity}}
	seen := map[state]bool{waiting[0]: true}
	for i := 0; i < len(waiting); i++ {
		at := waiting[i]
		if !visit(at.Node, at.role) {
			continue
		}
		edges := at.In
		if forward {
			edges = at.Out
		}
		for _, e := range edges {
			next := state{e.From, e.Role.Then(at.role)}
			if forward {
				next = state{e.To, at.role.Then(e.Role)}
			}
			if !seen[next] {
				seen[next], waiting = true, append(waiting, next)
			}
		}
	}
}
