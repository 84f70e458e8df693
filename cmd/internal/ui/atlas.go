package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/scan"
	"pkgflow/runtime/catalog"
)

// filesKey stands for a database in the subjects that are files. A real key has a blank.
const filesKey = "files"

// atlas is the databases, tables and columns that the stored scans and the packages' latest versions
// know, with their lineage. It has no descriptions, so it holds until another version or scan comes.
type atlas struct {
	// madeOf names those versions and scans.
	madeOf   string
	root     item
	graph    *lineage.Graph
	tables   map[*lineage.Dataset]*item
	packages map[string]*source
	// left says why a package is left out.
	left []string
}

// item is a database, a table, a file or a column.
type item struct {
	catalog.Entry
	Name          string
	Parent        *item
	Children      []*item
	ScannedAt     time.Time
	Read, Written bool
	// Guessed is set for a database that is known only by a connection's name, and for a computed name.
	Guessed bool

	// byName has the children, also by their names in lower case and as packages write them.
	byName map[string]*item
	// nodes are a column's in the graph. Private databases of one name give several.
	nodes []*lineage.Node
}

func (i *item) child(name string) *item {
	return cmp.Or(i.byName[name], i.byName[strings.ToLower(name)])
}

// draft returns a child that i does not list.
func (i *item) draft(name string) *item {
	child := &item{Entry: catalog.Entry{Subject: i.Subject}, Name: name, Parent: i}
	switch {
	case i.Database == "":
		child.Database = name
	case i.Table == "":
		child.Table = name
	default:
		child.Column = name
	}
	return child
}

func (i *item) add(name string) *item {
	child := i.draft(name)
	if i.byName == nil {
		i.byName = map[string]*item{}
	}
	i.Children, i.byName[name] = append(i.Children, child), child
	if i.byName[strings.ToLower(name)] == nil {
		i.byName[strings.ToLower(name)] = child
	}
	return child
}

func (i *item) childOrNew(name string) *item {
	if known := i.child(name); known != nil {
		return known
	}
	return i.add(name)
}

// find returns a subject's item. For one that has gone it makes one up, and known is false.
func (a *atlas) find(s catalog.Subject) (found *item, known bool) {
	found, known = &a.root, true
	for _, name := range []string{s.Database, s.Table, s.Column} {
		if name == "" {
			break
		}
		next := found.child(name)
		if next == nil {
			next, known = found.draft(name), false
		}
		found = next
	}
	return found, known
}

func (s *Site) atlas(ctx context.Context) (*atlas, error) {
	versions, err := s.catalog.Current(ctx)
	if err != nil {
		return nil, err
	}
	databases, err := s.catalog.Databases(ctx)
	if err != nil {
		return nil, err
	}
	var madeOf strings.Builder
	for _, v := range versions {
		fmt.Fprintln(&madeOf, v.Hash, v.File)
	}
	for _, d := range databases {
		fmt.Fprintln(&madeOf, d.Key, d.Scanned.UnixNano())
	}
	s.charting.Lock()
	defer s.charting.Unlock()
	if s.charted == nil || s.charted.madeOf != madeOf.String() {
		a := &atlas{madeOf: madeOf.String(), tables: map[*lineage.Dataset]*item{}, packages: map[string]*source{}}
		if err := s.chart(ctx, a, versions, databases); err != nil {
			return nil, err
		}
		s.charted = a
	}
	return s.charted, nil
}

