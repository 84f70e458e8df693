package dtsx

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/convert"
)

// report is the Markdown that says how each package went.
type report struct{ table, sections strings.Builder }

// markup keeps a name from SSIS from being read as Markdown or HTML.
var markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "<", `\<`, "|", `\|`, "\n", " ", "\r", " ")

func (r *report) add(source, file string, u *convert.Unit) {
	source = markup.Replace(source)
	if u.Source != nil {
		fmt.Fprintf(&r.table, "| %s | %s | %d | %d |\n", source, file, len(u.LeftToDo), len(grouped(u.Differences)))
	}
	fmt.Fprintf(&r.sections, "\n## %s\n\nWritten to %s: %s, %s, %s and %s.\n", source, file, counted(u.Steps, "step"),
		counted(u.Components, "component"), counted(u.Connections, "connection"), counted(u.Variables, "variable"))
	r.list("Left to do", u.LeftToDo)
	r.list("What differs", u.Differences)
}

func (r *report) list(title string, findings []convert.Finding) {
	if len(findings) > 0 {
		fmt.Fprintf(&r.sections, "\n### %s\n\n", title)
	}
	for _, g := range grouped(findings) {
		fmt.Fprintf(&r.sections, "- %s\n", markup.Replace(g.text))
		for _, place := range g.places {
			fmt.Fprintf(&r.sections, "  - %s\n", markup.Replace(place))
		}
	}
}

// group is one remark, and the places that it is about.
type group struct {
	text   string
	places []string
}

func grouped(findings []convert.Finding) (groups []group) {
	for _, f := range findings {
		at := slices.IndexFunc(groups, func(g group) bool { return g.text == f.Text })
		if at < 0 {
			at, groups = len(groups), append(groups, group{text: f.Text})
		}
		groups[at].places = append(groups[at].places, f.Place)
	}
	return groups
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Summary counts the packages by how they went.
func (r *Result) Summary() string {
	unfinished := 0
	for _, p := range r.Packages {
		if len(p.LeftToDo) > 0 {
			unfinished++
		}
	}
	return fmt.Sprintf("%s converted, %d with work left to do; %s could not be read", counted(len(r.Packages), "package"), unfinished, counted(len(r.Failures), "file"))
}

func (r *report) text(result *Result) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, "# Import report\n\n%s.\nThe migration guide lists the differences that hold for every package.\n\n", result.Summary())
	text.WriteString("| Package | Written to | Left to do | Differences |\n|---|---|---|---|\n" + r.table.String())
	if len(result.Failures) > 0 {
		text.WriteString("\n## Not read\n\n")
	}
	for _, failure := range result.Failures {
		fmt.Fprintf(&text, "- %s\n", markup.Replace(failure.Error()))
	}
	return []byte(text.String() + r.sections.String())
}
