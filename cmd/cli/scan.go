package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pkgflow/cmd/internal/config"
	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/lineage"
	"pkgflow/cmd/internal/params"
	"pkgflow/cmd/internal/whole"
	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
)

type scanCommand struct {
	File        string   `arg:"" help:"The package or the library that declares the connections."`
	Connections []string `arg:"" optional:"" name:"connection" sep:"none" help:"Which to scan; by default each that has the property scan."`
	Check       bool     `xor:"check" help:"Write nothing; list how each database differs from its scan, and exit 1 if one does."`
	Set         []string `sep:"none" placeholder:"NAME=VALUE" help:"Give a parameter its value, as for pkgrun. May be repeated."`
	Config      []string `sep:"none" placeholder:"FILE.toml" help:"Take parameters from a TOML file, as for pkgrun. May be repeated."`
	Catalog     bool     `xor:"check" help:"Store each scan in the catalog too, for pkgrun ui. A connection then needs no scan property."`
	stateFlag
}

// AfterApply is kong's hook for the flags that make no sense together.
func (c *scanCommand) AfterApply() error {
	if c.State != "" && !c.Catalog {
		return errors.New("--state goes with --catalog")
	}
	return nil
}

// refuse prints the mistakes, and returns the exit code.
func (*scanCommand) refuse(code int, mistakes ...error) int {
	for _, err := range mistakes {
		complainOf(err, code)
	}
	return code
}

func (c *scanCommand) execute(registry *plugin.Registry) int {
	ctx := context.Background()
	pkg, err := c.compile(registry.Catalog())
	if err != nil {
		return c.refuse(pkgcMistakes, err)
	}
	connections, err := c.choose(registry.Catalog(), pkg)
	if err != nil {
		return c.refuse(pkgcUsage, err)
	}
	configured, mistakes := config.Load(ctx, registry, c.Config)
	if len(mistakes) > 0 {
		return c.refuse(pkgcUsage, mistakes...)
	}
	settings, mistakes := params.Resolve(pkg, c.Set, configured.Values)
	if mistakes = slices.DeleteFunc(mistakes, func(err error) bool { return errors.Is(err, params.ErrNoValue) }); len(mistakes) > 0 {
		return c.refuse(pkgcUsage, mistakes...)
	}
	code := pkgcClean
	for _, connection := range connections {
		found, err := run.Scan(ctx, pkg, run.Options{Registry: registry, File: c.File}, settings, connection)
		if err == nil && c.Check {
			err = compareScan(c.scanPath(connection), found)
		} else if err == nil && c.scanPath(connection) != "" {
			err = saveScan(c.scanPath(connection), found)
		}
		if err == nil && c.Catalog {
			err = c.store(ctx, registry.Catalog(), pkg, connection, found)
		}
		if err != nil {
			code = c.refuse(pkgcMistakes, fmt.Errorf("connection %s: %w", connection.Name, err))
		}
	}
	return code
}

// compile returns the package, or for a library one beside it that imports it.
func (c *scanCommand) compile(catalog *spec.Catalog) (*ir.Package, error) {
	pkg, found, err := compiler.New(catalog, nil).Compile(c.File)
	if err != nil {
		return nil, unreadable(c.File, err)
	}
	if pkg == nil && !diag.List(found).HasErrors() {
		importer := c.File + ".importer"
		pkg, found, err = compiler.New(catalog, func(path string) ([]byte, error) {
			if path == importer {
				return fmt.Appendf(nil, "package library\nimport %q\n", filepath.Base(c.File)), nil
			}
			return os.ReadFile(path)
		}).Compile(importer)
	}
	if pkg == nil {
		return nil, errors.Join(err, console.WriteDiagnostics(os.Stdout, found), fmt.Errorf("%s does not compile", c.File))
	}
	return pkg, nil
}

func (c *scanCommand) choose(catalog *spec.Catalog, pkg *ir.Package) (chosen []*ir.Instance, _ error) {
	var names []string
	var all []*ir.Instance
	pkg.Root.Walk(func(step *ir.Step) { all = append(all, step.Connections...) })
	for _, connection := range all {
		if !slices.Contains(catalog.Kind(ir.ClassConnection, connection.Kind).Provides, spec.ProvidesDatabase) {
			continue
		}
		names = append(names, connection.Name)
		switch named, path := slices.Contains(c.Connections, connection.Name), c.scanPath(connection); {
		case named && path == "" && !c.Catalog:
			return nil, fmt.Errorf(`the connection %s names no scan; add scan = "%[1]s.scan" to it`, connection.Name)
		case named || len(c.Connections) == 0 && (path != "" || c.Catalog):
			chosen = append(chosen, connection)
		}
	}
	for _, name := range c.Connections {
		if !slices.Contains(names, name) {
			// The word is not repeated, for it may be a stray part of a secret.
			return nil, fmt.Errorf("%s has no database connection of that name; %s", c.File, params.Suggest(name, names))
		}
	}
	if len(chosen) == 0 && c.Catalog {
		return nil, fmt.Errorf("%s has no database connection; give a package or a library that has one", c.File)
	} else if len(chosen) == 0 {
		return nil, fmt.Errorf(`no connection of %s names a scan; add a line such as scan = "warehouse.scan" to one`, c.File)
	}
	return chosen, nil
}

// scanPath is "" for a connection that has no scan.
func (c *scanCommand) scanPath(connection *ir.Instance) string {
	property := ir.Find(connection.Properties, scan.Property)
	if property == nil {
		return ""
	}
	var path string
	property.Value.Walk(func(e *ir.Expr) { path += e.Value.Str }) // it is a literal
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.File), filepath.Dir(property.Pos.File), path)
}

// store files a scan under the key by which column lineage knows its database.
func (c *scanCommand) store(ctx context.Context, kinds *spec.Catalog, pkg *ir.Package, connection *ir.Instance, found *scan.Database) error {
	ref := ir.Ref{Name: connection.Name}
	pkg.Root.Walk(func(step *ir.Step) {
		if slices.Contains(step.Connections, connection) {
			ref.Scope = step.Path
		}
	})
	key := lineage.DatabaseOf(kinds, lineage.Package{Path: absolute(c.File), IR: pkg}, ref).Key
	store, err := catalog.Open(ctx, c.State)
	if err != nil {
		return err
	}
	if err := errors.Join(store.SaveScan(ctx, key, connection.Name, found), store.Close()); err != nil {
		return err
	}
	_, err = fmt.Printf("%s: %d tables and views are in the catalog\n", console.Escape(key), len(found.Tables))
	return err
}

func compareScan(path string, found *scan.Database) error {
	saved, err := compiler.New(nil, nil).Scan(path)
	if err != nil {
		return fmt.Errorf("cannot read the scan %s: %w; write it with pkgc scan", path, err)
	}
	drift := scan.Drift(saved, found)
	for _, line := range drift {
		fmt.Println(console.Escape(path + ": " + line))
	}
	if len(drift) > 0 {
		return fmt.Errorf("the database differs from %s; if that is meant, run pkgc scan and commit the file", path)
	}
	return nil
}

func saveScan(path string, found *scan.Database) error {
	// A slip such as scan = "warehouse.db" must not cost the database.
	if info, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) && (err != nil || info.Size() > 0) {
		if _, err := compiler.New(nil, nil).Scan(path); err != nil {
			return fmt.Errorf("%s is not replaced, since it is no scan that can be read (%w); remove it, or name another file", path, err)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := whole.Write(path, scan.Encode(found)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	fmt.Printf("%s: %d tables and views\n", console.Escape(path), len(found.Tables))
	return nil
}