func (s *Site) chart(ctx context.Context, a *atlas, versions []catalog.Version, databases []catalog.Database) error {
	scans := map[string]*scan.Database{}
	for _, d := range databases {
		found, err := s.catalog.Scan(ctx, d.Key)
		if err != nil {
			return err
		}
		scans[d.Key] = found
		a.addScan(d, found)
	}
	var packages []lineage.Package
	for _, v := range versions {
		src, err := s.source(ctx, v.Hash)
		if errors.Is(err, catalog.ErrNotFound) {
			continue // pruned just now
		} else if err != nil {
			return err
		}
		if err := src.Check(s.kinds); err != nil {
			a.left = append(a.left, fmt.Sprintf("%s is left out: %v", v.Package, err))
			continue
		}
		a.packages[v.Package] = src
		packages = append(packages, lineage.Package{Path: v.File, IR: src.Packages[src.Main], Read: src.read})
	}
	a.graph = lineage.Build(s.kinds, packages, lineage.Options{Scan: func(key, _ string) *scan.Database { return scans[key] }})
	for _, d := range a.graph.Datasets() {
		a.addDataset(d, scans)
	}
	for _, database := range a.root.Children {
		slices.SortStableFunc(database.Children, func(x, y *item) int {
			return cmp.Or(lastIf(!x.InUse())-lastIf(!y.InUse()), cmp.Compare(x.Name, y.Name))
		})
	}
	slices.SortStableFunc(a.root.Children, func(x, y *item) int {
		return cmp.Or(lastIf(x.IsFiles())-lastIf(y.IsFiles()), cmp.Compare(x.Name, y.Name))
	})
	return nil
}

func lastIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (i *item) InUse() bool   { return i.Read || i.Written }
func (i *item) IsFiles() bool { return i.Database == filesKey }

func (i *item) Link() string {
	return link("/data/entry", "database", i.Database, "table", i.Table, "column", i.Column)
}

// Label names a column with its table, and a file without its folder.
func (i *item) Label() string {
	switch {
	case i.Column != "":
		return i.Parent.Label() + "." + i.Name
	case i.Table != "" && i.IsFiles():
		return filepath.Base(i.Name)
	}
	return i.Name
}

func (a *atlas) addScan(d catalog.Database, found *scan.Database) {
	database := a.root.add(d.Key)
	database.Name, database.Type, database.Scanned, database.ScannedAt = d.Name, d.Dialect, true, d.Scanned
	for _, t := range found.Tables {
		table := database.add(t.FullName())
		if table.Type, table.Scanned = "table", true; t.View {
			table.Type = "view"
		}
		for _, c := range t.Columns {
			column := table.add(c.Name)
			column.Type, column.Scanned, column.Nullable = c.Declared, true, c.Type.Nullable
			column.PrimaryKey = slices.ContainsFunc(t.Keys, func(k scan.Key) bool { return k.Primary && slices.Contains(k.Columns, c.Name) })
		}
	}
}

func (a *atlas) addDataset(d *lineage.Dataset, scans map[string]*scan.Database) {
	home := cmp.Or(d.Database, &lineage.Database{Key: filesKey, Connection: "Files"})
	database := a.root.byName[home.Key]
	if database == nil {
		database = a.root.add(home.Key)
		database.Name, database.Type = home.Connection, home.Kind
	}
	database.Guessed = home.ByName
	name := d.Name
	if scanned := scans[home.Key]; scanned != nil {
		if t, _ := scanned.Find(name); t != nil {
			name = t.FullName()
		}
	}
	table := database.byName[name]
	if table == nil || table.Name != name && d.Kind == lineage.File { // the case of a file's name counts
		table = database.add(name)
		table.Type, table.Guessed = string(d.Kind), d.Computed
	}
	if database.byName[d.Name] == nil {
		database.byName[d.Name] = table
	}
	a.tables[d], table.Read, table.Written = table, table.Read || d.Read, table.Written || d.Written
	for _, n := range d.Columns {
		column := table.childOrNew(n.Name)
		column.nodes = append(column.nodes, n)
	}
}

// columnOf returns the item of a node of the kind Column.
func (a *atlas) columnOf(n *lineage.Node) *item { return a.tables[n.Dataset].child(n.Name) }

// sourceLink leads to a line of a package's file, of which lineage gives the path or only the last name.
func (a *atlas) sourceLink(pkg, file string, line int) string {
	src, best := a.packages[pkg], ""
	if src == nil {
		return ""
	}
	file = "/" + filepath.ToSlash(file)
	for _, name := range slices.Sorted(maps.Keys(src.Files)) {
		if strings.HasSuffix(file, "/"+name) && len(name) > len(best) || best == "" && path.Base(name) == path.Base(file) {
			best = name
		}
	}
	return sourceLink(src.hash, best, line)
}
