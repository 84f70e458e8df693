// Package functions is the built-in functions of the expression language.
//
// Each is declared once, with its signature, its line of the manual, a true example and its
// kernel. The few that every row of a typical load passes through have a loop of their own;
// the others describe one row and let perRow make the loop.
package functions

import (
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// function is a declaration with its implementation.
type function struct {
	spec.Function
	bind plugin.Binder
}

// group is one section of the manual.
type group struct {
	title     string
	functions []function
}

func groups() []group {
	return []group{
		{"Conversions", slices.Concat(conversions(), timeConversions(), encodings())},
		{"Strings", slices.Concat(cleaning(), cutting(), building(), scripts())},
		{"Regular expressions", regularExpressions()},
		{"Numbers", slices.Concat(roundings(), arithmetic(), bitOperations())},
		{"Comparing", comparisons()},
		{"Dates and times", dateFunctions()},
		{"Time zones", zoneFunctions()},
		{"Hashes and random values", hashes()},
		{"Paths and files", slices.Concat(pathNames(), fileSystem())},
		{"Lists", slices.Concat(lists(), series())},
		{"Partitions", partitions()},
		{"Databases and the environment", surroundings()},
	}
}

// Extensions returns every function, for plugin.NewRegistry.
func Extensions() []plugin.Extension {
	var extensions []plugin.Extension
	for _, g := range groups() {
		for _, f := range g.functions {
			extensions = append(extensions, plugin.NewFunction(f.Function, f.bind))
		}
	}
	return extensions
}
