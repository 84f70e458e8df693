// Package explain describes a package's dataflows in text: the columns on each path, and what
// each component holds or waits for.
package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/cmd/internal/console"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// Dataflows describes each dataflow that a step is or holds. It returns "" if there is none.
func Dataflows(catalog *spec.Catalog, step *ir.Step) string {
	var described []string
	step.Walk(func(s *ir.Step) {
		if s.Form != ir.Dataflow {
			return
		}
		f := flow{catalog: catalog, Step: s, readers: map[ir.Input][]string{}, byName: map[string]*ir.Component{}}
		for _, c := range s.Components {
			f.byName[c.Name] = c
			for _, input := range c.Inputs {
				from := ir.Input{Component: input.Component, Output: input.Output}
				f.readers[from] = append(f.readers[from], c.Name)
			}
		}
		f.linef("dataflow %s (%s)", s.Path, s.Pos)
		for _, c := range s.Components {
			f.component(c)
		}
		described = append(described, f.text.String())
	})
	return strings.Join(described, "\n")
}

type flow struct {
	*ir.Step
	catalog *spec.Catalog
	readers map[ir.Input][]string
	byName  map[string]*ir.Component
	text    strings.Builder
}

func (f *flow) linef(format string, args ...any) {
	f.text.WriteString(console.Escape(strings.TrimRight(fmt.Sprintf(format, args...), " ")) + "\n")
}

func (f *flow) component(c *ir.Component) {
	f.linef("")
	f.linef("  %s %s: %s", c.Class, c.Name, c.Kind)
	for _, fact := range f.behaviour(c) {
		f.linef("    %s", fact)
	}
	var before []types.Column
	if len(c.Inputs) > 0 {
		for _, port := range f.byName[c.Inputs[0].Component].Outputs {
			if port.Name == c.Inputs[0].Output {
				before = port.Columns
			}
		}
	}
	for _, port := range c.Outputs {
		name := strings.TrimSuffix(c.Name+"."+port.Name, ".")
		if readers := f.readers[ir.Input{Component: c.Name, Output: port.Name}]; len(readers) > 0 {
			f.linef("    %s -> %s", name, strings.Join(readers, ", "))
			f.columns(port.Columns, before)
		} else if port.Name != ir.Errors {
			f.linef("    %s is not read", name)
		}
	}
}

// columns marks those that the component's first input lacks, or has with another type.
func (f *flow) columns(columns, before []types.Column) {
	width := 0
	for _, column := range columns {
		if !ir.IsUndeclared(column.Name) {
			width = max(width, utf8.RuneCountInString(column.Name))
		}
	}
	for _, column := range columns {
		mark, was := " ", ""
		switch i := types.Index(before, column.Name); {
		case ir.IsUndeclared(column.Name):
			f.linef("        %s", column.Name)
			continue
		case i < 0 && before != nil:
			mark = "+"
		case i >= 0 && before[i].Type.String() != column.Type.String():
			mark, was = "~", ", was "+before[i].Type.String()
		}
		f.linef("      %s %-*s  %s%s", mark, width, column.Name, column.Type, was)
	}
}

func (f *flow) behaviour(c *ir.Component) []string {
	kind := f.catalog.Kind(c.Class, c.Kind)
	if kind == nil {
		return []string{"streams"}
	}
	holdings := kind.Holdings(&c.Instance)
	pace := "streams"
	if i := slices.IndexFunc(holdings, func(h spec.Holding) bool { return h.Waits }); i >= 0 {
		pace = "streams, once it has read " + holdings[i].What
	}
	if kind.Blocking || slices.ContainsFunc(holdings, func(h spec.Holding) bool { return h.Blocks }) {
		pace = "blocks: gives no row until it has read them all"
	}
	if f.isOnlySearched(c) {
		pace = "is searched for the keys of each batch, and not read whole"
	}
	facts := []string{pace}
	for _, h := range holdings {
		facts = append(facts, fmt.Sprintf("holds %s; past --memory, it %s", h.What, h.Past))
	}
	if shared := f.rejoined(c); shared != "" {
		facts = append(facts, "reads two branches of "+shared+", so one may wait; past --memory, that "+string(spec.Spills))
	}
	return facts
}

func (f *flow) isOnlySearched(c *ir.Component) (searched bool) {
	if c.Class != ir.ClassSource {
		return false
	}
	for _, reader := range f.Components {
		for _, input := range reader.Inputs {
			if input.Component == c.Name && input.Output == "" {
				if searched = input.OnDemand; !searched {
					return false
				}
			}
		}
	}
	return searched
}

// rejoined returns the nearest component whose rows reach two of c's inputs, or "". Inputs are
// read one after the other, so the later one's rows are kept meanwhile.
func (f *flow) rejoined(c *ir.Component) string {
	if len(c.Inputs) < 2 {
		return ""
	}
	reachedBy := map[string]int{}
	for i, input := range c.Inputs {
		for pending := []ir.Input{input}; len(pending) > 0; pending = pending[1:] {
			name := pending[0].Component
			first, seen := reachedBy[name]
			if seen && first != i {
				return name
			}
			if !seen {
				reachedBy[name] = i
				pending = append(pending, slices.DeleteFunc(slices.Clone(f.byName[name].Inputs), func(in ir.Input) bool { return in.Reference })...)
			}
		}
	}
	return ""
}
