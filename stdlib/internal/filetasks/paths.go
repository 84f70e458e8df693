package filetasks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// isTemporary tells what a step is still writing.
func isTemporary(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".pkgtmp")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 // a junction is irregular
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// holds reports whether path is the folder or lies inside it, by whatever links and spelling.
func holds(folder, path string) bool {
	want, err := os.Stat(folder)
	if err != nil {
		return false
	}
	if resolved, err := filepath.EvalSymlinks(nearest(path)); err == nil {
		path = resolved
	}
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, want) {
			return true
		}
		if filepath.Dir(path) == path {
			return false
		}
	}
}

// nearest returns as much of a path as exists.
func nearest(path string) string {
	for !exists(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

// need is a Validate's check that something is there.
func need(v plugin.Validation, path spec.Path) error {
	_, err := os.Stat(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return plugin.Lacks(plugin.Need{File: path}, explain(v, err))
	}
	return explain(v, err)
}

func canFill(v plugin.Validation, folder spec.Path) error {
	return v.CanCreate(spec.Path(filepath.Join(string(folder), ".probe.pkgtmp")))
}
