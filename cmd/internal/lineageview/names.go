// Package lineageview prints column lineage as text and as JSON.
package lineageview

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/cmd/internal/lineage"
)

// View prints traces, with paths from a folder.
type View struct{ Folder string }

func (v View) path(absolute string) string {
	if near, err := filepath.Rel(v.Folder, absolute); err == nil && !strings.HasPrefix(near, filepath.Join("..", "..", "..")) {
		return filepath.ToSlash(near)
	}
	return absolute
}

func (v View) dataset(d *lineage.Dataset) string {
	switch d.Kind {
	case lineage.File:
		return v.path(d.Name)
	case lineage.Table:
		return d.Database.Connection + ":" + d.Name
	default:
		return d.Name
	}
}

// Column names a column as --column takes it.
func (v View) Column(n *lineage.Node) string { return v.dataset(n.Dataset) + "." + n.Name }

func (v View) place(at lineage.Place) string {
	if at.File == "" {
		return ""
	}
	at.File = v.path(at.File)
	return "  (" + at.String() + ")"
}

func actor(at lineage.Place) string {
	return strings.Join(slices.DeleteFunc([]string{at.Package, at.Step, at.Component}, func(name string) bool { return name == "" }), "/")
}

// oneLine joins the lines of an expression, and cuts one that is a table of values rather than a formula.
func oneLine(text string) string {
	const longest = 400
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	text = strings.Join(lines, " ")
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

// describe puts a node on one line.
func (v View) describe(n *lineage.Node) string {
	said, text := n.Name, oneLine(n.Text)
	switch {
	case n.Kind == lineage.Column:
		return v.Column(n)
	case n.Kind == lineage.Rows:
		return "which rows " + v.dataset(n.Dataset) + " has"
	case n.Kind == lineage.Write:
		said = strings.TrimSuffix("written by "+actor(n.Place)+", "+text, ", ")
	case n.Kind == lineage.Read && len(n.In) == 0:
		said = n.Name + ", made by " + actor(n.Place)
	case n.Kind == lineage.Read:
		said = "read as " + n.Name + " by " + actor(n.Place)
	case n.Kind == lineage.Unknown:
		said = "unknown: " + text + v.tables(n)
	case text != "" && said != "":
		said += " = " + text
	case text != "":
		said = text
	case n.Kind == lineage.Value || n.Kind == lineage.Condition:
		said = strings.TrimPrefix(said+", in "+actor(n.Place), ", ")
	}
	if n.Kind == lineage.Parameter {
		said = "parameter " + said
	}
	return said + v.place(n.Place)
}

func (v View) tables(unknown *lineage.Node) string {
	if len(unknown.Tables) == 0 {
		return ""
	}
	names := make([]string, len(unknown.Tables))
	for i, d := range unknown.Tables {
		names[i] = v.dataset(d)
	}
	return "; it names " + strings.Join(names, ", ")
}

func datasetsOf(t *lineage.Trace) (all []*lineage.Dataset) {
	seen := map[*lineage.Dataset]bool{nil: true}
	add := func(n *lineage.Node) {
		for _, d := range append([]*lineage.Dataset{n.Dataset}, n.Tables...) {
			if !seen[d] {
				seen[d], all = true, append(all, d)
			}
		}
	}
	for _, n := range t.Nodes {
		add(n)
	}
	for _, warning := range t.Warnings {
		add(warning.Unknown)
	}
	slices.SortFunc(all, func(a, b *lineage.Dataset) int { return strings.Compare(a.ID, b.ID) })
	return all
}

// notes say where the trace rests on a name alone, or lacks a package.
func (v View) notes(t *lineage.Trace) (notes []string) {
	for _, d := range datasetsOf(t) {
		if d.Computed {
			notes = append(notes, fmt.Sprintf("the name %s is not known until the run, so no other package is matched to it by name", v.dataset(d)))
		}
		if base := d.Database; base != nil && base.ByName {
			notes = append(notes, fmt.Sprintf("the address of %s is not known until the run, so every such %s connection of that name is taken to be the same", base.Connection, base.Kind))
		}
	}
	for _, at := range t.Untraced {
		notes = append(notes, actor(at)+" calls a package that is left out: it is not among those given, or its path is computed"+v.place(at))
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}
