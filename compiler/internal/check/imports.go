package check

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

func packageLine(file *syntax.File) *syntax.Statement {
	i := slices.IndexFunc(file.Statements, func(s *syntax.Statement) bool { return s.Keyword == syntax.Package })
	if i < 0 {
		return nil
	}
	return file.Statements[i]
}

func (c *checker) declarePackage(file *syntax.File) {
	c.root = &step{Step: &ir.Step{Form: ir.Root}, names: map[string]*symbol{}}
	c.fileNames[file.Source] = filepath.Base(c.path)
	c.imported[absolute(c.path)] = underWay
	head := packageLine(file)
	if head == nil {
		c.library = true
		c.declareLibrary(file, 0)
		return
	}
	c.name = head.Name.Text
	c.root.stmt = head
	c.root.Name, c.root.Description, c.root.Pos = c.name, head.Description, c.pos(head.Span)
	var body []*syntax.Statement
	for _, s := range file.Statements {
		switch {
		case s == head:
		case s.Keyword == syntax.Package:
			c.errorf(misplaced, s.KeywordSpan, "move the other package to a file of its own", "a file holds one package")
		case s.Keyword == syntax.Import:
			c.importLibrary(s, 1)
		default:
			body = append(body, s)
		}
	}
	c.declareBody(c.root, body)
}

func (c *checker) declareLibrary(file *syntax.File, depth int) {
	refused := false
	for _, s := range file.Statements {
		switch s.Keyword {
		case syntax.Import:
			c.importLibrary(s, depth+1)
		case syntax.Schema, syntax.Connection, syntax.Param, syntax.Func, syntax.Let, syntax.Log, syntax.Subflow, syntax.Unknown:
			c.declareStatement(c.root, s)
		default:
			c.declareUnknown(c.root, s.Name)
			if !refused {
				c.errorf(misplaced, s.KeywordSpan, "to make this file a package, start it with `package NAME`",
					"a file with no package line is a library, which holds only schemas, connections, parameters, lets, funcs, subflows and log targets")
			}
			refused = true
		}
	}
}

func (c *checker) importLibrary(s *syntax.Statement, depth int) {
	name, ok := s.Value.(*syntax.String)
	if !ok || !c.loadLibrary(name, depth) {
		c.incomplete = true
	}
}

func (c *checker) loadLibrary(name *syntax.String, depth int) bool {
	if !c.checkPathText(name.Value, name.At) {
		return false
	}
	path := Beside(name.At.File(), name.Value)
	key := absolute(path)
	switch {
	case c.imported[key] == done:
		return true
	case c.imported[key] == underWay:
		c.errorf(cycle, name.At, "move what both files need to a third library", "%q imports this file, directly or through others", name.Value)
		return true
	case depth > maxImportDepth:
		c.errorf(limitExceeded, name.At, "import the library from the package itself", "imports are nested more than %d deep", maxImportDepth)
		return false
	}
	file, mistakes, err := c.files.Parse(path)
	if err != nil {
		c.unreadable(name.At, path, err)
		return false
	}
	if packageLine(file) != nil {
		c.errorf(badImport, name.At, "move what is shared to a file with no package line, or run this one with a package task",
			"%q is a package, and only a library can be imported", name.Value)
		return false
	}
	c.mistakes = append(c.mistakes, mistakes...)
	c.fileNames[file.Source] = LibraryName(c.path, path)
	c.imported[key] = underWay
	c.declareLibrary(file, depth)
	c.imported[key] = done
	return true
}

// LibraryName is what an ir.Pos of the package at one path calls the library at another.
func LibraryName(pkg, library string) string {
	relative, err := filepath.Rel(filepath.Dir(absolute(pkg)), absolute(library))
	if err != nil {
		relative = absolute(library)
	}
	return filepath.ToSlash(relative)
}

func (c *checker) unreadable(at diag.Span, path string, err error) {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	c.errorf(unreadableFile, at, "check the path; a relative one starts at the folder of the file that it is written in",
		"cannot read %s: %v", path, err)
}

func (c *checker) checkPathText(text string, at diag.Span) bool {
	i := strings.IndexFunc(text, unicode.IsControl)
	if i >= 0 {
		c.errorf(badPath, at, "write the path in backticks, where a backslash is itself, or use forward slashes",
			"this path holds the control character %q", []rune(text[i:])[0])
	}
	return i < 0
}
