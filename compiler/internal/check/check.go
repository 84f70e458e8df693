// Package check resolves the names of a package, types its expressions and builds its IR.
//
// It works in three passes. The first declares every step and name, of the libraries too.
// The second links the `after` lines of each container. The third checks bodies; since
// declarations stand in any order, it checks each when it is first needed, and finds a
// cycle by meeting one that is still under way. Child packages are declared when a call
// needs their parameters, and checked once their caller is.
//
// A mistake is reported once. What depends on it has the type Invalid, or is marked as
// unknown, and draws no further report.
package check

import (
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// The limits of a package, as docs/language.md states them.
const (
	maxImportDepth     = 32
	maxSteps           = 20_000 // of one container
	maxColumns         = 10_000 // of one schema or component
	maxExpanded        = 20_000 // components that all uses of subflows stand for
	maxExpressionSize  = 100_000
	maxExpressionDepth = 2_000
	maxPackageSize     = 5_000_000 // all expressions together
)

// Files is where source text comes from.
type Files struct {
	Read  func(path string) ([]byte, error)
	Parse func(path string) (*syntax.File, diag.List, error)
	// Scan reads a connection's scan. If it is nil, tables are not checked.
	Scan  func(path string) (*scan.Database, error)
	notes *recorder
}

// program is a package and all the packages that it calls.
type program struct {
	catalog  *spec.Catalog
	files    Files
	packages map[string]*checker // by absolute path
	queue    []*checker
}

// checker checks one package, or one library.
type checker struct {
	*program
	path    string
	name    string
	library bool
	root    *step
	funcs   map[string]*symbol
	calls   []call
	reuse
	scanning

	fileNames map[*diag.Source]string // as ir.Pos has them
	imported  map[string]progress
	// nameSpans has the places that name a connection or read a secret.
	nameSpans map[ir.Pos]diag.Span
	// incomplete says that an import failed, so any name may be declared there.
	incomplete bool

	shared   map[*ir.Expr]extent // the values of lets and the bodies of funcs
	expanded int                 // the size of all expressions so far

	// trying is set inside try(), where a literal that does not convert gives null.
	trying bool

	mistakes  diag.List
	reported  map[report]bool
	suggested suggestion
	// faults counts the mistakes met, including those that were reported before.
	faults int
}

type progress uint8

const (
	unvisited progress = iota
	underWay
	done
)

// File checks a package or a library. The error says that it cannot be read.
func File(catalog *spec.Catalog, files Files, path string) (*ir.Package, []diag.Diagnostic, error) {
	c, err := checkFile(catalog, files, path)
	if err != nil {
		return nil, nil, err
	}
	if c.library || c.mistakes.HasErrors() {
		return nil, c.mistakes, nil
	}
	return &ir.Package{Version: ir.Version, Name: c.name, Root: c.root.Step}, c.mistakes, nil
}

func checkFile(catalog *spec.Catalog, files Files, path string) (*checker, error) {
	p := &program{catalog: catalog, files: files, packages: map[string]*checker{}}
	if strings.HasSuffix(path, syntax.TestSuffix) {
		if c, err := p.openTests(path); c != nil || err != nil {
			return c, err
		}
	}
	c, err := p.open(path)
	if err != nil {
		return nil, err
	}
	for checked := 0; checked < len(p.queue); { // a check adds the packages that it calls
		next := p.queue[checked]
		next.checkStep(next.root)
		for _, def := range next.subflows {
			next.checkAlone(def)
		}
		next.checkTransactions(next.root, nil)
		next.checkQueues()
		next.reportLackedTables()
		checked++
	}
	p.checkRecursion()
	c.reportBrokenChildren()
	c.mistakes.Sort()
	return c, nil
}

// open declares the names of a package, and queues it to be checked.
func (p *program) open(path string) (*checker, error) {
	if c := p.packages[absolute(path)]; c != nil {
		return c, nil
	}
	file, mistakes, err := p.files.Parse(path)
	if err != nil {
		return nil, err
	}
	c := &checker{
		program: p, path: path, mistakes: slices.Clone(mistakes),
		funcs: map[string]*symbol{}, fileNames: map[*diag.Source]string{}, imported: map[string]progress{},
		shared: map[*ir.Expr]extent{}, reported: map[report]bool{}, nameSpans: map[ir.Pos]diag.Span{},
	}
	p.packages[absolute(path)] = c
	p.queue = append(p.queue, c)
	c.declarePackage(file)
	return c, nil
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return filepath.Clean(path)
}

// Beside resolves a path that is written in the file from.
func Beside(from, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(from), path)
}

func (c *checker) pos(span diag.Span) ir.Pos {
	return ir.Pos{File: c.fileNames[span.Source], Line: span.Start.Line, Column: span.Start.Column}
}
