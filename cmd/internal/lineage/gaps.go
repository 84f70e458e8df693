package lineage

import (
	"slices"

	"pkgflow/compiler/spec"
)

// gap is what an Unknown node may touch unseen.
type gap struct {
	reads, writes       []*Dataset
	readsAny, writesAny bool
	except              *Dataset
	columns             []string
}

func (t *tracer) Unknown(at spec.Site, said spec.Gap, from ...spec.Origins) spec.Origins {
	unknown := t.nodeAt(Unknown, at)
	unknown.Name, unknown.Text = "", said.Reason
	n := t.add(unknown, slices.Concat(from...).As(spec.Possible))
	n.gap = &gap{readsAny: said.Any.Name != "", writesAny: said.Any.Name != "" && said.Changes}
	for _, column := range said.Columns {
		n.gap.columns = append(n.gap.columns, fold(column))
	}
	for i, named := range slices.Concat(said.Reads, said.Writes) {
		d := named.(*access).d
		if i < len(said.Reads) {
			d.Read, n.gap.reads = true, append(n.gap.reads, d)
		} else {
			d.Written, n.gap.writes = true, append(n.gap.writes, d)
		}
		if !slices.Contains(n.Tables, d) {
			n.Tables, d.gaps = append(n.Tables, d), append(d.gaps, n)
		}
	}
	if n.gap.readsAny {
		database := t.database(said.Any.Ref)
		database.gaps = append(database.gaps, n)
	}
	return n.origins()
}

// Hidden returns the Unknown nodes that may read tables which they do not name, as a procedure may.
func (g *Graph) Hidden() (found []*Node) {
	for _, n := range g.nodes {
		if n.gap != nil && n.gap.readsAny {
			found = append(found, n)
		}
	}
	return found
}

// unseen returns the Unknown nodes that may read a column or, without forward, write it.
func (d *Dataset) unseen(column string, forward bool) (found []*Node) {
	candidates := d.gaps
	if d.Database != nil {
		candidates = slices.Concat(d.gaps, d.Database.gaps)
	}
	for _, n := range candidates {
		g := n.gap
		// A statement that changes a table may read it too.
		touches := g.writesAny && (!forward || g.except == nil) || slices.Contains(g.writes, d) || forward && (g.readsAny || slices.Contains(g.reads, d))
		if touches && g.except != d && (len(g.columns) == 0 || slices.Contains(g.columns, fold(column)) || slices.Contains(g.columns, everyColumn)) {
			found = append(found, n)
		}
	}
	return found
}

// markLayouts warns of each file that is read by other positions than it is written by, or by
// positions where it is written by names, or the other way round.
func (b *builder) markLayouts() {
	for _, d := range b.datasets {
		located := slices.ContainsFunc(d.Columns, func(n *Node) bool { return len(n.aliases) > 0 })
		if located && d.Written && slices.ContainsFunc(d.Columns, func(n *Node) bool { return len(n.In) == 0 && n.Name != everyColumn }) {
			both := []*Dataset{d}
			unknown := Node{Kind: Unknown, Text: "the file is read in another layout than it is written in", Tables: both, gap: &gap{reads: both, writes: both}}
			for _, column := range d.Columns {
				if len(column.In) == 0 && len(column.Out) > 0 {
					unknown.Place = column.Out[0].To.Place
				}
			}
			d.gaps = append(d.gaps, b.add(unknown))
		}
	}
}

// markViews says of each view that no package defines that its columns come from somewhere else.
func (b *builder) markViews() {
	for _, d := range b.datasets {
		if d.view && !d.Written {
			n := b.add(Node{Kind: Unknown, Text: d.Name + " is a view, whose query is in the database", gap: &gap{readsAny: true, except: d}})
			d.Database.gaps = append(d.Database.gaps, n)
			for _, column := range d.Columns {
				b.link(column, n.origins())
			}
		}
	}
}
