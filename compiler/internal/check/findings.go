package check

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// Findings is what a check has learnt of a file, for the lints.
type Findings struct {
	Mistakes diag.List
	Library  bool
	// Root is nil if a mistake is an error. That of a library holds its declarations.
	Root *ir.Step
	// Own is the file itself, and Files has it and its libraries, named as in ir.Pos.
	Own   *syntax.File
	Files map[string]*syntax.File
	// Mentions counts the places that read or assign each variable and connection.
	Mentions map[ir.Ref]int
}

// Warnings returns the codes that the compiler gives only to warnings.
func Warnings() []diag.Code { return []diag.Code{doubtfulProperty} }

// Examine is File, and tells more.
func Examine(catalog *spec.Catalog, files Files, path string) (*Findings, error) {
	var parsed []*syntax.File
	parse := files.Parse
	files.Parse = func(path string) (*syntax.File, diag.List, error) {
		file, mistakes, err := parse(path)
		if err == nil {
			parsed = append(parsed, file)
		}
		return file, mistakes, err
	}
	c, err := checkFile(catalog, files, path)
	if err != nil {
		return nil, err
	}
	f := &Findings{Mistakes: c.mistakes, Library: c.library, Own: parsed[0], Files: map[string]*syntax.File{}, Mentions: map[ir.Ref]int{}}
	for _, file := range parsed {
		if name, ok := c.fileNames[file.Source]; ok {
			f.Files[name] = file
		}
	}
	if !c.mistakes.HasErrors() {
		f.Root = c.root.Step
		c.root.walk(func(s *step) { s.countMentions(f.Mentions) })
	}
	return f, nil
}

func (s *step) countMentions(mentions map[ir.Ref]int) {
	for _, sym := range s.declared {
		if sym.mentions > 0 {
			mentions[sym.ref()] = sym.mentions
		}
	}
}
