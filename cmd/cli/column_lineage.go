package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/cmd/internal/check"
	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/lineage"
	"pkgflow/cmd/internal/lineageview"
	"pkgflow/cmd/internal/picture"
	"pkgflow/compiler"
	"pkgflow/compiler/scan"
	"pkgflow/lang/diag"
	"pkgflow/runtime/plugin"
)

type columnLineageCommand struct {
	Paths   []string `arg:"" name:"path" sep:"none" help:"A .pkg file, or a folder to search for them."`
	Column  string   `placeholder:"TABLE.COLUMN" help:"Trace this column of a table or a file. Without it, every column that is written is shown."`
	Forward bool     `help:"Show what the column feeds, and not where it comes from."`
	Format  string   `enum:"text,json,svg,dot,mermaid" default:"text" help:"What to print: text, json, svg, dot or mermaid."`
}

func (c *columnLineageCommand) execute(registry *plugin.Registry) int {
	if c.Forward && c.Column == "" {
		return complainOf(errors.New("--forward starts from one column; add --column TABLE.COLUMN"), pkgcUsage)
	}
	folder, err := os.Getwd()
	if err != nil {
		return complainOf(err, pkgcMistakes)
	}
	graph, code := c.graph(registry)
	if graph == nil {
		return code
	}
	view := lineageview.View{Folder: folder}
	trace, err := c.trace(graph, view)
	if err != nil {
		return complainOf(err, max(code, pkgcUsage))
	}
	text, err := map[string]func() (string, error){
		"text":    func() (string, error) { return view.Text(trace), nil },
		"json":    func() (string, error) { return view.JSON(trace) },
		"svg":     func() (string, error) { return trace.Picture().SVG() },
		"dot":     func() (string, error) { return trace.Picture().DOT() },
		"mermaid": func() (string, error) { return trace.Picture().Mermaid() },
	}[c.Format]()
	if errors.Is(err, picture.ErrTooTangled) {
		err = fmt.Errorf("%w; give fewer packages, or one column with --column; or use --format dot", err)
	}
	if err != nil {
		return complainOf(err, pkgcMistakes)
	}
	return max(code, printResult(text))
}

// graph traces the packages that compile. If any other was given, it says so and the code is not clean.
func (c *columnLineageCommand) graph(registry *plugin.Registry) (*lineage.Graph, int) {
	compile, code := compiler.New(registry.Catalog(), nil), pkgcClean
	compiled, mistakes := check.Packages(compile, c.Paths)
	if len(mistakes) > 0 {
		_ = console.WriteDiagnostics(os.Stderr, mistakes) // there is nowhere else to say so
		code = pkgcMistakes
	}
	var packages []lineage.Package
	for _, p := range compiled {
		path, err := filepath.Abs(p.File)
		if err != nil {
			return nil, complainOf(err, pkgcMistakes)
		}
		packages = append(packages, lineage.Package{Path: path, IR: p.Package, Read: func(file string) ([]byte, error) {
			return compiler.ReadFile(filepath.Join(filepath.Dir(path), file))
		}})
	}
	switch {
	case len(packages) == 0 && code == pkgcClean:
		return nil, complainOf(errors.New("these files are libraries or tests; give a file that has a `package` line"), pkgcMistakes)
	case len(packages) == 0:
		return nil, code
	case code != pkgcClean:
		complainOf(errors.New("the packages with these mistakes are left out, so the lineage is not whole"), code)
	}
	unread := map[string]bool{"": true}
	return lineage.Build(registry.Catalog(), packages, lineage.Options{Assume: c.Column, Scan: func(_, path string) *scan.Database {
		if unread[path] {
			return nil
		}
		tables, err := compile.Scan(path)
		if unread[path] = err != nil; err != nil {
			complainOf(fmt.Errorf("going on without the scan %s: %w; run pkgc scan", path, err), code)
		}
		return tables
	}}), code
}

func (c *columnLineageCommand) trace(graph *lineage.Graph, view lineageview.View) (*lineage.Trace, error) {
	if c.Column == "" {
		return graph.All(), nil
	}
	found := graph.Find(c.Column)
	if named := slices.DeleteFunc(slices.Clone(found), func(n *lineage.Node) bool { return n.Assumed }); len(named) > 0 {
		found = named
	}
	if len(found) > 1 {
		var names []string
		for _, column := range found {
			names = append(names, fmt.Sprintf("%q", column.Dataset.ID+"."+column.Name))
		}
		return nil, fmt.Errorf("%d columns are called %s; give one of %s", len(found), c.Column, strings.Join(names, ", "))
	}
	if len(found) == 0 {
		if hidden := graph.Hidden(); c.Forward {
			for _, unknown := range hidden {
				complainOf(errors.New(view.Warning(lineage.Warning{Unknown: unknown}, true)), pkgcUsage)
			}
		}
		return nil, c.unnamed(graph, view)
	}
	trace := graph.Upstream
	if c.Forward {
		trace = graph.Downstream
	}
	traced := trace(found[0])
	if found[0].Assumed && len(traced.Nodes)+len(traced.Warnings) == 1 {
		return nil, c.unnamed(graph, view)
	} else if found[0].Assumed {
		complainOf(fmt.Errorf("taking it to exist, though %w", c.unnamed(graph, view)), pkgcClean)
	}
	return traced, nil
}

func (c *columnLineageCommand) unnamed(graph *lineage.Graph, view lineageview.View) error {
	var names []string
	for _, d := range graph.Datasets() {
		for _, column := range d.Columns {
			if !column.Assumed {
				names = append(names, filepath.Base(d.Name)+"."+column.Name, view.Column(column))
			}
		}
	}
	remedy := "leave out --column to see those that are written"
	if near := diag.Nearest(c.Column, names); near != "" {
		remedy = "did you mean " + near + "?"
	} else if !strings.Contains(c.Column, ".") {
		remedy = "write TABLE.COLUMN or FILE.COLUMN"
	}
	return fmt.Errorf("no package here names the column %s; %s", c.Column, remedy)
}
