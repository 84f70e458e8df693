package lsp

import (
	"slices"
	"strings"

	"pkgflow/compiler/index"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// indexTests gives a test file the names of its package, and adds those that its lines are about.
// A rename that misses another use there is refused, since the test no longer compiles.
func (s *server) indexTests(path string, own *index.Index) *index.Index {
	tested, err := s.compiler.Index(strings.TrimSuffix(path, syntax.TestSuffix) + ".pkg")
	if err != nil {
		return own
	}
	t := testIndex{Index: tested}
	for _, m := range tested.Mentions {
		if m.At == m.Symbol.At && m.Symbol.Statement != nil {
			t.declared = append(t.declared, m.Symbol)
		}
	}
	t.lines(own.File.Statements)
	mistakes, _ := s.compiler.Check(path) // it has just been read
	top := tested.ScopeAt(0).Names
	scope := index.Scope{Names: top, Parameters: sorted(top, "param"), Components: sorted(t.declared, testedSorts...)}
	return &index.Index{File: own.File, Mistakes: mistakes, Mentions: tested.Mentions, ScopeAt: func(int) index.Scope { return scope }}
}

var testedSorts = []string{"task", "dataflow", "group", "sequence", "foreach", "while", "source", "destination", "connection", "var", "output"}

type testIndex struct {
	*index.Index
	declared []*index.Symbol
}

func (t testIndex) lines(list []*syntax.Statement) {
	for _, line := range list {
		switch line.Keyword {
		case syntax.Test:
			t.lines(line.Body)
		case syntax.Set:
			t.mention(line.Name.Span, named(sorted(t.ScopeAt(0).Names, "param"), line.Name.Text))
		case syntax.Replace, syntax.Keep, syntax.Expect:
			t.path(line)
		default:
		}
		if given := slices.IndexFunc(line.Body, func(s *syntax.Statement) bool { return s.Keyword == syntax.Property && s.Name.Text == "connection" }); given >= 0 {
			if name, ok := line.Body[given].Value.(*syntax.Name); ok {
				t.mention(name.At, named(sorted(t.ScopeAt(0).Names, "connection"), name.Text))
			}
		}
	}
}

// path resolves a name such as load/facts, which need not start at the package.
func (t testIndex) path(line *syntax.Statement) {
	at, around := line.Name.Span, t.File.Source.Span(0, len(t.File.Source.Text))
	start := at.Start.Offset
	for name := range strings.SplitSeq(at.Text(), "/") {
		found := slices.DeleteFunc(sorted(t.declared, testedSorts...), func(sym *index.Symbol) bool {
			isVariable := sym.Sort == "var" || sym.Sort == "output"
			return sym.Name != name || isVariable != (line.Value != nil && start+len(name) == at.End.Offset)
		})
		if len(found) > 1 {
			found = slices.DeleteFunc(found, func(sym *index.Symbol) bool {
				return sym.At.File() != around.File() || sym.At.Start.Offset < around.Start.Offset || sym.At.End.Offset > around.End.Offset
			})
		}
		if len(found) == 1 {
			t.mention(at.Source.Span(start, start+len(name)), found[0])
			around = found[0].Statement.Span
		}
		start += len(name) + len("/")
	}
}

func (t testIndex) mention(at diag.Span, sym *index.Symbol) {
	if sym != nil {
		t.Mentions = append(t.Mentions, index.Mention{At: at, Symbol: sym, Type: sym.Type})
	}
}
