package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pkgflow/cmd/internal/graph"
	"pkgflow/cmd/internal/picture"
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
