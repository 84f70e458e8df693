package functions

import "pkgflow/compiler/spec"

// Sections calls visit for each section of the manual.
func Sections(visit func(title string, functions []spec.Function)) {
	for _, g := range groups() {
		declared := make([]spec.Function, len(g.functions))
		for k, f := range g.functions {
			declared[k] = f.Function
		}
		visit(g.title, declared)
	}
}
