package lsp

import (
	"slices"
	"strings"
	"unicode"

	"pkgflow/compiler/index"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

func inName(c rune) bool {
	return c == '_' || c == '$' || unicode.In(c, unicode.L, unicode.Nd, unicode.M)
}

// chainBefore returns a, b and c for a text that ends in a.b.c. The last may be empty.
func chainBefore(text string) []string {
	rest := strings.TrimRightFunc(text, func(c rune) bool { return inName(c) || c == '.' })
	chain := text[len(rest):]
	if i := strings.LastIndex(chain, ".."); i >= 0 {
		chain = chain[i+len(".."):]
	}
	return strings.Split(chain, ".")
}

// typed returns the words of the cursor's statement, up to the cursor.
func (c cursor) typed() []syntax.Lexeme {
	text := c.File.Source.Text
	start := strings.LastIndexByte(text[:c.offset], '\n') + 1
	list := c.File.Statements
	if path := c.File.Around(c.offset); len(path) > 0 {
		list = path[len(path)-1].Body
		start = min(max(start, path[len(path)-1].BodySpan.Start.Offset+1), c.offset)
	}
	for _, s := range list {
		if s.Span.Start.Offset < start && s.BodySpan.IsZero() {
			between := text[min(s.Span.End.Offset, c.offset):c.offset]
			if between == "" || strings.TrimSpace(between) == "" && strings.ContainsAny(text[s.Span.End.Offset-1:s.Span.End.Offset], "([,+") {
				start = s.Span.Start.Offset
			}
		}
	}
	return syntax.Lexemes(diag.NewSource("", text[start:c.offset]))
}

func named(symbols []*index.Symbol, name string) *index.Symbol {
	if i := slices.IndexFunc(symbols, func(sym *index.Symbol) bool { return sym.Name == name }); i >= 0 {
		return symbols[i]
	}
	return nil
}

func fields(columns []types.Column) (symbols []*index.Symbol) {
	for _, column := range columns {
		symbols = append(symbols, &index.Symbol{Sort: "field", Name: column.Name, Type: column.Type})
	}
	return symbols
}

func columnsOf(scope index.Scope) []*index.Symbol {
	if len(scope.Inputs) == 0 {
		return nil
	}
	return slices.Concat(scope.Above, scope.Inputs[0].Members)
}

func prefixes(scope index.Scope) []*index.Symbol {
	all := []*index.Symbol{
		{Name: "vars", Members: sorted(scope.Names, variableSorts...)},
		{Name: "system", Members: fields(ir.SystemValues)},
		{Name: "event", Members: fields(ir.EventValues)},
	}
	if len(scope.Inputs) > 0 {
		all = append(all, &index.Symbol{Name: "row", Members: columnsOf(scope)})
	}
	return all
}

// members returns what may follow a chain of names and a dot.
func members(scope index.Scope, chain []string) []*index.Symbol {
	symbols := slices.Concat(prefixes(scope), scope.Inputs, columnsOf(scope), sorted(scope.Names, slices.Concat(variableSorts, stepSorts)...))
	for _, name := range chain {
		sym := named(symbols, name)
		if sym == nil {
			return nil
		}
		symbols = slices.Concat(sym.Members, fields(sym.Type.Fields))
	}
	return symbols
}

// sorted keeps the symbols of some sorts.
func sorted(symbols []*index.Symbol, sorts ...string) []*index.Symbol {
	return slices.DeleteFunc(slices.Clone(symbols), func(sym *index.Symbol) bool { return !slices.Contains(sorts, sym.Sort) })
}
