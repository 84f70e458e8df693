package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/cmd/internal/build"
	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/whole"
	"pkgflow/compiler/bundle"
	"pkgflow/runtime/plugin"
)

type buildCommand struct {
	File    string   `arg:"" help:"The package's .pkg file; with --list or --show, a built file."`
	Output  string   `short:"o" xor:"output" placeholder:"FILE" help:"The file to write; by default the package's, with the extension .pkgb."`
	Include []string `sep:"none" xor:"include" placeholder:"FILE" help:"Add a package or an SQL file that a computed path leads to; a pattern such as 'steps/*.pkg' adds several. May be repeated."`
	List    bool     `xor:"output,include" help:"Print a built file's hash and the names of its source files."`
	Show    string   `xor:"output,include" placeholder:"NAME" help:"Print one source file of a built file."`
}

func (c *buildCommand) execute(registry *plugin.Registry) int {
	var err error
	if c.List || c.Show != "" {
		err = c.inspect()
	} else {
		err = c.build(registry)
	}
	if err == nil {
		return pkgcClean
	}
	return complainOf(err, pkgcMistakes)
}

func (c *buildCommand) build(registry *plugin.Registry) error {
	out := c.Output
	if out == "" {
		out = strings.TrimSuffix(c.File, filepath.Ext(c.File)) + build.Extension
	}
	if info, err := os.Stat(out); strings.EqualFold(filepath.Ext(out), ".pkg") || err == nil && info.Size() > 0 && !build.IsBuilt(out) {
		return fmt.Errorf("%s is not a built file, so it is not written; give -o the name of a file, such as one that ends in %s", out, build.Extension)
	}
	include, err := c.included()
	if err != nil {
		return err
	}
	built, found := build.Package(registry.Catalog(), c.File, include)
	if err := console.WriteDiagnostics(os.Stderr, found); err != nil {
		return err
	}
	if built == nil {
		return errors.New("nothing was built")
	}
	data, err := bundle.Encode(built)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(out), 0o777)
	}
	if err == nil {
		err = whole.Write(out, data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", out, err)
	}
	_, err = fmt.Printf("%s  %s\n", bundle.Hash(data), console.Escape(out))
	return err
}

func (c *buildCommand) included() (files []string, err error) {
	for _, pattern := range c.Include {
		matches := []string{pattern}
		if _, absent := os.Stat(pattern); absent != nil {
			if matches, err = filepath.Glob(pattern); err != nil || len(matches) == 0 {
				return nil, fmt.Errorf("--include %s matches no file; its path starts at the working directory", pattern)
			}
		}
		files = append(files, matches...)
	}
	return files, nil
}

func (c *buildCommand) inspect() error {
	data, err := build.Read(c.File)
	if err != nil {
		return err
	}
	built, err := bundle.Decode(data)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", c.File, err)
	}
	text, has := built.Files[c.Show]
	if c.List {
		text = fmt.Appendf(nil, "%s  %s\n", bundle.Hash(data), console.Escape(c.File))
		for _, name := range slices.Sorted(maps.Keys(built.Files)) {
			text = fmt.Appendln(text, console.Escape(name))
		}
	} else if !has {
		return fmt.Errorf("%s holds no file %s; --list prints the names", c.File, c.Show)
	}
	_, err = os.Stdout.Write(text)
	return err
}
