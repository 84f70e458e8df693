// Package config reads the TOML files of --config, and the database tables that they name.
//
// Each section is a layer, and the last layer that has a parameter gives its value. A value is
// converted only then, since its type is the parameter's and its secret may not be needed.
package config

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"pkgflow/cmd/internal/params"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

// Config is some files, in layers. It does not change once it is loaded.
type Config struct {
	registry *plugin.Registry
	layers   []layer
	logs     []declaration
}

type file struct {
	// name is as the command line has it, and path and folder are absolute.
	name, path, folder string
}

func (f *file) at(n *node) string { return fmt.Sprintf("%s:%d", f.name, n.line) }

// layer is a section, or a row of a table.
type layer struct {
	*file
	// pkg is empty for all packages.
	pkg    string
	values *node
	row    string
}

// Load reads the files and their tables, or returns every mistake.
func Load(ctx context.Context, registry *plugin.Registry, names []string) (*Config, []error) {
	c := &Config{registry: registry}
	var mistakes []error
	for _, name := range names {
		mistakes = append(mistakes, c.add(ctx, name)...)
	}
	return c, mistakes
}

var sections = []string{"all", "package", "log", "database"}

func (c *Config) add(ctx context.Context, name string) (mistakes []error) {
	path, err := filepath.Abs(name)
	var data []byte
	if err == nil {
		data, err = params.ReadText(path)
	}
	if err != nil {
		return []error{fmt.Errorf("cannot read the configuration %s: %w; give --config the path of a TOML file", name, err)}
	}
	root, err := parse(name, data)
	if err != nil {
		return []error{err}
	}
	f := &file{name, path, filepath.Dir(path)}
	if mistakes = f.checkSections(root); len(mistakes) > 0 {
		return mistakes
	}
	if database := root.fields["database"]; database != nil {
		mistakes = c.addTable(ctx, declaration{f, "database", database})
	}
	if all := root.fields["all"]; all != nil {
		c.layers = append(c.layers, layer{file: f, values: all})
	}
	packages, logs := root.enter("package", 0), root.enter("log", 0)
	for _, pkg := range packages.keys {
		c.layers = append(c.layers, layer{file: f, pkg: pkg, values: packages.fields[pkg]})
	}
	for _, log := range logs.keys {
		c.logs = slices.DeleteFunc(c.logs, func(d declaration) bool { return d.name == log })
		c.logs = append(c.logs, declaration{f, log, logs.fields[log]})
	}
	return mistakes
}

func (f *file) checkSections(root *node) (mistakes []error) {
	const choices = "[all], [package.NAME], [log.NAME] or [database]"
	for _, key := range root.keys {
		section := root.fields[key]
		switch known := slices.Contains(sections, key); {
		case !known && section.kind != unstable.Table:
			mistakes = append(mistakes, fmt.Errorf("%s: %s is in no section; put it below [all] or [package.NAME]", f.at(section), key))
		case !known:
			mistakes = append(mistakes, fmt.Errorf("%s: there is no section [%s]; write %s", f.at(section), key, choices))
		case section.kind != unstable.Table:
			mistakes = append(mistakes, fmt.Errorf("%s: %s is a section; write %s", f.at(section), key, choices))
		case key == "package" || key == "log":
			for _, name := range section.keys {
				if part := section.fields[name]; part.kind != unstable.Table || name == "" {
					mistakes = append(mistakes, fmt.Errorf("%s: this is not in a named section; put it below [%s.NAME]", f.at(part), key))
				}
			}
		}
	}
	return mistakes
}

// Values returns what the configuration says of the wanted parameters of a package, and every
// mistake in those and in the package's own sections.
func (c *Config) Values(pkg *ir.Package, wanted []string) (map[string]run.Setting, []error) {
	var mistakes []error
	names, winners := params.Names(pkg), map[string]layer{}
	for _, l := range c.layers {
		if l.pkg != "" && !strings.EqualFold(l.pkg, pkg.Name) {
			continue
		}
		r := reading{file: l.file, row: l.row}
		if l.pkg != "" && l.pkg != pkg.Name {
			mistakes = append(mistakes, fmt.Errorf("%s: %s differs from the package's name only in case; write %s", r.place(l.values), l.pkg, pkg.Name))
			continue
		}
		for _, key := range l.values.keys {
			if winners[key] = l; l.pkg != "" && !slices.Contains(names, key) {
				mistakes = append(mistakes, fmt.Errorf("%s: %w", r.place(l.values.fields[key]), params.Unknown(pkg, key)))
			}
		}
	}
	settings := map[string]run.Setting{}
	for _, v := range pkg.Root.Variables {
		if l, ok := winners[v.Name]; ok && v.Role == ir.Param && slices.Contains(wanted, v.Name) {
			r := reading{file: l.file, row: l.row}
			setting, err := r.setting(v.Name, l.values.fields[v.Name], v.Type)
			if settings[v.Name] = setting; err != nil {
				mistakes = append(mistakes, err)
			}
		}
	}
	return settings, mistakes
}

// Packages returns the names that have sections or rows of their own.
func (c *Config) Packages() (names []string) {
	for _, l := range c.layers {
		if l.pkg != "" {
			names = append(names, l.pkg)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
