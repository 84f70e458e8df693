package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"pkgflow/compiler/ir"
)

// unfinished lists the enabled todos of a package, and of those that it calls by a literal path.
func (l *loader) unfinished(pkg *ir.Package, file string, seen map[string]bool) (found []error) {
	seen[file] = true
	note := func(class ir.Class, instance *ir.Instance) {
		if kind := l.catalog.Kind(class, instance.Kind); kind != nil && kind.Unfinished {
			found = append(found, fmt.Errorf("the %s %s is left to do (%s); replace it, or give its step enabled = false", class, instance.Name, instance.Pos))
		}
	}
	var visit func(step *ir.Step)
	visit = func(step *ir.Step) {
		if enabled := ir.Find(step.Options, "enabled"); enabled != nil && enabled.Value.Op == ir.Literal && !enabled.Value.Value.True() {
			return
		}
		if step.Task != nil {
			note(ir.ClassTask, step.Task)
		}
		for _, component := range step.Components {
			note(component.Class, &component.Instance)
		}
		if path := literalCall(step, file); path != "" && !seen[path] {
			if child, _ := l.load(path); child != nil { // the call itself reports one that cannot be loaded
				found = append(found, l.unfinished(child, path, seen)...)
			}
		}
		for _, inner := range slices.Concat(step.Steps, step.Handlers) {
			visit(inner)
		}
	}
	visit(pkg.Root)
	return found
}

// literalCall returns the file that a step of the package in a file calls, if its path is written out.
func literalCall(step *ir.Step, file string) string {
	if step.Task == nil || step.Task.Kind != "package" {
		return ""
	}
	path := ir.Find(step.Task.Properties, "path").Value
	for path.Op == ir.Convert {
		path = path.Args[0]
	}
	if path.Op != ir.Literal {
		return ""
	} else if filepath.IsAbs(path.Value.Str) {
		return filepath.Clean(path.Value.Str)
	}
	return filepath.Join(filepath.Dir(file), path.Value.Str)
}
