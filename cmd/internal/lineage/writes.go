package lineage

import (
	"path/filepath"
	"slices"

	"pkgflow/compiler/spec"
)

// Written is a column that one step fills.
type Written struct {
	// Component is the destination; for a task, it is empty.
	Component string
	Dataset   *Dataset
	Column    string
	Sources   []Source
}

// Source is a column that the same step reads to fill it.
type Source struct {
	// Component is the one that reads it; for a task, it is empty.
	Component string
	// Dataset is nil if the source has none, or if its SQL hides it. Column is then the source's own.
	Dataset *Dataset
	Column  string
	// Roles are never spec.Possible: what may only feed a column is left out.
	Roles []spec.Role
}

// Step returns the columns that one dataflow or task writes, given the package's path and the
// step's. A package that is called with several sets of arguments answers for the first.
func (g *Graph) Step(path, step string) (all []Written) {
	for _, write := range g.writes[stepKey{filepath.Clean(path), step}] {
		if write.Name != everyColumn {
			all = append(all, Written{write.Place.Component, write.Dataset, write.Name, sourcesOf(write)})
		}
	}
	return all
}

func sourcesOf(write *Node) (sources []Source) {
	note := func(by *Node, d *Dataset, column string, role spec.Role) {
		if role == spec.Possible {
			return
		}
		i := slices.IndexFunc(sources, func(s Source) bool { return s.Component == by.Place.Component && s.Dataset == d && s.Column == column })
		if i < 0 {
			i, sources = len(sources), append(sources, Source{Component: by.Place.Component, Dataset: d, Column: column})
		}
		sources[i].Roles = inOrder(append(sources[i].Roles, role))
	}
	walk(write, false, func(n *Node, role spec.Role) bool {
		if n != write && !withinStep(n) {
			return false
		}
		for _, e := range n.In {
			if e.From.Kind == Column {
				note(n, e.From.Dataset, e.From.Name, e.Role.Then(role))
			}
		}
		if n.Kind == Read && !readsDataset(n) {
			note(n, nil, n.Name, role)
		}
		return true
	})
	return sources
}

func withinStep(n *Node) bool { return n.Dataset == nil && n.Kind != Variable && n.Kind != Parameter }

func readsDataset(read *Node) (found bool) {
	walk(read, false, func(n *Node, role spec.Role) bool {
		found = found || n.Kind == Column && role != spec.Possible
		return withinStep(n)
	})
	return found
}
