package lineage

import (
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// everyColumn names the column that stands for those which are copied without being named.
const everyColumn = "*"

// copying takes each column of one dataset to its namesake in another. Which columns there are is
// known only once every package has been traced.
type copying struct {
	from, to *Dataset
	except   []string
	rows     spec.Origins
	// read and write are the patterns of the nodes on the way. A pattern of files has neither.
	read, write *Node
	step        stepKey
	done        map[string]bool
}

func (a *access) Copy(at spec.Site, from spec.Dataset, except []string, by ...spec.Origins) {
	source := from.(*access)
	source.Column(everyColumn)
	a.copy(at, source.d, nil, except, a.t.gather(append(by, source.Rows())...))
}

func (a *access) copy(at spec.Site, from *Dataset, read *Node, except []string, by spec.Origins) {
	t, write := a.t, a.t.nodeAt(Write, at)
	a.node(everyColumn, a.writes)
	write.Dataset, a.d.Written = a.d, true
	c := &copying{from: from, to: a.d, rows: t.gather(by, t.rows), read: read, write: &write}
	if t.id == t.Path {
		c.step = stepKey{t.Path, t.step.Path}
	}
	for _, name := range except {
		c.except = append(c.except, fold(name))
	}
	c.register()
}

func (c *copying) register() {
	c.done = map[string]bool{}
	c.from.copies, c.to.copies = append(c.from.copies, c), append(c.to.copies, c)
}

// copyUndeclared follows the undeclared columns of dynamic sources back to their datasets.
func (a *access) copyUndeclared(from spec.Origins, written []string, by spec.Origins) {
	for _, origin := range from {
		walk(a.t.nodes[origin.Node], false, func(n *Node, _ spec.Role) bool {
			switch {
			case n.Kind == Read && len(n.In) == 1 && n.In[0].From.Kind == Column:
				a.copy(spec.Site{}, n.In[0].From.Dataset, n, slices.Concat(written, n.aliases), by)
			case n.Kind != Value:
				a.Write(spec.Site{}, everyColumn, n.origins(), by)
			}
			return n.Kind == Value
		})
	}
}

// matchFiles feeds each pattern of files from the written files that match it.
func (b *builder) matchFiles() {
	var written []*Dataset
	for _, d := range b.datasets {
		if d.Kind == File && d.Written {
			written = append(written, d)
		}
	}
	for _, d := range b.datasets {
		if d.pattern == "" {
			continue
		}
		folder := d.pattern[:strings.IndexAny(d.pattern+"*", "*?[")]
		for _, file := range written {
			if file == d || !strings.HasPrefix(file.Name, folder) {
				continue
			}
			if matches, _ := filepath.Match(d.pattern, file.Name); matches || file.Name == d.pattern {
				(&copying{from: file, to: d}).register()
				b.link(d.rows, file.rows.origins())
				file.Read = true
			}
		}
	}
}

// spreadCopies takes each column that is known at one end of a copy to the other end. Columns that
// are sure to exist go first; then those of a target, which its source may lack.
func (b *builder) spreadCopies() {
	for _, sure := range []bool{true, false} {
		var waiting []*Node
		for _, d := range b.datasets {
			if len(d.copies) > 0 {
				waiting = append(waiting, d.Columns...)
			}
		}
		for i := 0; i < len(waiting); i++ {
			column := waiting[i]
			for _, c := range column.Dataset.copies {
				other := c.to
				if !sure {
					other = c.from
				}
				if other == column.Dataset || c.done[column.key] || slices.Contains(c.except, column.key) {
					continue
				}
				if other.byKey[column.key] == nil {
					// A position in a file is no name in a table.
					byPosition := len(column.aliases) > 0 && other.Kind != File
					if byPosition || column.key != everyColumn && (other.scanned != nil || !sure && other.listed) {
						continue
					}
					waiting = append(waiting, b.column(other, column.key, column.Name))
				}
				b.copyColumn(c, column.key, sure)
			}
		}
	}
}

func (b *builder) copyColumn(c *copying, key string, sure bool) {
	c.done[key] = true
	column := c.from.byKey[key]
	from := column.origins()
	if c.read != nil {
		from = b.add(Node{Kind: Read, Name: column.Name, Place: c.read.Place}, from).origins()
	}
	if c.write != nil {
		write := *c.write
		if write.Name = c.to.byKey[key].Name; !sure {
			write.Text = "if what it copies has a column of this name"
		}
		written := b.add(write, from, c.rows)
		b.writes[c.step], from = append(b.writes[c.step], written), written.origins()
	}
	b.link(c.to.byKey[key], from)
}
