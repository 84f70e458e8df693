package reference

import (
	"cmp"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
)

// forms are the functions that the compiler itself knows, since they decide what is evaluated.
var forms = [][2]string{
	{"all(list, condition)", "Whether the condition holds for every item, which it calls `#`."},
	{"any(list, condition)", "Whether it holds for at least one item."},
	{"count(list, condition)", "For how many items it holds."},
	{"desc(column)", "In a list of keys to order by: from the largest down."},
	{"filter(list, condition)", "The items for which the condition holds."},
	{"find(list, condition)", "The first of those, or null."},
	{"map(list, value)", "The value for each item."},
	{"none(list, condition)", "Whether the condition holds for no item."},
	{"one(list, condition)", "Whether it holds for exactly one item."},
	{"required(value)", "The value, with a type that is not nullable. Null is an error."},
	{"same(a, b)", "Whether the two are equal, or both null."},
	{"try(value)", "The value, or null where computing it fails."},
}

func (m *manual) functions(all []*spec.Function) {
	m.start("functions.md", "Functions")
	m.printf("The [manual](../functions.md) has the rules for all of them, and lists them by topic. A result's type is left out\n")
	m.printf("where it follows from the arguments.\n")
	slices.SortFunc(all, func(a, b *spec.Function) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	for _, title := range []string{"Of values", "Of the rows of a group"} {
		m.printf("\n## %s\n", title)
		m.header("Function", "Meaning", "Example")
		for _, f := range all {
			if f.Aggregate == (title != "Of values") {
				m.row(code(signature(f)), m.describe("the function "+f.Name, f.Doc), code(f.Example))
			}
		}
	}
	m.printf("\n## Of the language\n")
	m.header("Function", "Meaning")
	for _, form := range forms {
		m.row(code(form[0]), form[1])
	}
}

func signature(f *spec.Function) string {
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		kinds := make([]string, len(p.Accepts))
		for j, kind := range p.Accepts {
			kinds[j] = kind.String()
		}
		params[i] = strings.TrimSuffix(p.Name+": "+strings.Join(kinds, " or "), ": ")
		if p.Variadic {
			params[i] += "…"
		} else if p.Optional {
			params[i] = "[" + params[i] + "]"
		}
	}
	text := f.Name + "(" + strings.Join(params, ", ") + ")"
	if f.Infer == nil {
		text += ": " + f.Result.String()
	}
	return text
}
