// Package check compiles files and folders side by side, and gathers their diagnostics.
package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// Codes holds the mistakes that are found before any text is read.
var Codes diag.Catalog

var (
	unreadablePath = Codes.Declare("unreadable-path", "A file or folder to check cannot be read.")
	noPackages     = Codes.Declare("no-packages", "A folder to check holds no .pkg file.")
)

// Paths checks each file, and each .pkg file below each folder. The diagnostics are
// sorted, and those of a library come once however many packages import it.
func Paths(c *compiler.Compiler, paths []string) diag.List {
	files, found := Files(paths)
	found = append(found, compileAll(c, files)...)
	found.Sort()
	return distinct(found)
}

// find leaves out the files and folders below root whose names start with a dot.
func find(root string) (files []string, mistakes diag.List) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{filepath.Clean(root)}, nil
	}
	top := root + string(filepath.Separator) // so that a link to a folder is followed
	// The walk cannot fail, as each error becomes a diagnostic.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			mistakes = append(mistakes, Unreadable(path, err))
		case path != top && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".pkg"):
			files = append(files, path)
		}
		return nil
	})
	if len(files)+len(mistakes) == 0 {
		mistakes = diag.List{diag.Errorf(noPackages, whole(root), "there is no .pkg file in this folder or below it").
			WithRemedy("give the folder that holds the packages")}
	}
	return files, mistakes
}

// Files returns the files that Paths would check.
func Files(paths []string) (files []string, mistakes diag.List) {
	for _, path := range paths {
		more, found := find(path)
		files, mistakes = append(files, more...), append(mistakes, found...)
	}
	return files, mistakes
}

func compileAll(c *compiler.Compiler, files []string) diag.List {
	results := make([]diag.List, len(files))
	eachFile(c, files, func(i int) {
		found, err := c.Check(files[i])
		if err != nil {
			found = append(found, Unreadable(files[i], err))
		}
		results[i] = found
	})
	return slices.Concat(results...)
}

// Compiled is a package with the path of its file.
type Compiled struct {
	File    string
	Package *ir.Package
}

// Packages compiles the files that Paths would check, but for tests. It returns the packages that
// compile, and the errors of the others.
func Packages(c *compiler.Compiler, paths []string) ([]Compiled, diag.List) {
	files, mistakes := Files(paths)
	compiled, results := make([]Compiled, len(files)), make([]diag.List, len(files))
	eachFile(c, files, func(i int) {
		pkg, found, err := c.Compile(files[i])
		if err != nil {
			found = append(found, Unreadable(files[i], err))
		}
		if pkg == nil && err == nil && strings.HasSuffix(files[i], syntax.TestSuffix) {
			return
		}
		compiled[i] = Compiled{files[i], pkg}
		results[i] = slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	})
	mistakes = append(mistakes, slices.Concat(results...)...)
	mistakes.Sort()
	return slices.DeleteFunc(compiled, func(p Compiled) bool { return p.Package == nil }), distinct(mistakes)
}

// eachFile shares the files among the cores.
func eachFile(c *compiler.Compiler, files []string, work func(i int)) {
	var claimed atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		workers.Go(func() {
			for i := int(claimed.Add(1) - 1); i < len(files); i = int(claimed.Add(1) - 1) {
				work(i)
				c.Forget(files[i])
			}
		})
	}
	workers.Wait()
}

// Unreadable is the diagnostic of a file that cannot be read.
func Unreadable(path string, err error) diag.Diagnostic {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return diag.Errorf(unreadablePath, whole(path), "cannot read it: %v", err).
		WithRemedy("give the path of a readable .pkg file, or of a folder")
}

func whole(path string) diag.Span { return diag.Span{Source: diag.NewSource(path, "")} }

// distinct drops repeats, also where two importers spell a library's path differently.
func distinct(found diag.List) diag.List {
	type identity struct {
		file, code, message string
		offset              int
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(found, func(d diag.Diagnostic) bool {
		file, err := filepath.Abs(d.Span.File())
		id := identity{file, d.Code.Name, d.Message, d.Span.Start.Offset}
		repeated := err == nil && seen[id]
		seen[id] = true
		return repeated
	})
}
