package cli

import (
	"fmt"
	"os"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/runtime/plugin"
)

// compileStep returns the step of a package that has a path, or says why not and returns the exit code.
func compileStep(registry *plugin.Registry, file, path string) (*ir.Step, int) {
	pkg, found, err := compiler.New(registry.Catalog(), nil).Compile(file)
	switch {
	case err != nil:
		return nil, complainOf(unreadable(file, err), pkgcMistakes)
	case diag.List(found).HasErrors():
		_ = console.WriteDiagnostics(os.Stderr, found) // there is nowhere else to say so
		return nil, pkgcMistakes
	case pkg == nil:
		return nil, complainOf(fmt.Errorf("%s has no `package` line, so it is a library and has no steps; give a package that imports it", file), pkgcMistakes)
	}
	var step *ir.Step
	var paths, namesakes []string
	pkg.Root.Walk(func(s *ir.Step) {
		if s.Path == path {
			step = s
		}
		if s != pkg.Root {
			paths = append(paths, s.Path)
			if s.Name == path {
				namesakes = append(namesakes, s.Path)
			}
		}
	})
	if step != nil {
		return step, pkgcClean
	}
	remedy := "give the names from the package down, joined by /"
	if len(namesakes) > 0 {
		remedy = "did you mean " + strings.Join(namesakes, " or ") + "?"
	} else if near := diag.Nearest(path, paths); near != "" {
		remedy = "did you mean " + near + "?"
	}
	return nil, complainOf(fmt.Errorf("%s has no step %q; %s", file, path, remedy), pkgcUsage)
}
