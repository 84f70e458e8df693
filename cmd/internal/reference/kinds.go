package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

func (m *manual) kind(k *spec.Kind) {
	what := fmt.Sprintf("the %s %s", k.Class, k.Name)
	m.printf("\n## %s\n\n%s\n", k.Name, strings.Join(append([]string{m.describe(what, k.Doc)}, facts(k)...), " "))
	m.properties(what, "Property", k.Properties)
	for _, p := range k.Properties {
		m.properties(what, "Property of a column", p.ColumnProperties)
		m.properties(what, "Property of a case", p.CaseProperties)
	}
}

func facts(k *spec.Kind) (said []string) {
	if len(k.Provides) > 0 {
		said = append(said, "It suits a property that takes a connection for "+strings.Join(k.Provides, " or ")+".")
	}
	switch {
	case k.MaxInputs < 0:
		said = append(said, fmt.Sprintf("Its `from` line names %d or more inputs.", k.MinInputs))
	case k.MaxInputs > k.MinInputs:
		said = append(said, fmt.Sprintf("Its `from` line names %d to %d inputs.", k.MinInputs, k.MaxInputs))
	case k.MaxInputs > 1:
		said = append(said, fmt.Sprintf("Its `from` line names %d inputs.", k.MaxInputs))
	}
	if k.Dynamic {
		said = append(said, "It takes `dynamic = true`.")
	}
	if k.Blocking {
		said = append(said, "It gives no row until it has read them all.")
	}
	for _, h := range k.Holds {
		subject := "It"
		if h.Is != "" {
			subject = fmt.Sprintf("With `%s = %q`, it", h.With, h.Is)
		} else if h.With != "" {
			subject = "With `" + h.With + "`, it"
		}
		said = append(said, fmt.Sprintf("%s holds %s; past `--memory`, it %s.", subject, h.What, h.Past))
	}
	return said
}

func (m *manual) properties(owner, heading string, properties []spec.Property) {
	if len(properties) > 0 {
		m.header(heading, "Takes", "Default", "Meaning")
	}
	for _, p := range properties {
		m.row(spelling(p), takes(p), fallback(p), m.describe(p.Name+" of "+owner, p.Doc))
	}
}

func spelling(p spec.Property) string {
	return cmp.Or(map[spec.Form]string{
		spec.FormDeclared:    "`column NAME: TYPE`, or `schema`",
		spec.FormComputed:    "`column NAME = …`",
		spec.FormCases:       "`case NAME = …`",
		spec.FormAssignments: "`set VARIABLE = …`",
		spec.FormArguments:   "`set PARAMETER = …`",
	}[p.Form], code(p.Name))
}

func takes(p spec.Property) string {
	what := cmp.Or(map[spec.Form]string{
		spec.FormMap:        "a map of strings",
		spec.FormConnection: strings.TrimSuffix("a connection for "+p.Accepts, " for "),
		spec.FormVariable:   "a variable",
		spec.FormVariables:  "variables",
		spec.FormExpr:       "any value",
		spec.FormRowExpr:    "a value for each row",
		spec.FormCondition:  "a condition on each row",
		spec.FormInput:      "a component's output",
		spec.FormKeys:       "columns",
	}[p.Form], "lines")
	if p.Form == spec.FormValue {
		what = code(p.Type.String())
	}
	var notes []string
	for _, choice := range p.Choices {
		notes = append(notes, code(strconv.Quote(choice)))
	}
	if notes == nil || p.Type.Kind == types.List {
		notes = slices.Insert(notes, 0, what)
	}
	if p.Min != "" {
		notes = append(notes, "at least "+p.Min)
	}
	if p.Ordered {
		notes = append(notes, "each perhaps in `desc()`")
	}
	text := strings.Join(notes, ", ")
	if p.Literal {
		text += "; a literal"
	}
	if p.Secret {
		text += "; may be secret"
	}
	return text
}

func fallback(p spec.Property) string {
	switch {
	case p.Required:
		return "required"
	case p.Default == "":
		return ""
	case p.Type.Kind != types.List:
		return code(literal(p.Default, p.Type))
	}
	items := strings.Split(p.Default, ",")
	for i := range items {
		items[i] = literal(items[i], *p.Type.Elem)
	}
	return code("[" + strings.Join(items, ", ") + "]")
}

func literal(text string, t types.Type) string {
	if t.Kind == types.String {
		return strconv.Quote(text)
	}
	return text
}

func (m *manual) common() {
	m.start("common.md", "Common properties")
	m.printf("## Steps\n\nA *step* is a task, a dataflow, a group, a sequence or a loop. A *container* is a group, a sequence, a loop,\n")
	m.printf("a handler or the package. `on` stands for a handler.\n")
	options, _ := spec.PropertiesOf[spec.Options]() // the declaration is fixed, and valid
	m.header("Property", "On", "Takes", "Default", "Meaning")
	for _, p := range options {
		m.row(spelling(p), cmp.Or(strings.Join(p.On, ", "), "all"), takes(p), fallback(p), m.describe(p.Name+" of a step", p.Doc))
	}
	m.printf("\n## Components\n")
	m.header("Property", "On", "Takes", "Meaning")
	m.row("`from`", "transform, destination", "outputs", "The rows to read; by default those of the component above. It is written without `=`.")
	m.row("`max_error_rows`", "all", "`int`", "The dataflow fails once more rows than this have gone to the component's `.errors`.")
	m.row("`dynamic`", "some sources", "`bool`; a literal", "The source also gives the columns that it finds when it runs.")
	m.row("`transaction`", "destination", "`null`", "The destination stays outside the transaction around it.")
}
