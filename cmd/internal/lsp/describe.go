package lsp

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/index"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

// summary is what hover and completion show: a line of code, and prose.
type summary struct{ code, doc string }

type signature struct {
	name   string
	params []string
	result string
	doc    string
}

func (s signature) summary() summary {
	return summary{s.name + "(" + strings.Join(s.params, ", ") + ")" + s.result, s.doc}
}

// intrinsics are the functions that the compiler knows itself.
func intrinsics() []signature {
	each := []string{"list", "condition with #"}
	return []signature{
		{"try", []string{"value"}, "", "The value, or null where computing it fails."},
		{"required", []string{"value"}, "", "The value, which must not be null."},
		{"same", []string{"a", "b"}, ": bool", "Equality, with null equal to null."},
		{"desc", []string{"column"}, "", "In a list of keys, puts the largest first."},
		{"map", []string{"list", "expression with #"}, "", "The expression's value for each item."},
		{"filter", each, "", "The items of which the condition is true."},
		{"find", each, "", "The first item of which the condition is true, or null."},
		{"count", each, ": int", "How many items the condition is true of."},
		{"any", each, ": bool", "Whether the condition is true of some item."},
		{"all", each, ": bool", "Whether the condition is true of every item."},
		{"none", each, ": bool", "Whether the condition is true of no item."},
		{"one", each, ": bool", "Whether the condition is true of exactly one item."},
	}
}

// signatures lists the functions: the package's own, which win a name, and then the built-in ones.
func (s *server) signatures(scope index.Scope) []signature {
	var all []signature
	for _, f := range sorted(scope.Names, "func") {
		all = append(all, declaredSignature(f.Statement))
	}
	for _, f := range s.catalog.Functions() {
		one := signature{name: f.Name, doc: f.Doc}
		if f.Example != "" {
			one.doc += "\n\n`" + f.Example + "`"
		}
		if f.Result.Kind != types.Invalid && f.Infer == nil {
			one.result = ": " + f.Result.String()
		}
		for _, p := range f.Params {
			text, separator := p.Name, ": "
			for _, kind := range p.Accepts {
				text, separator = text+separator+kind.String(), " | "
			}
			if p.Variadic {
				text += "…"
			} else if p.Optional {
				text = "[" + text + "]"
			}
			one.params = append(one.params, text)
		}
		all = append(all, one)
	}
	return append(all, intrinsics()...)
}

func declaredSignature(line *syntax.Statement) signature {
	annotation := func(t *syntax.Type) string {
		if t == nil {
			return ""
		}
		return ": " + t.Span.Text()
	}
	one := signature{name: line.Name.Text, result: annotation(line.Type), doc: line.Description}
	for _, p := range line.Params {
		one.params = append(one.params, p.Name.Text+annotation(p.Type))
	}
	return one
}

func symbolSummary(sym *index.Symbol, t types.Type) summary {
	about, line := summary{code: sym.Sort + " " + sym.Name}, sym.Statement
	if line != nil {
		about.doc = line.Description
	}
	switch {
	case line != nil && line.Keyword == syntax.Func:
		about.code = "func " + declaredSignature(line).summary().code
	case t.Kind != types.Invalid:
		about.code += ": " + t.String()
	case line != nil && line.Type != nil:
		about.code += ": " + line.Type.Span.Text()
	case line != nil && line.Kind.Text != "":
		about.code += ": " + line.Kind.Text
	case line != nil && line.Keyword == syntax.Schema:
		about.code = line.Span.Text()
	}
	return about
}

func propertySummary(p spec.Property) summary {
	about := summary{p.Name, p.Doc}
	if p.Type.Kind != types.Invalid {
		about.code += ": " + p.Type.String()
	}
	if p.Default != "" {
		about.code += " = " + p.Default
	}
	if len(p.Choices) > 0 {
		about.doc += "\n\nOne of: " + strings.Join(p.Choices, ", ") + "."
	}
	if p.Required {
		about.doc += "\n\nRequired."
	}
	return about
}

type hover struct {
	Contents markup     `json:"contents"`
	Range    *textRange `json:"range,omitempty"`
}

func (s *server) hover(c cursor) (*hover, error) {
	show := func(about summary) *hover {
		return &hover{Contents: markup{"markdown", strings.TrimSpace(fmt.Sprintf("```pkg\n%s\n```\n\n%s", about.code, about.doc))}}
	}
	if m, ok := c.mention(); ok {
		shown := show(symbolSummary(m.Symbol, m.Type))
		shown.Range = new(s.rangeOf(m.At))
		return shown, nil
	}
	line, scope := c.statement(), c.ScopeAt(c.offset)
	switch {
	case line == nil:
	case c.in(line.Kind.Span):
		if kind := s.catalog.Kind(ir.Class(line.Keyword), line.Kind.Text); kind != nil {
			return show(summary{string(kind.Class) + " " + kind.Name, kind.Doc}), nil
		}
	case line.Keyword == syntax.Property && c.in(line.Name.Span):
		if p := spec.Find(scope.Properties, line.Name.Text); p != nil {
			return show(propertySummary(*p)), nil
		}
	case line.Value != nil && c.in(line.Value.Span()):
		text := c.File.Source.Text
		end := len(text) - len(strings.TrimLeftFunc(text[c.offset:], inName))
		chain := chainBefore(text[:end])
		name := chain[len(chain)-1]
		for _, f := range s.signatures(scope) {
			if f.name == name && strings.HasPrefix(text[end:], "(") {
				return show(f.summary()), nil
			}
		}
		if sym := named(members(scope, chain[:len(chain)-1]), name); sym != nil && len(chain) > 1 {
			return show(symbolSummary(sym, sym.Type)), nil
		}
	}
	return nil, nil
}

type signatureHelp struct {
	Signatures      []signatureInformation `json:"signatures"`
	ActiveParameter int                    `json:"activeParameter"`
}

type signatureInformation struct {
	Label         string  `json:"label"`
	Documentation markup  `json:"documentation"`
	Parameters    []label `json:"parameters"`
}

type label struct {
	Label string `json:"label"`
}

func (s *server) signatureHelp(c cursor) (*signatureHelp, error) {
	type bracket struct {
		function string
		argument int
	}
	var open []bracket
	words := c.typed()
	for i, word := range words {
		switch word.Text {
		case "(", "[", "{":
			open = append(open, bracket{})
			if word.Text == "(" && i > 1 && words[i-1].Word && words[i-2].Text != "func" {
				open[len(open)-1].function = words[i-1].Text
				if words[i-2].Text == "|" {
					open[len(open)-1].argument = 1
				}
			}
		case ")", "]", "}":
			open = open[:max(len(open)-1, 0)]
		case ",":
			if len(open) > 0 {
				open[len(open)-1].argument++
			}
		}
	}
	for _, call := range slices.Backward(open) {
		help := &signatureHelp{ActiveParameter: call.argument}
		for _, f := range s.signatures(c.ScopeAt(c.offset)) {
			if f.name != call.function {
				continue
			}
			one := signatureInformation{f.summary().code, markup{"markdown", f.doc}, []label{}}
			for i, p := range f.params {
				if one.Parameters = append(one.Parameters, label{p}); strings.HasSuffix(p, "…") {
					help.ActiveParameter = min(call.argument, i)
				}
			}
			help.Signatures = append(help.Signatures, one)
		}
		if len(help.Signatures) > 0 {
			return help, nil
		}
	}
	return nil, nil
}
