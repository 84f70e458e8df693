// Package convert writes our packages for those of SSIS.
//
// A package is converted several times over. Each pass learns how its variables are used, and is
// compiled; whatever the compiler refuses is given up, and is a todo in the next pass.
package convert

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"pkgflow/compiler"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/format"
)

// LibraryFile holds what a project's packages share.
const LibraryFile = "project.pkg"

const maxPasses = 200

// Unit is a converted package, or the library.
type Unit struct {
	// Source is nil for the library.
	Source *model.File
	// Name is the package's, and File that of its file.
	Name, File string
	Text       []byte
	IR         *ir.Package
	Report
	// Settings are what its own configurations give, and Configurations names the files among them.
	Settings       []model.Setting
	Configurations []string
	// Err says why there is no Text.
	Err error

	// last is the latest pass, which tells callers what the package takes.
	last *pass
	facts
}

// Report says how a conversion went.
type Report struct {
	Steps, Components, Connections, Variables int
	Differences, LeftToDo                     []Finding
	// Todos counts those that are in the text.
	Todos int
}

// Finding is a remark on one object.
type Finding struct{ Place, Text string }

// facts is what a pass leaves for the next.
type facts struct {
	uses   map[*model.Node]*usage
	gaveUp map[*model.Node]string
	// options has a node for the common properties of each step, which can be given up apart from it.
	options map[*model.Node]*model.Node
	// namesCallee has the connections to the files of child packages, and pathRead those whose path a step reads.
	namesCallee, pathRead map[*model.Node]bool
}

func (f facts) optionsOf(step *model.Node) *model.Node {
	if f.options[step] == nil {
		f.options[step] = &model.Node{}
	}
	return f.options[step]
}

type project struct {
	*model.Project
	compiler *compiler.Compiler
	drafts   map[string][]byte
	library  *Unit
	units    map[*model.File]*Unit
}

// Project converts every package. The library is nil if there is nothing to share.
func Project(catalog *spec.Catalog, source *model.Project) (library *Unit, packages []*Unit) {
	p := &project{Project: source, drafts: map[string][]byte{}, units: map[*model.File]*Unit{}, library: &Unit{File: LibraryFile}}
	p.compiler = compiler.New(catalog, func(name string) ([]byte, error) {
		if text, ok := p.drafts[name]; ok {
			return text, nil
		}
		return nil, fs.ErrNotExist
	})
	taken := namesOf("project", "con", "prn", "aux", "nul") // Windows keeps the last four for devices
	for _, file := range source.Packages {
		name := taken.fresh(Snake(strings.TrimSuffix(file.Name, path.Ext(file.Name)), "package"))
		p.units[file] = &Unit{Source: file, Name: name, File: name + ".pkg"}
		packages = append(packages, p.units[file])
	}
	p.convert(p.library)
	for _, u := range packages {
		p.convert(u)
	}
	if len(source.Connections)+len(source.Parameters) > 0 {
		library = p.library
	}
	return library, packages
}

func (p *project) convert(u *Unit) {
	if u.uses != nil { // it is done, or one of its callees calls it back
		return
	}
	u.facts = facts{
		uses: map[*model.Node]*usage{}, gaveUp: map[*model.Node]string{}, options: map[*model.Node]*model.Node{},
		namesCallee: map[*model.Node]bool{}, pathRead: map[*model.Node]bool{},
	}
	for range maxPasses {
		current := newPass(p, u)
		draft := current.write()
		text, before := draft.text(), p.drafts[u.File]
		p.drafts[u.File], u.last, u.Report = text, current, current.report
		for _, callee := range current.callees {
			p.convert(callee)
		}
		if !bytes.Equal(text, before) {
			continue
		}
		var mistakes diag.List
		if u.IR, mistakes, u.Err = p.compiler.Compile(u.File); u.Err != nil {
			return
		}
		if !mistakes.HasErrors() {
			u.Text, _ = format.Source(u.File, text) // it has just been parsed
			return
		}
		if u.Err = u.giveUp(draft, mistakes); u.Err != nil {
			return
		}
	}
	u.Err = fmt.Errorf("more than %d of its parts, one after another, cannot be converted", maxPasses/2)
}

// giveUp marks what each error comes from, or returns one of them if that helps with none.
func (u *Unit) giveUp(draft *page, mistakes diag.List) (stuck error) {
	before := len(u.gaveUp)
	for _, d := range mistakes {
		if d.Severity != diag.Error {
			continue
		}
		stuck = fmt.Errorf("its conversion does not compile: %s", model.Mask(d.Message))
		if at := d.Span.Start.Line - 1; d.Span.File() == u.File && at >= 0 && at < len(draft.origins) {
			if origin := draft.origins[at]; origin != nil && u.gaveUp[origin] == "" {
				u.gaveUp[origin] = stuck.Error()
			}
		}
	}
	if len(u.gaveUp) > before {
		return nil
	}
	return stuck
}
