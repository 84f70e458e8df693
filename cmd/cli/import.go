package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"pkgflow/cmd/internal/console"
	"pkgflow/compiler/dtsx"
	"pkgflow/runtime/plugin"
)

type importCommand struct {
	Path  string `arg:"" help:"A .dtsx, a .dtproj, an .ispac, or a folder to search for packages."`
	Out   string `required:"" placeholder:"DIR" help:"The folder to write the packages and the report to."`
	Force bool   `help:"Replace files that are already there."`
}

func (c *importCommand) execute(registry *plugin.Registry) int {
	result, err := dtsx.Import(registry.Catalog(), c.Path)
	if err != nil {
		return complainOf(fmt.Errorf("cannot import %s: %w", c.Path, err), pkgcMistakes)
	}
	for _, failure := range result.Failures {
		complainOf(failure, pkgcMistakes)
	}
	if len(result.Packages) == 0 {
		return pkgcMistakes
	}
	if err := c.write(result.Files); err != nil {
		return complainOf(err, pkgcMistakes)
	}
	fmt.Println(console.Escape(fmt.Sprintf("%s; see %s", result.Summary(), filepath.Join(c.Out, dtsx.ReportFile))))
	if len(result.Failures) > 0 {
		return pkgcMistakes
	}
	return pkgcClean
}

// write changes nothing if a file is in the way, and follows no link out of the folder.
func (c *importCommand) write(files []dtsx.File) error {
	if err := os.MkdirAll(c.Out, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder of --out: %w", err)
	}
	out, err := os.OpenRoot(c.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	for _, f := range files {
		if _, err := out.Lstat(f.Path); !errors.Is(err, fs.ErrNotExist) && !c.Force {
			return fmt.Errorf("%s is already there, so nothing is written; give --force to replace it, or another --out", filepath.Join(c.Out, f.Path))
		}
	}
	for _, f := range files {
		if err := errors.Join(out.MkdirAll(path.Dir(f.Path), 0o777), out.WriteFile(f.Path, f.Data, 0o666)); err != nil {
			return fmt.Errorf("cannot write in %s: %w", c.Out, err)
		}
	}
	return nil
}
