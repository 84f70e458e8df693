package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/graph"
	"pkgflow/cmd/internal/picture"
	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/runtime/plugin"
)

type graphCommand struct {
	File   string `arg:"" help:"The package."`
	Format string `enum:"svg,dot,mermaid" default:"svg" help:"What to print: svg, dot or mermaid."`
	Step   string `placeholder:"PATH" help:"Draw only this step, such as load_files/load."`
}

func (c *graphCommand) execute(registry *plugin.Registry) int {
	step, code := compileStep(registry, c.File, c.Step)
	if step == nil {
		return code
	}
	drawn := graph.Draw(step, graph.Options{Written: graph.Sources(func(file string) ([]byte, error) {
		return os.ReadFile(filepath.Join(filepath.Dir(c.File), file))
	})})
	text, err := map[string]func() (string, error){"svg": drawn.SVG, "dot": drawn.DOT, "mermaid": drawn.Mermaid}[c.Format]()
	if errors.Is(err, picture.ErrTooTangled) {
		err = fmt.Errorf("%w; draw a part with --step, or use --format dot", err)
	}
	if err != nil {
		return complainOf(err, pkgcMistakes)
	}
	return printResult(text)
}

func printResult(text string) int {
	if _, err := os.Stdout.WriteString(text); err != nil {
		return complainOf(err, pkgcMistakes)
	}
	return pkgcClean
}

func complainOf(err error, code int) int {
	fmt.Fprintln(os.Stderr, "pkgc:", console.Escape(err.Error()))
	return code
}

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
