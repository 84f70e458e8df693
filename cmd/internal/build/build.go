// Package build gathers a package, its children and its SQL files into a bundle.
package build

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler"
	"pkgflow/compiler/bundle"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
)

// Codes holds what a build reports beside the compiler's diagnostics.
var Codes diag.Catalog

var (
	computedPath = Codes.Declare("computed-path", "The path of a child package or an SQL file is known only in the run, so a build leaves the file out.")
	cannotBuild  = Codes.Declare("cannot-build", "A file cannot be put into a built package.")
)

// longestName stops the names that grow without end, as where /a.pkg calls ../a.pkg.
const longestName = 4096

// file is a source file. Its name is the path by which a run will look for it, which
// may differ from the shortest way there.
type file struct{ path, name string }

// beside returns the file that a path written in f leads to.
func (f file) beside(written string) file {
	if filepath.IsAbs(written) {
		return file{filepath.Clean(written), filepath.ToSlash(filepath.Clean(written))}
	}
	return file{filepath.Join(filepath.Dir(f.path), written), filepath.ToSlash(filepath.Join(filepath.Dir(f.name), written))}
}

type builder struct {
	catalog  *spec.Catalog
	compiler *compiler.Compiler
	bundle   *bundle.Bundle
	texts    map[string][]byte // by path, so that each file is read once
	stored   map[string]bool   // the paths of the bundle's files
	found    diag.List
	computed diag.List
}

// Package builds the package in a file, with any further files that computed paths lead to.
// The bundle is nil if the list has an error.
func Package(catalog *spec.Catalog, path string, include []string) (*bundle.Bundle, diag.List) {
	main := file{filepath.Clean(path), filepath.Base(path)}
	b := &builder{
		catalog: catalog, texts: map[string][]byte{}, stored: map[string]bool{},
		bundle: &bundle.Bundle{Main: main.name, Packages: map[string]*ir.Package{}, Files: map[string][]byte{}},
	}
	b.compiler = compiler.New(catalog, b.read)
	if library := b.addPackage(main); library {
		b.refuse(path, errors.New("it has no `package` line, so it is a library"), "build a package that imports it")
	}
	for _, extra := range include {
		if f := b.locate(main, extra); strings.EqualFold(filepath.Ext(extra), ".pkg") {
			b.addPackage(f)
		} else {
			b.addText(f)
		}
	}
	if len(include) == 0 {
		b.found = append(b.found, b.computed...)
	}
	if !b.found.HasErrors() {
		for _, read := range slices.Sorted(maps.Keys(b.texts)) {
			if !b.stored[read] { // a library
				b.addText(b.locate(main, read))
			}
		}
	}
	b.found.Sort()
	found := slices.CompactFunc(b.found, func(x, y diag.Diagnostic) bool {
		return x.Span.File() == y.Span.File() && x.Span.Start == y.Span.Start && x.Message == y.Message
	})
	if found.HasErrors() {
		return nil, found
	}
	return b.bundle, found
}

// locate names a file by the shortest way to it.
func (b *builder) locate(main file, path string) file {
	folder, noFolder := filepath.Abs(filepath.Dir(main.path))
	name, noName := filepath.Abs(path)
	if err := errors.Join(noFolder, noName); err != nil {
		b.refuse(path, err, "run pkgc from a folder that exists")
	} else if relative, err := filepath.Rel(folder, name); err == nil {
		name = relative
	}
	return file{filepath.Clean(path), filepath.ToSlash(name)}
}

func (b *builder) read(path string) ([]byte, error) {
	if data, ok := b.texts[path]; ok {
		return data, nil
	}
	data, err := compiler.ReadFile(path)
	if err == nil {
		b.texts[path] = data
	}
	return data, err
}

func (b *builder) refuse(path string, err error, remedy string) {
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = fmt.Errorf("cannot read it: %w", cause.Err)
	}
	b.found = append(b.found, diag.Errorf(cannotBuild, diag.Span{Source: diag.NewSource(path, "")}, "%v", err).WithRemedy("%s", remedy))
}

// addText stores a file as UTF-8 with LF line breaks, so that a checkout on Windows builds the same bytes.
func (b *builder) addText(f file) (ok bool) {
	data, err := b.read(f.path)
	if err != nil {
		b.refuse(f.path, err, "give the path of a readable file")
		return false
	}
	if len(data) > compiler.MaxFileSize {
		b.refuse(f.path, fmt.Errorf("it is larger than %d MiB, the limit for a source file", compiler.MaxFileSize>>20), "split it")
		return false
	}
	text, err := bundle.Text(data)
	if err != nil {
		b.refuse(f.path, err, "give a package or an SQL file, saved as UTF-8")
		return false
	}
	b.bundle.Files[f.name], b.stored[f.path] = []byte(text), true
	return true
}

func (b *builder) addPackage(f file) (library bool) {
	if len(f.name) > longestName {
		b.refuse(f.path, errors.New("its calls lead above the root of the file system"), "correct the paths that start with ../")
		return false
	}
	if b.bundle.Packages[f.name] != nil || !b.addText(f) {
		return false
	}
	pkg, found, err := b.compiler.Compile(f.path)
	if b.found = append(b.found, found...); err != nil {
		b.refuse(f.path, err, "give the path of a readable .pkg file")
	}
	if pkg == nil {
		return !b.found.HasErrors()
	}
	b.bundle.Packages[f.name] = pkg
	pkg.Root.Walk(func(step *ir.Step) {
		if step.Task != nil {
			b.addTask(f, step.Task)
		}
		for _, instance := range slices.Concat(step.Connections, step.Logs) {
			b.addRead(f, instance)
		}
		for _, component := range step.Components {
			b.addRead(f, &component.Instance)
		}
	})
	return false
}

func (b *builder) addTask(in file, task *ir.Instance) {
	b.addRead(in, task)
	calls := slices.ContainsFunc(b.catalog.Kind(ir.ClassTask, task.Kind).Properties, func(p spec.Property) bool { return p.Form == spec.FormArguments })
	if p := ir.Find(task.Properties, "path"); calls && p != nil {
		if child, ok := constantPath(in, p.Value); ok {
			b.addPackage(child)
		} else {
			b.noteComputed(in, p, "package")
		}
	}
	if p := ir.Find(task.Properties, "file"); task.Kind == "sql" && p != nil && p.Digest == "" {
		b.noteComputed(in, p, "SQL file")
	}
}

// addRead adds the files that the compiler read for an instance.
func (b *builder) addRead(in file, instance *ir.Instance) {
	for _, p := range instance.Properties {
		if f, ok := constantPath(in, p.Value); ok && p.Digest != "" {
			b.addText(f)
		}
	}
}

func (b *builder) noteComputed(in file, p *ir.Property, what string) {
	path := in.beside(p.Pos.File).path
	text, _ := bundle.Text(b.texts[path]) // it has compiled
	source := diag.NewSource(path, text)
	start := offsetOf(source, p.Pos.Line, p.Pos.Column)
	b.computed = append(b.computed,
		diag.Warningf(computedPath, source.Span(start, start+len(p.Name)), "this path is computed, so the run will look for the %s on the disk", what).
			WithRemedy("name the files that it may lead to with --include, or deploy them beside the built file"))
}

// constantPath follows a literal path as the run will.
func constantPath(in file, e *ir.Expr) (file, bool) {
	path, writtenIn, ok := bundle.LiteralPath(e)
	return in.beside(writtenIn).beside(path), ok
}
