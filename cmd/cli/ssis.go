package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/dtexec"
	"pkgflow/compiler/dtsx"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/run"
)

// takesValue reports whether a flag of pkgrun is followed by its value.
func takesValue(arg string) bool {
	switches := []string{"--", "--help", "--version", "--validate", "--resume", "--restart", "--force"}
	return strings.HasPrefix(arg, "--") && !strings.Contains(arg, "=") && !slices.Contains(switches, arg)
}

// importInMemory converts a .dtsx as if its packages were written beside it, or else returns the exit code.
func (c *runCommand) importInMemory(l *loader, log *console.Console) (code int) {
	file, err := filepath.Abs(c.File)
	if err == nil {
		_, err = os.Stat(file)
	}
	if err != nil {
		log.Refuse("not-found", unreadable(c.File, err))
		return runNotFound
	}
	result, err := dtsx.Import(l.catalog, file)
	if err != nil {
		log.Refuse("import", fmt.Errorf("cannot import %s: %w", c.File, err))
		return runInvalid
	}
	refusals := result.Failures
	for _, p := range result.Packages {
		for _, work := range p.LeftToDo {
			refusals = append(refusals, fmt.Errorf("%s: %s", p.Source, work))
		}
	}
	if len(refusals) > 0 {
		log.Refuse("import", append(refusals, fmt.Errorf("%s does not import whole; convert it with pkgc import, and finish it", c.File))...)
		return runInvalid
	}
	l.built.Files, l.configurations = map[string][]byte{}, map[string][]dtsx.Setting{}
	for _, f := range result.Files {
		l.built.Files[filepath.Join(filepath.Dir(file), f.Path)] = f.Data
	}
	for _, p := range result.Packages {
		l.configurations[strings.TrimSuffix(p.Path, ".pkg")] = p.Settings
	}
	l.main = filepath.Join(filepath.Dir(file), result.Packages[0].Path)
	return runSucceeded
}

// configure adds what a package's own configurations give, below what it has from elsewhere.
func (l *loader) configure(pkg *ir.Package, wanted []string, given map[string]run.Setting) []error {
	values, mistakes := dtexec.Configured(pkg, l.configurations[pkg.Name], filepath.Dir(l.main))
	values.Under(given, wanted)
	return mistakes
}
