package check

import (
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// maxParts bounds the listing of children that call each other many times over.
const maxParts = 200_000

// named is something that a test can name.
type named struct {
	what string // its keyword
	// path is as ir.Test has it. In written, a handler goes by its event.
	path, written string
	call          string // the path of the task that calls its package
	owner         *checker
	stmt          *syntax.Statement
	step          *step // it, or the step that holds it
	component     *component
	symbol        *symbol
	child         *checker
}

func (f *testFile) listParts(c *checker, s *step, call string, callers []*checker) {
	add := func(what, name string, stmt *syntax.Statement) *named {
		path := ir.JoinPath(ir.JoinPath(call, s.Path), name)
		names := strings.Split(path, "/")
		for i, name := range names {
			if event, isHandler := strings.CutPrefix(name, "on "); isHandler {
				names[i] = event[:strings.IndexAny(event+" ", " (")]
			}
		}
		p := &named{what: what, path: path, written: strings.Join(names, "/"), call: call, owner: c, stmt: stmt, step: s}
		f.parts = append(f.parts, p)
		return p
	}
	if len(f.parts) > maxParts {
		return
	}
	if s.Form != ir.Root {
		p := add(describeForm(s.Form), "", s.stmt)
		if p.child = s.callee(c); p.child != nil && !slices.Contains(callers, p.child) {
			f.listParts(p.child, p.child.root, p.path, append(slices.Clip(callers), p.child))
		}
	}
	for _, sym := range s.declared {
		if sym.sort == connectionSort || sym.sort == varSort || sym.sort == outputSort {
			add(string(sym.sort), sym.name.Text, sym.stmt).symbol = sym
		}
	}
	for _, comp := range s.flow {
		add(string(comp.Class), comp.Name, comp.stmt).component = comp
	}
	for _, inner := range slices.Concat(s.children, s.handlers) {
		f.listParts(c, inner, call, callers)
	}
}

// findParts returns the one part whose path is or ends in the name, or every such connection.
func (f *testFile) findParts(name syntax.Ident, what string, wanted ...string) []*named {
	var whole, ending []*named
	var candidates []string
	var other *named
	for _, p := range f.parts {
		matches := p.written == name.Text || strings.HasSuffix(p.written, "/"+name.Text)
		switch {
		case !slices.Contains(wanted, p.what):
			if matches {
				other = p
			}
		case p.written == name.Text && p.what != "connection":
			whole = append(whole, p)
		case matches:
			ending = append(ending, p)
		default:
			names := strings.Split(p.written, "/")
			candidates = append(candidates, strings.Join(names[max(0, len(names)-1-strings.Count(name.Text, "/")):], "/"))
		}
	}
	if len(whole) > 0 {
		ending = whole
	}
	switch {
	case len(whole) > 0 && whole[0].what == "package":
		return whole[:1]
	case len(ending) == 0 && other != nil:
		f.report(diag.Errorf(wrongName, name.Span, "the %s %q is not a %s", other.what, name.Text, what).WithRemedy("name a %s", what))
	case len(ending) == 0:
		slices.Sort(candidates)
		f.errorf(unknownName, name.Span, f.choose(name.Text, slices.Compact(candidates)), "the package %s has no %s %q", f.subject.name, what, name.Text)
	case len(ending) == 1 || !slices.ContainsFunc(ending, func(p *named) bool { return p.what != "connection" }):
		return ending
	default:
		var paths []string
		for _, p := range ending[:min(len(ending), 8)] {
			paths = append(paths, p.written)
		}
		f.errorf(ambiguousName, name.Span, "write more of its path: "+strings.Join(paths, ", "), "%d things are called %q", len(ending), name.Text)
	}
	return nil
}
