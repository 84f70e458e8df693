package filetasks

import (
	"os"
	"path/filepath"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

type renameProperties struct {
	Path spec.Path `doc:"The file or the folder."`
	Name string    `doc:"The new name, without a folder."`
	replacing
}

func (t *renameProperties) mistakes(known knowledge) (found mistake.List) {
	if known.Known("name") && (!filepath.IsLocal(t.Name) || t.Name == "." || strings.ContainsAny(t.Name, "/\\\x00")) {
		found.Addf("name", "give a name without a folder, or use a move task", "%q is not the name of a file", t.Name)
	}
	return found
}

func (t *renameProperties) target() string {
	return filepath.Join(filepath.Dir(filepath.Clean(string(t.Path))), t.Name)
}

func (t *renameProperties) Validate(v plugin.Validation) error {
	v.Makes(plugin.FilesAt(spec.Path(t.target())))
	return need(v, t.Path)
}

func (t *renameProperties) run(c plugin.TaskContext) error {
	from, to := filepath.Clean(string(t.Path)), t.target()
	info, err := os.Lstat(from)
	if err != nil || from == to {
		return err
	}
	if info.IsDir() {
		if err := (&selection{Path: t.Path}).guard(c, "rename"); err != nil {
			return err
		}
	}
	p, err := newPlan(c, filepath.Dir(to), t.replacing)
	if err != nil {
		return err
	}
	switch there, lookErr := os.Lstat(to); {
	case lookErr != nil, strings.EqualFold(from, to) && os.SameFile(info, there):
	case info.IsDir() || there.IsDir():
		return plugin.Errorf(codeExists, "%s already exists, and only a file can replace a file; use a move task to join two folders", show(c, to))
	default:
		err = p.vacant(to)
	}
	p.rename(from, to)
	return err
}
