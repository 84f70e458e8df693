package lineage

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
)

// access is the spec.Dataset of one tracer.
type access struct {
	t         *tracer
	d         *Dataset
	positions map[string]string
	// reads and writes warn of a table whose name is computed, and so may be any.
	reads, writes *Node
}

// dataset returns the one with d's ID, and reports whether it is new.
func (b *builder) dataset(d Dataset) (*Dataset, bool) {
	if known := b.byID[d.ID]; known != nil {
		return known, false
	}
	d.byKey = map[string]*Node{}
	d.rows = b.add(Node{Kind: Rows, Dataset: &d})
	b.byID[d.ID], b.datasets = &d, append(b.datasets, &d)
	return &d, true
}

func (b *builder) column(d *Dataset, key, name string) *Node {
	n := d.byKey[key]
	if n == nil {
		n = b.add(Node{Kind: Column, Name: name, Dataset: d, key: key})
		d.byKey[key], d.Columns = n, append(d.Columns, n)
	}
	if key != fold(name) && !slices.Contains(n.aliases, name) {
		n.aliases = append(n.aliases, name)
	}
	return n
}

// nameIn returns a property's text without its secrets, and what tells it from a namesake if it is computed.
func (t *tracer) nameIn(property string) (name text, own string) {
	name = unknownText(property, t.instance.Pos.String())
	if given := t.property(property); given.Value != nil {
		name = t.text(given.Value)
	} else if p := spec.Find(t.kind.Properties, property); p != nil && p.Default != "" {
		name = knownText(p.Default)
	}
	if name.secret {
		name = unknownText("…", t.instance.Pos.String())
	}
	if !name.exact() && !name.pattern {
		own = fmt.Sprintf(" %.4x", sha256.Sum256([]byte(t.id+" "+name.unknown)))
	}
	return name, own
}

func (t *tracer) Table(connection spec.Connection, property string) spec.Dataset {
	name, own := t.nameIn(property)
	if name.exact() {
		return t.TableNamed(connection, name.known, false)
	}
	database := t.database(connection.Ref)
	d, _ := t.dataset(Dataset{ID: database.id + " " + fold(name.known) + own, Kind: Table, Name: name.known, Database: database, Computed: true})
	a := &access{t: t, d: d}
	for _, warning := range []**Node{&a.reads, &a.writes} {
		unknown := t.nodeAt(Unknown, spec.Site{Property: property})
		unknown.Name, unknown.Text, unknown.gap = "", "the table's name is computed when the step runs", &gap{except: d}
		*warning = t.add(unknown)
	}
	return a
}

func (t *tracer) TableNamed(connection spec.Connection, name string, temporary bool) spec.Dataset {
	database, name, found := t.tableIn(t.database(connection.Ref), name)
	id := database.id + " " + fold(name)
	if temporary || strings.HasPrefix(name, "@") || strings.HasPrefix(name, "#") && !strings.HasPrefix(name, "##") {
		t.temporary[id] = true
	}
	if t.temporary[id] {
		id, found = id+" of "+t.id, nil
	}
	d, isNew := t.dataset(Dataset{ID: id, Kind: Table, Name: name, Database: database})
	if isNew && found != nil {
		d.scanned, d.view = found.ColumnNames(), found.View
		for _, column := range d.scanned {
			t.column(d, fold(column), column)
		}
	}
	return &access{t: t, d: d}
}

func (t *tracer) File(property, pattern, part string) spec.Dataset {
	name, own := t.nameIn(property)
	file := Dataset{Kind: File, Name: filepath.Join(name.known, pattern), Computed: own != ""}
	if !file.Computed && (strings.ContainsAny(file.Name, "*?") || part != "") {
		file.pattern = file.Name
	}
	if part != "" {
		file.Name += "[" + part + "]"
	}
	file.ID = "file " + file.Name + own
	d, _ := t.dataset(file)
	return &access{t: t, d: d}
}

func (t *tracer) Store(connection spec.Connection) spec.Dataset {
	database := t.database(connection.Ref)
	d, _ := t.dataset(Dataset{ID: database.id, Kind: Store, Name: database.Connection, Database: database})
	return &access{t: t, d: d}
}

func (a *access) Columns() []string { return a.d.scanned }

func (a *access) Locate(column, position string) {
	if a.positions == nil {
		a.positions = map[string]string{}
	}
	a.positions[column] = "\x00" + position
}

// node returns a column, and notes it in the warning of a computed table, if there is one.
func (a *access) node(name string, warning *Node) *Node {
	if ir.IsUndeclared(name) {
		name = everyColumn
	}
	if warning != nil {
		if warning.gap.columns == nil {
			warning.gap.readsAny, warning.gap.writesAny = warning == a.reads, warning == a.writes
			a.d.Database.gaps = append(a.d.Database.gaps, warning)
		}
		warning.gap.columns = append(warning.gap.columns, fold(name))
	}
	key, located := a.positions[name]
	if !located {
		key = fold(name)
	}
	return a.t.column(a.d, key, name)
}

func (a *access) Column(name string) spec.Origins {
	a.d.Read = true
	return a.node(name, a.reads).origins()
}

func (a *access) Rows() spec.Origins {
	a.d.Read = true
	return a.d.rows.origins()
}

func (a *access) Write(at spec.Site, column string, from ...spec.Origins) {
	t, target := a.t, a.node(column, a.writes)
	write := t.nodeAt(Write, at)
	write.Name, write.Dataset = target.Name, a.d
	a.d.Written = true
	key := stepKey{t.Path, t.step.Path}
	written := t.add(write, append(from, t.rows)...)
	if t.id == t.Path {
		t.writes[key] = append(t.writes[key], written)
	}
	t.link(target, written.origins())
}

func (a *access) WriteInput(by ...spec.Origins) {
	t, chosen := a.t, a.t.gather(by...)
	var names []string
	for _, line := range t.instance.Columns {
		names = append(names, line.Name)
	}
	if len(names) == 0 && len(t.inputs) > 0 {
		for _, column := range t.inputs[0].columns {
			names = append(names, column.Name)
		}
	}
	a.d.listed = a.d.listed || a.d.Kind != Table && !slices.ContainsFunc(names, ir.IsUndeclared)
	for _, name := range names {
		if from := t.Line(name); ir.IsUndeclared(name) {
			a.copyUndeclared(from, names, chosen)
		} else {
			a.Write(spec.Site{}, name, from, chosen)
		}
	}
}

func (a *access) Add(by ...spec.Origins) {
	a.d.Written = true
	a.t.link(a.d.rows, append(by, a.t.rows)...)
}

func (a *access) Remove(by ...spec.Origins) {
	a.Add(by...)
	a.d.removals = a.d.removals.And(append(by, a.t.rows)...)
}
