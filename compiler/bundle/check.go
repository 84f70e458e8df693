package bundle

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"pkgflow/compiler/internal/rewrite"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
)

// Check names each kind, property and function that b uses and catalog lacks, so that
// a run is refused before its first step.
func (b *Bundle) Check(catalog *spec.Catalog) error {
	options, err := spec.PropertiesOf[spec.Options]()
	if err != nil {
		return err
	}
	c := checker{catalog: catalog, lacking: map[string]ir.Pos{}, seen: map[*ir.Expr]bool{}}
	for _, name := range slices.Sorted(maps.Keys(b.Packages)) {
		c.folder = path.Dir(name)
		rewrite.Package(b.Packages[name], c.expression)
		b.Packages[name].Root.Walk(func(step *ir.Step) {
			c.properties(step.Options, options, "steps")
			c.instances(ir.ClassConnection, step.Connections...)
			c.instances(ir.ClassLog, step.Logs...)
			if step.Task != nil {
				c.instances(ir.ClassTask, step.Task)
			}
			for _, component := range step.Components {
				c.instances(component.Class, &component.Instance)
			}
		})
	}
	if len(c.lacking) == 0 {
		return nil
	}
	var list []string
	for _, what := range slices.Sorted(maps.Keys(c.lacking)) {
		list = append(list, fmt.Sprintf("%s (%s)", what, c.lacking[what]))
	}
	return fmt.Errorf("this program lacks %s; run it with the pkgrun that belongs to the pkgc that built it", strings.Join(list, ", "))
}

type checker struct {
	catalog *spec.Catalog
	folder  string
	lacking map[string]ir.Pos // the first use of each
	seen    map[*ir.Expr]bool
}

func (c *checker) lacks(at ir.Pos, format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	if _, known := c.lacking[what]; !known {
		at.File = path.Join(c.folder, at.File)
		c.lacking[what] = at
	}
}

func (c *checker) expression(e *ir.Expr) *ir.Expr {
	if c.seen[e] {
		return e
	}
	c.seen[e] = true
	if e.Op == ir.Call && c.catalog.Function(e.Name, false) == nil && c.catalog.Function(e.Name, true) == nil {
		c.lacks(e.Pos, "the function %s", e.Name)
	}
	for _, arg := range e.Args {
		c.expression(arg)
	}
	return e
}

func (c *checker) instances(class ir.Class, instances ...*ir.Instance) {
	for _, instance := range instances {
		owner := fmt.Sprintf("the %s kind %s", class, instance.Kind)
		kind := c.catalog.Kind(class, instance.Kind)
		if kind == nil {
			c.lacks(instance.Pos, "%s", owner)
			continue
		}
		c.properties(instance.Properties, kind.Properties, owner)
		var ofLines []spec.Property
		for _, p := range kind.Properties {
			ofLines = slices.Concat(ofLines, p.ColumnProperties, p.CaseProperties)
		}
		for _, line := range slices.Concat(instance.Columns, instance.Cases) {
			c.properties(line.Properties, ofLines, owner)
		}
	}
}

func (c *checker) properties(given []ir.Property, known []spec.Property, owner string) {
	for _, p := range given {
		if spec.Find(known, p.Name) == nil {
			c.lacks(p.Pos, "the property %s of %s", p.Name, owner)
		}
	}
}
