// Package compiler checks packages and turns them into IR. It needs no database and no
// data file: it reads only packages, their libraries and the source files that they name.
package compiler

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"pkgflow/compiler/internal/check"
	"pkgflow/compiler/internal/lint"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// MaxFileSize is the size in bytes of the largest source file.
const MaxFileSize = syntax.MaxFileSize

var errTooLarge = fmt.Errorf("it is larger than %d MiB, the limit for a source file", MaxFileSize>>20)

// Compiler compiles packages against one catalog. It is safe for concurrent use.
type Compiler struct {
	catalog  *spec.Catalog
	readFile func(path string) ([]byte, error)
	parsed   sync.Map // path → *parsedFile
	scans    sync.Map // path → readScan
}

type parsedFile struct {
	data     []byte
	tree     *syntax.File
	mistakes diag.List
}

// New returns a Compiler. A nil readFile reads from the disk.
func New(catalog *spec.Catalog, readFile func(path string) ([]byte, error)) *Compiler {
	if readFile == nil {
		readFile = ReadFile
	}
	return &Compiler{catalog: catalog, readFile: readFile}
}

// Compile checks a file. The error says that it cannot be read. The package is nil if a
// diagnostic is an error, or if the file is a library.
func (c *Compiler) Compile(path string) (*ir.Package, []diag.Diagnostic, error) {
	return check.File(c.catalog, check.Files{Read: c.read, Parse: c.parse}, path)
}

// Check returns what Compile reports, and the lints, as the project file above the path has them.
// The error says that the file cannot be read.
func (c *Compiler) Check(path string) ([]diag.Diagnostic, error) {
	findings, err := check.Examine(c.catalog, check.Files{Read: c.read, Parse: c.parse, Scan: c.Scan}, path)
	if err != nil {
		return nil, err
	}
	return lint.Run(lint.Compiler{Catalog: c.catalog, Read: c.read, Codes: Codes}, findings), nil
}

// Forget frees the tree of a file that is unlikely to be needed again.
func (c *Compiler) Forget(path string) { c.parsed.Delete(path) }

// Codes returns the codes of the compiler's diagnostics and of the lints, apart from those of the parser.
func Codes() []diag.Code {
	codes := append(check.Codes(), lint.Codes()...)
	slices.SortFunc(codes, func(a, b diag.Code) int { return cmp.Compare(a.Name, b.Name) })
	return codes
}

func (c *Compiler) read(path string) ([]byte, error) {
	data, err := c.readFile(path)
	if err == nil && len(data) > MaxFileSize {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	}
	return data, err
}

// parse reads the file each time, so that an edit is never missed.
func (c *Compiler) parse(path string) (*syntax.File, diag.List, error) {
	data, err := c.read(path)
	if err != nil {
		return nil, nil, err
	}
	if known, ok := c.parsed.Load(path); ok {
		if file := known.(*parsedFile); bytes.Equal(file.data, data) {
			return file.tree, file.mistakes, nil
		}
	}
	tree, mistakes := syntax.Parse(path, data)
	c.parsed.Store(path, &parsedFile{bytes.Clone(data), tree, mistakes})
	return tree, mistakes, nil
}

// ReadFile reads a source file from the disk: enough of it to tell whether it is too large.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFileSize+1))
}
