package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

type download struct {
	remote
	Path     string     `doc:"The file on the server or, with a pattern, the folder."`
	To       *spec.Path `doc:"The path of the copy on this machine."`
	ToFolder *spec.Path `doc:"The folder on this machine in which the copies keep their names."`
	copying
}

var downloadTask = plugin.NewTask(spec.Def[download]{
	About: spec.About{Name: "download", Doc: "Copies files from an SFTP or FTP server."},
	Check: func(d *download, c spec.Checker) { d.check(c, map[string]string{"path": d.Path}) },
}, func(c plugin.TaskContext, d *download) error {
	return d.visit(c, []string{d.Path}, func(s session) error { return d.run(c, s) })
})

// Validate leaves the server's files alone: they may come later, or from an earlier step.
func (d *download) Validate(v plugin.Validation) error {
	if target := cmp.Or(d.To, d.ToFolder); target != nil {
		v.Makes(plugin.FilesAt(*target))
	}
	return errors.Join(checkPaths(d.Path), checkPattern(d.Pattern))
}

func (d *download) run(c plugin.Context, s session) (err error) {
	sources := []string{d.Path}
	if d.Pattern != nil {
		if sources, err = s.matching(d.Path, *d.Pattern, file); err != nil {
			return err
		}
	}
	targets, err := d.targets(sources)
	if err != nil {
		return err
	}
	sizes := make([]int64, len(sources))
	for i, source := range sources {
		e, err := s.need(source, file)
		if err != nil {
			return err
		}
		if err := d.copy(c, s, source, e.size, spec.Path(targets[i])); err != nil {
			return err
		}
		sizes[i] = e.size
	}
	if d.Move {
		if err := s.removeCopied(sources, sizes); err != nil {
			return err
		}
	}
	d.report(c, "downloaded", targets)
	return nil
}

func (d *download) targets(sources []string) ([]string, error) {
	if d.To != nil {
		return []string{string(*d.To)}, nil
	} else if d.ToFolder == nil {
		return nil, errNowhere
	}
	targets, folded := make([]string, len(sources)), map[string]string{}
	for i, source := range sources {
		name := path.Base(source)
		if err := checkName(name); err != nil {
			return nil, err
		}
		if !filepath.IsLocal(name) {
			return nil, plugin.Errorf(codeName, "%q cannot name a file on this system; download it alone, with `to`", name)
		}
		if twin := folded[strings.ToLower(name)]; twin != "" && (runtime.GOOS == "windows" || runtime.GOOS == "darwin") {
			return nil, plugin.Errorf(codeName, "%s and %s would be one file on this system; download one alone, with `to`", twin, name)
		}
		folded[strings.ToLower(name)] = name
		targets[i] = filepath.Join(string(*d.ToFolder), name)
	}
	return targets, nil
}

func (d *download) copy(c plugin.Context, s session, source string, size int64, target spec.Path) error {
	if _, err := os.Lstat(string(target)); err == nil && !d.Overwrite {
		return s.requireSame(source, size, target, c.Show(target))
	}
	if d.Move {
		return s.fetchForGood(source, size, string(target), temporaryName(c, source, string(target)))
	}
	w, err := c.CreateFile(plugin.FileOptions{Path: target})
	if err != nil {
		return err
	}
	if err := s.fetch(source, size, w); err != nil {
		return err
	}
	if early, ok := w.(io.Closer); ok {
		return s.link.Local(early.Close)
	}
	return nil
}

// fetchForGood does without CreateFile, whose files go when a step or a transaction fails:
// once the original is deleted, this is the only copy.
func (s session) fetchForGood(source string, size int64, target, temporary string) error {
	within := filepath.Dir(target)
	if err := os.MkdirAll(within, 0o777); err != nil {
		return err
	}
	out, err := os.Create(filepath.Join(within, temporary))
	if err != nil {
		return err
	}
	if err = s.fetch(source, size, out); err == nil {
		err = s.link.Local(out.Sync)
	}
	if err = errors.Join(err, out.Close()); err == nil {
		err = os.Rename(out.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(out.Name()))
	}
	if handle, err := os.Open(within); err == nil {
		_ = handle.Sync() // Windows and some shares cannot sync a folder
		_ = handle.Close()
	}
	return nil
}

func (s session) removeCopied(paths []string, sizes []int64) error {
	for i, path := range paths {
		e, err := s.look(path)
		switch {
		case err != nil:
			return err
		case e.sort == missing: // some servers delete what has been fetched
		case e.size != sizes[i]:
			return fmt.Errorf("%s changed after it was downloaded, so it was not deleted; have its sender write under another name and then rename", path)
		default:
			if err := s.remove(path); err != nil {
				return fmt.Errorf("%s was downloaded, but cannot be deleted: %w", path, err)
			}
		}
	}
	return nil
}
