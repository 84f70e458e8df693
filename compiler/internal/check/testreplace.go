package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// edits are a test's changes to one package and its libraries.
type edits struct {
	original *checker
	// swaps holds what stands for a statement; nil removes it.
	swaps map[*syntax.Statement]*syntax.Statement
	added []*syntax.Statement
}

func (t *testCase) editsOf(call string, original *checker) *edits {
	if t.edits[call] == nil {
		t.edits[call] = &edits{original: original, swaps: map[*syntax.Statement]*syntax.Statement{}}
	}
	return t.edits[call]
}

func (e *edits) applyTo(files Files, first *syntax.Statement) Files {
	parse := files.Parse
	files.Parse = func(path string) (*syntax.File, diag.List, error) {
		file, mistakes, err := parse(path)
		if err != nil {
			return nil, nil, err
		}
		edited := *file
		if edited.Statements = e.apply(file.Statements); path == e.original.path {
			edited.Statements = slices.Concat([]*syntax.Statement{first}, edited.Statements, e.added)
		}
		return &edited, mistakes, nil
	}
	return files
}

func (e *edits) apply(lines []*syntax.Statement) (edited []*syntax.Statement) {
	for _, line := range lines {
		if other, swapped := e.swaps[line]; swapped {
			line = other
		}
		if line != nil {
			own := *line
			own.Body = e.apply(line.Body)
			edited = append(edited, &own)
		}
	}
	return edited
}

// treat applies a replace or keep line.
func (t *testCase) treat(line *syntax.Statement) {
	what, wanted := "source, destination, task or connection", []string{"source", "destination", "task", "connection"}
	if line.Keyword == syntax.Keep || len(line.Body) > 0 || line.Kind.Text != "" {
		what, wanted = "component, task or connection", append(wanted, "transform")
	}
	for _, p := range t.findParts(line.Name, what, wanted...) {
		t.once(p.path, line)
		if e := t.edits[p.call]; e != nil {
			delete(e.swaps, p.stmt)
		}
		if p.child != nil && t.edits[p.path] != nil && t.Treatments[p.path] != ir.Untreated {
			delete(t.edits, p.path)
		}
		t.Treatments[p.path] = t.treatPart(p, line)
	}
}

func (t *testCase) treatPart(p *named, line *syntax.Statement) ir.Treatment {
	bare := line.Kind.Text == "" && len(line.Body) == 0
	switch {
	case line.Keyword == syntax.Keep:
		return ir.Kept
	case p.child != nil && (bare || line.Kind.Text != "" && line.Kind.Text != p.stmt.Kind.Text):
		t.hollow(p, line)
	case bare && p.what == "connection":
		t.errorf(missingProperty, line.Name.Span, "give it a kind, as in `replace "+line.Name.Text+": sqlite { path = \"test.db\" }`", "a connection cannot be idle")
	case bare:
		return ir.Idle
	case p.component != nil && !slices.Contains(p.step.stmt.Body, p.stmt):
		t.errorf(misplaced, line.Name.Span, "make it idle with `replace "+line.Name.Text+"`, or replace what the subflow reads", "a component of a subflow is shared by all its uses")
	case line.Kind.Text == "":
		t.editsOf(p.call, p.owner).swaps[p.stmt] = replacement(p.stmt, line, func(*syntax.Statement) bool { return true })
		return ir.Amended
	default:
		t.editsOf(p.call, p.owner).swaps[p.stmt] = replacement(p.stmt, line, t.inherited(p, line.Kind.Text))
	}
	return ir.Replaced
}

// hollow puts the replacement in the place of a child's steps, where it sees the child's
// parameters and can set the outputs that the caller reads.
func (t *testCase) hollow(p *named, line *syntax.Statement) {
	e := t.editsOf(p.path, p.child)
	root := p.child.root
	for _, s := range slices.Concat(root.children, root.handlers) {
		e.swaps[s.stmt] = nil
	}
	for _, option := range root.lines {
		e.swaps[option] = nil
	}
	if line.Kind.Text != "" {
		task := *line
		task.Keyword, task.Name.Text = syntax.Task, "replacement"
		e.added = []*syntax.Statement{&task}
		t.Treatments[ir.JoinPath(p.path, task.Name.Text)] = ir.Replaced
	}
}

// inherited says which lines of the original stay: those that tie it to its surroundings.
func (t *testCase) inherited(p *named, kindName string) func(*syntax.Statement) bool {
	kind := t.catalog.Kind(ir.Class(p.what), kindName)
	takesColumns := kind != nil && slices.ContainsFunc(kind.Properties, func(p spec.Property) bool {
		return p.Form == spec.FormDeclared || p.Form == spec.FormComputed
	})
	return func(line *syntax.Statement) bool {
		switch {
		case line.Keyword == syntax.From, line.Keyword == syntax.After, line.Keyword == syntax.On:
			return true
		case line.Keyword == syntax.Column, slotOf(line) == "columns":
			return takesColumns && (p.what == "source" || p.what == "destination")
		case p.what == "task":
			return p.owner.isOption(p.step, line)
		}
		return line.Keyword == syntax.Property && line.Name.Text == errorLimitProperty
	}
}

// slotOf is the same for two lines of which one overrides the other.
func slotOf(line *syntax.Statement) string {
	switch {
	case line.Keyword == syntax.Column, line.Keyword == syntax.Property && line.Name.Text == "schema":
		return "columns"
	case line.Keyword == syntax.Property && line.Name.Text == "file":
		return "property query"
	}
	return string(line.Keyword) + " " + line.Name.Text
}

func replacement(original, line *syntax.Statement, inherits func(*syntax.Statement) bool) *syntax.Statement {
	s := *original
	s.Name.Span, s.Span, s.Body = line.Name.Span, line.Span, nil
	if line.Kind.Text != "" {
		s.Kind = line.Kind
	}
	for _, old := range original.Body {
		if !inherits(old) || slices.ContainsFunc(line.Body, func(given *syntax.Statement) bool { return slotOf(given) == slotOf(old) }) {
			continue
		}
		if old.Keyword == syntax.Column && s.Kind.Text != original.Kind.Text {
			bare := *old
			bare.Body, old = nil, &bare
		}
		s.Body = append(s.Body, old)
	}
	s.Body = append(s.Body, line.Body...)
	return &s
}
