package ir

import (
	"slices"
	"strings"

	"pkgflow/compiler/types"
)

const undeclaredPrefix = "(undeclared columns of "

// Undeclared is the one column that stands, in every Port that they reach, for the columns
// that a dynamic source finds only when it runs. So a kind passes them on, or drops them, as
// it does any column that it was not told of.
func Undeclared(source string) types.Column {
	return types.Column{Name: undeclaredPrefix + source + ")", Type: types.Of(types.String)}
}

// IsUndeclared reports whether a column is one that Undeclared gave.
func IsUndeclared(name string) bool { return strings.HasPrefix(name, undeclaredPrefix) }

// Widen returns copies of a dataflow's components in which the columns that were found, by
// the name of their source, are declared and stand in the place of Undeclared.
func Widen(components []*Component, found map[string][]types.Column) []*Component {
	// carried holds what is left of each Undeclared at an output: a declared namesake replaces a column for good.
	carried := map[Input]map[string][]types.Column{}
	widened := make([]*Component, len(components))
	for i, c := range components {
		arriving, w := map[string][]types.Column{}, *c
		for _, input := range slices.Backward(c.Inputs) {
			input.Reference = false
			for name, columns := range carried[input] {
				arriving[name] = withNew(columns, arriving[name])
			}
		}
		if columns, ok := found[c.Name]; ok {
			arriving[Undeclared(c.Name).Name], w.Columns = columns, slices.Clone(c.Columns)
			for _, column := range columns {
				w.Columns = append(w.Columns, Line{Name: column.Name, Type: column.Type})
			}
		}
		w.Outputs = slices.Clone(c.Outputs)
		for j := range w.Outputs {
			port := &w.Outputs[j]
			port.Columns, carried[Input{Component: c.Name, Output: port.Name}] = expand(port.Columns, arriving)
		}
		widened[i] = &w
	}
	return widened
}

// withNew adds to one input's columns those that only another has. Its rows lack those, and the other's may lack its own.
func withNew(columns, others []types.Column) []types.Column {
	if others == nil {
		return columns
	}
	all := slices.Clone(columns)
	for _, other := range others {
		if i := types.Index(all, other.Name); i < 0 {
			all = append(all, other)
		} else if common, ok := types.Unify(all[i].Type, other.Type); ok {
			all[i].Type = common
		}
	}
	for i, column := range all {
		if types.Index(columns, column.Name) < 0 || types.Index(others, column.Name) < 0 {
			all[i].Type.Nullable = true
		}
	}
	return all
}

func expand(declared []types.Column, arriving map[string][]types.Column) (columns []types.Column, left map[string][]types.Column) {
	left = map[string][]types.Column{}
	for _, column := range declared {
		found, stands := arriving[column.Name]
		if !stands {
			columns = append(columns, column)
			continue
		}
		kept := []types.Column{}
		for _, f := range found {
			f.Type.Nullable = f.Type.Nullable || column.Type.Nullable
			if types.Index(declared, f.Name) >= 0 {
				continue
			}
			// Two dynamic sources that a union brings together share their namesakes.
			if i := types.Index(columns, f.Name); i < 0 {
				columns, kept = append(columns, f), append(kept, f)
			} else if common, ok := types.Unify(columns[i].Type, f.Type); ok {
				columns[i].Type = common
			}
		}
		left[column.Name] = kept
	}
	for _, kept := range left {
		for i := range kept {
			kept[i] = columns[types.Index(columns, kept[i].Name)]
		}
	}
	return columns, left
}
