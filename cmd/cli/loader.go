package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"pkgflow/cmd/internal/build"
	"pkgflow/cmd/internal/console"
	"pkgflow/compiler"
	"pkgflow/compiler/bundle"
	"pkgflow/compiler/dtsx"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/runtime/plugin"
)

// loader gives packages: those of a built file, or else compiled from the disk. A run sees one
// version of each; a failure is not kept, so that a retry finds a file that has come since.
type loader struct {
	compiler *compiler.Compiler
	loaded   sync.Map // path → *ir.Package
	compiled sync.Map // absolute path → []byte

	catalog *spec.Catalog
	// main is the package's own file. For a built one, it is where that file would lie beside it.
	main  string
	built bundle.Bundle // with absolute paths; empty for a run from source
	// configurations has the settings of each package that is run from its .dtsx, by its name.
	configurations map[string][]dtsx.Setting
}

func newLoader(registry *plugin.Registry) *loader {
	l := &loader{catalog: registry.Catalog()}
	l.compiler = compiler.New(l.catalog, l.read)
	return l
}

// open returns the package to run, or else the exit code.
func (c *runCommand) open(l *loader, log *console.Console) (*ir.Package, int) {
	if l.main = c.File; strings.EqualFold(filepath.Ext(c.File), ".dtsx") {
		if code := c.importInMemory(l, log); code != runSucceeded {
			return nil, code
		}
	}
	if !build.IsBuilt(c.File) {
		return c.compile(l.compiler, l.main, log)
	}
	folder, err := filepath.Abs(filepath.Dir(c.File))
	var data []byte
	if err == nil {
		data, err = build.Read(c.File)
	}
	if err != nil {
		log.Refuse("not-found", unreadable(c.File, err))
		return nil, runNotFound
	}
	built, err := bundle.Decode(data)
	if err == nil {
		err = built.Check(l.catalog)
	}
	if err != nil {
		log.Refuse("built-file", fmt.Errorf("cannot run %s: %w", c.File, err))
		return nil, runInvalid
	}
	l.built = *built.In(folder)
	l.main = l.built.Main
	log.Quote(func(place string) string { return build.Quote(&l.built, place) })
	return l.built.Packages[l.main], runSucceeded
}

// read lets a child that is compiled during the run see the files that the run will use.
func (l *loader) read(path string) ([]byte, error) {
	if data, ok := l.built.Files[path]; ok {
		return data, nil
	}
	data, err := compiler.ReadFile(path)
	if err == nil {
		l.compiled.Store(absolute(path), data)
	}
	return data, err
}

// snapshot takes the texts that were compiled, whatever the disk has by now.
func (l *loader) snapshot(file string, pkg *ir.Package) (_ *bundle.Bundle, masked bool, _ error) {
	return compiler.New(l.catalog, func(path string) ([]byte, error) {
		if data, ok := l.compiled.Load(path); ok {
			return data.([]byte), nil
		}
		return l.read(path)
	}).Snapshot(file, pkg)
}

func (l *loader) load(path string) (*ir.Package, error) {
	if pkg := l.built.Packages[path]; pkg != nil {
		return pkg, nil
	}
	if known, ok := l.loaded.Load(path); ok {
		return known.(*ir.Package), nil
	}
	pkg, found, err := l.compiler.Compile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && l.built.Main != "":
		return nil, fmt.Errorf("the package %s is neither in the built file nor on the disk; add it with pkgc build --include", path)
	case err != nil:
		return nil, unreadable(path, err)
	case diag.List(found).HasErrors():
		var text strings.Builder
		for _, d := range found {
			text.WriteString(d.Text())
		}
		return nil, fmt.Errorf("the package %s does not compile:\n%s", path, strings.TrimSpace(text.String()))
	case pkg == nil:
		return nil, notAPackage(path)
	}
	first, _ := l.loaded.LoadOrStore(path, pkg)
	return first.(*ir.Package), nil
}

// compile returns the package, or else the exit code.
func (c *runCommand) compile(with *compiler.Compiler, file string, log *console.Console) (*ir.Package, int) {
	if _, err := os.Stat(c.File); err == nil && isTestFile(c.File) {
		log.Refuse("library", notAPackage(c.File))
		return nil, runInvalid
	}
	pkg, found, err := with.Compile(file)
	if err != nil {
		log.Refuse("not-found", unreadable(c.File, err))
		return nil, runNotFound
	}
	log.Diagnose(found)
	c.warned = len(found) > 0
	if pkg == nil && !diag.List(found).HasErrors() {
		log.Refuse("library", notAPackage(c.File))
	}
	return pkg, runInvalid
}

func unreadable(file string, err error) error {
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read the package %s: %w; give the path of a .pkg file", file, err)
}

func notAPackage(file string) error {
	if isTestFile(file) {
		return fmt.Errorf("%s holds tests; run them with `pkgc test %[1]s`", file)
	}
	return fmt.Errorf("%s has no `package` line, so it is a library; add one, or run a package that imports it", file)
}
