package lineage

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// DatabaseOf returns what a connection reaches with the defaults of the package's parameters, or
// nil if there is no such connection. Its Key is the one that a Graph gives it.
func DatabaseOf(catalog *spec.Catalog, p Package, connection ir.Ref) *Database {
	r := newBuilder(catalog, Options{}).newRun(newUnit(p), nil)
	if r.connection(connection) == nil {
		return nil
	}
	return r.database(connection)
}

func (r *run) connection(ref ir.Ref) *ir.Instance {
	if step := r.steps[ref.Scope]; step != nil {
		for _, c := range step.Connections {
			if c.Name == ref.Name {
				return c
			}
		}
	}
	return nil
}

func (r *run) database(ref ir.Ref) *Database {
	if known := r.reached[ref]; known != nil {
		return known
	}
	c := r.connection(ref)
	if c == nil {
		c = &ir.Instance{Name: ref.Name}
	}
	d := &Database{Kind: c.Kind, Connection: c.Name, Key: c.Kind + " connection " + c.Name}
	d.id, d.address = d.Key, r.address(c, false)
	same := d.Key // what all connections to it have in common
	switch hidden := r.address(c, true); {
	case spell(d.address) != "":
		d.Key = c.Kind + " " + spell(d.address)
		d.id, same = d.Key, d.Key
	case spell(hidden) != "":
		same = c.Kind + " " + spell(hidden)
		d.id, d.address = fmt.Sprintf("%s %.4x", d.Key, sha256.Sum256([]byte(same))), spec.Address{Schema: hidden.Schema}
	default:
		d.ByName, d.address = true, spec.Address{Schema: d.address.Schema}
	}
	path := ""
	if given := ir.Find(c.Properties, scan.Property); given != nil && r.text(given.Value).exact() {
		if path = r.text(given.Value).known; !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(r.absolute(c.Pos.File)), path)
		}
	}
	if d = r.share(same, d, path); !slices.Contains(d.names, fold(c.Name)) {
		d.names = append(d.names, fold(c.Name))
	}
	r.reached[ref] = d
	return d
}

// share returns the database that is already known to be the same, or else d.
func (b *builder) share(same string, d *Database, scanPath string) *Database {
	known := b.databases[same]
	if known == nil {
		b.databases[same] = d
	} else {
		d = known
	}
	if b.Scan != nil && d.scan == nil && (known == nil || scanPath != "") {
		d.scan = b.Scan(d.Key, scanPath)
	}
	return d
}

func (r *run) address(c *ir.Instance, withSecrets bool) spec.Address {
	kind := r.catalog.Kind(ir.ClassConnection, c.Kind)
	if kind == nil || kind.Address == nil {
		return spec.Address{}
	}
	return kind.Address(c, func(e *ir.Expr) (types.Value, error) {
		if !isText(e) || e.Op == ir.Literal {
			return r.constant(e)
		}
		t := r.text(e)
		if withSecrets && t.exact() {
			return types.Value{Str: t.known}, nil
		}
		return types.Value{Str: t.masked}, nil
	})
}

// spell returns "" for an address that is not known in full. Stars are what masking leaves of one.
func spell(a spec.Address) string {
	spelled := strings.TrimSuffix(a.Server+"/"+a.Database, "/")
	if a.File != "" {
		spelled = filepath.Clean(string(a.File))
	}
	if strings.Contains(spelled+string(a.File), hole) || strings.Contains(spelled, "*") {
		return ""
	}
	return spelled
}

// tableIn returns the database that a table's name leads to, and the shortest name that it has there.
func (b *builder) tableIn(d *Database, name string) (*Database, string, *scan.Table) {
	const mostParts = 4
	parts, err := scan.SplitName(strings.Replace(name, "..", "."+d.address.Schema+".", 1), mostParts)
	if err != nil {
		return d, name, nil
	}
	withDatabase := 3
	if d.address.Schema == "" {
		withDatabase = 2
	}
	if len(parts) == withDatabase && d.address.Server != "" {
		other := Database{Kind: d.Kind, Connection: d.Connection, names: slices.Clone(d.names), address: d.address}
		other.address.Database, parts = fold(parts[0]), parts[1:]
		other.Key = d.Kind + " " + spell(other.address)
		if other.id = other.Key; !strings.EqualFold(other.address.Database, d.address.Database) {
			d = b.share(other.Key, &other, "")
		}
	}
	if len(parts) > 2 {
		return d, strings.Join(parts, "."), nil
	}
	table := scan.Table{Name: parts[len(parts)-1]}
	if len(parts) == 2 {
		table.Schema = parts[0]
	}
	found := scanned(d, table)
	if found != nil {
		table = *found
	}
	if strings.EqualFold(table.Schema, d.address.Schema) {
		table.Schema = ""
	}
	return d, table.FullName(), found
}

func scanned(d *Database, table scan.Table) *scan.Table {
	if d.scan == nil {
		return nil
	}
	for _, name := range []string{table.FullName(), fold(table.FullName())} {
		if found, _ := d.scan.Find(name); found != nil {
			return found
		}
	}
	if table.Schema != "" && len(d.scan.Search) == 0 && strings.EqualFold(table.Schema, d.address.Schema) {
		return scanned(d, scan.Table{Name: table.Name})
	}
	return nil
}
