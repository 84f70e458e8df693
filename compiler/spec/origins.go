package spec

import (
	"cmp"
	"slices"
)

// Role says how one value bears on another. But for Possible, these are the subtypes of
// OpenLineage's column lineage.
type Role string

// The direct roles, by which a value is made of another.
const (
	Identity       Role = "identity"
	Transformation Role = "transformation"
	Aggregation    Role = "aggregation"
)

// The indirect roles, by which a value only chooses or orders rows, or chooses between values.
const (
	Join        Role = "join"
	Filter      Role = "filter"
	Group       Role = "group"
	Sort        Role = "sort"
	Conditional Role = "conditional"
	// Possible leads into something that cannot be seen into, such as a program.
	Possible Role = "possible"
)

// Direct reports whether the role is Identity, Transformation or Aggregation.
func (r Role) Direct() bool { return r == Identity || r == Transformation || r == Aggregation }

// Then returns the role of a value that has r in a second one, which has next in a third.
func (r Role) Then(next Role) Role {
	switch {
	case next == Possible, r == Identity:
		return next
	case !next.Direct() && (r.Direct() || r == Conditional), r == Transformation && next == Aggregation:
		return next
	}
	return r
}

// Origin is something that a value or a choice of rows comes from. Only a Tracer makes one.
type Origin struct {
	Node int
	Role Role
}

// Origins is all that a value comes from. A constant has none.
type Origins []Origin

// As returns the origins of something in which this value has a role.
func (o Origins) As(role Role) Origins {
	used := make(Origins, len(o))
	for i, origin := range o {
		used[i] = Origin{origin.Node, origin.Role.Then(role)}
	}
	return used
}

// And returns these origins and those of others, each once.
func (o Origins) And(others ...Origins) Origins {
	all := slices.Concat(append([]Origins{o}, others...)...)
	slices.SortFunc(all, func(a, b Origin) int { return cmp.Or(a.Node-b.Node, cmp.Compare(a.Role, b.Role)) })
	return slices.Compact(all)
}
