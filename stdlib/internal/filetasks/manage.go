package filetasks

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

type deleteProperties struct {
	selection
	ContentsOnly bool `default:"false" doc:"Empties the folder, and leaves it."`
}

func (t *deleteProperties) Validate(v plugin.Validation) error {
	if t.Pattern == nil && !t.ContentsOnly && isLink(string(t.Path)) {
		return nil
	}
	return t.guard(v, "delete")
}

func (t *deleteProperties) run(c plugin.TaskContext) error {
	if _, err := os.Lstat(string(t.Path)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	items, err := t.listToRemove(c, "delete", t.ContentsOnly)
	if err != nil {
		return err
	}
	p, err := newPlan(c, filepath.Dir(filepath.Clean(string(t.Path))), replacing{})
	if err == nil {
		p.remove(items, t.ContentsOnly)
	}
	return err
}

type makeFolderProperties struct {
	Path spec.Path `doc:"The folder."`
}

func (*makeFolderProperties) mistakes(knowledge) mistake.List { return nil }

func (t *makeFolderProperties) Validate(v plugin.Validation) error {
	v.Makes(plugin.FilesAt(t.Path))
	if isFolder(string(t.Path)) {
		return nil
	}
	return canFill(v, t.Path)
}

func (t *makeFolderProperties) run(c plugin.TaskContext) error {
	if there := nearest(filepath.Clean(string(t.Path))); !isFolder(there) {
		return inTheWay(c, there)
	}
	return os.MkdirAll(string(t.Path), 0o777)
}

type attributesProperties struct {
	selection
	ReadOnly bool `doc:"With true, nobody may write the files; with false, their owner may."`
}

func (t *attributesProperties) Validate(v plugin.Validation) error { return need(v, t.Path) }

func (t *attributesProperties) run(c plugin.TaskContext) error {
	items, err := t.list(c)
	if err != nil {
		return err
	}
	for _, it := range items {
		if it.folder || it.name != "." && isLink(it.path) {
			continue
		}
		info, err := os.Stat(it.path)
		if err != nil {
			return err
		}
		mode := info.Mode() | 0o200
		if t.ReadOnly {
			mode &^= 0o222
		}
		if err := errors.Join(os.Chmod(it.path, mode), context.Cause(c)); err != nil {
			return err
		}
	}
	return nil
}
