package lineage

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
)

// builder holds what is needed only while a Graph is made.
type builder struct {
	*Graph
	Options
	catalog   *spec.Catalog
	units     map[string]*unit
	databases map[string]*Database
	sources   map[string]*source
	// waiting has the runs that are yet to be traced.
	waiting []*run
	// spare is how many more runs there may be, beside the first of each package.
	spare int
}

// unit is a package, with what holds for all its runs.
type unit struct {
	Package
	steps      map[string]*ir.Step
	parents    map[*ir.Step]*ir.Step
	variables  map[ir.Ref]*ir.Variable
	assigned   map[ir.Ref]bool
	lets       map[*ir.Expr]ir.Ref
	summaries  map[part]summary
	files      map[string]*source
	runs       map[string]*run
	errorsRead map[portKey]bool
}

// spareRuns bounds the work on packages that call each other with ever new arguments.
const spareRuns = 5000

// Build traces packages that were compiled against the catalog. One that others call is traced with
// the arguments of each call; any other with the defaults of its parameters.
func Build(catalog *spec.Catalog, packages []Package, options Options) *Graph {
	b := newBuilder(catalog, options)
	var units []*unit
	for _, p := range packages {
		if p.Path = filepath.Clean(p.Path); b.units[p.Path] == nil {
			b.units[p.Path] = newUnit(p)
			units = append(units, b.units[p.Path])
		}
	}
	called := map[*unit]bool{}
	for _, u := range units {
		defaults := b.newRun(u, nil)
		u.IR.Root.Walk(func(s *ir.Step) {
			called[defaults.child(s)] = true
			// A scan serves every package on its database, also those that come earlier.
			for _, c := range s.Connections {
				if ir.Find(c.Properties, "scan") != nil {
					defaults.database(ir.Ref{Scope: s.Path, Name: c.Name})
				}
			}
		})
	}
	// The second round is for packages that only call each other.
	for _, all := range []bool{false, true} {
		for _, u := range units {
			if len(u.runs) == 0 && (all || !called[u]) {
				b.runOf(u, nil)
			}
			for len(b.waiting) > 0 {
				next := b.waiting[0]
				b.waiting = b.waiting[1:]
				next.trace()
			}
		}
	}
	b.finish()
	return b.Graph
}

func newBuilder(catalog *spec.Catalog, options Options) *builder {
	return &builder{
		Graph: &Graph{byID: map[string]*Dataset{}, writes: map[stepKey][]*Node{}}, Options: options, catalog: catalog,
		units: map[string]*unit{}, databases: map[string]*Database{}, sources: map[string]*source{}, spare: spareRuns,
	}
}

func newUnit(p Package) *unit {
	u := &unit{
		Package: p, steps: map[string]*ir.Step{}, parents: map[*ir.Step]*ir.Step{}, variables: map[ir.Ref]*ir.Variable{},
		assigned: map[ir.Ref]bool{}, lets: map[*ir.Expr]ir.Ref{}, summaries: map[part]summary{}, files: map[string]*source{}, runs: map[string]*run{},
		errorsRead: map[portKey]bool{},
	}
	p.IR.Root.Walk(func(s *ir.Step) {
		u.steps[s.Path] = s
		for _, child := range slices.Concat(s.Steps, s.Handlers) {
			u.parents[child] = s
		}
		for _, v := range s.Variables {
			ref := ir.Ref{Scope: s.Path, Name: v.Name}
			if u.variables[ref] = v; v.Role == ir.Let && u.lets[v.Value].Name == "" {
				u.lets[v.Value] = ref
			}
		}
		if s.Task != nil {
			u.noteAssigned(s.Task)
		}
		for _, c := range s.Components {
			u.noteAssigned(&c.Instance)
			for _, input := range c.Inputs {
				if input.Output == ir.Errors {
					u.errorsRead[portKey{s, input.Component, ir.Errors}] = true
				}
			}
		}
	})
	return u
}

func (u *unit) noteAssigned(instance *ir.Instance) {
	for _, line := range instance.Sets {
		u.assigned[line.Ref] = true
	}
	for _, p := range instance.Properties {
		for _, target := range p.Targets {
			u.assigned[target.Ref] = true
		}
	}
}

func (b *builder) finish() {
	slices.SortFunc(b.datasets, func(x, y *Dataset) int { return cmp.Compare(x.ID, y.ID) })
	b.matchFiles()
	b.assume()
	b.spreadCopies()
	b.markViews()
	b.markLayouts()
	b.markNamesakes()
	for _, d := range b.datasets {
		if len(d.removals) > 0 {
			removed := b.gather(d.removals)
			for _, column := range d.Columns {
				b.link(column, removed)
			}
		}
	}
}

func (b *builder) add(n Node, from ...spec.Origins) *Node {
	n.ID = len(b.nodes)
	b.nodes = append(b.nodes, &n)
	b.link(&n, from...)
	return &n
}

func (b *builder) link(to *Node, from ...spec.Origins) {
	for _, origin := range spec.Origins(nil).And(from...) {
		edge := Edge{b.nodes[origin.Node], to, origin.Role}
		to.In, edge.From.Out = append(to.In, edge), append(edge.From.Out, edge)
	}
}

// gather puts several conditions behind one node, so that those who share them need one edge each.
func (b *builder) gather(from ...spec.Origins) spec.Origins {
	all := spec.Origins(nil).And(from...)
	if len(all) < 2 {
		return all
	}
	return b.add(Node{Kind: Rows}, all).origins()
}

func (n *Node) origins() spec.Origins { return spec.Origins{{Node: n.ID, Role: spec.Identity}} }

func fold(name string) string { return strings.ToLower(name) }
