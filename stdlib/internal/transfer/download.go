package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

type download struct {
	remote
	Path     string     `doc:"The file on the server or, with a pattern, the folder."`
	To       *spec.Path `is:"target" doc:"The path of the copy on this machine."`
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

func (d *download) run(c plugin.TaskContext, s session) (err error) {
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
	if d.ToFolder != nil { // so that a later step can list it, even if nothing came
		if err := os.MkdirAll(string(*d.ToFolder), 0o777); err != nil {
			return err
		}
	}
	// A plan's files go when the step or its transaction fails, so a move does without one:
	// once an original is deleted, the copy is all there is.
	var plan *plugin.FileChanges
	if !d.Move && len(targets) > 0 {
		if plan, err = c.ChangeFiles(spec.Path(filepath.Dir(targets[0]))); err != nil {
			return err
		}
	}
	sizes := make([]int64, len(sources))
	for i, source := range sources {
		e, err := s.need(source, file)
		if err != nil {
			return err
		}
		if d.touch(c, source, false); plan == nil {
			c.Touch(spec.Connection{}, event.Dataset{Kind: event.File, Name: targets[i], Written: true})
		}
		if err := d.copy(c, s, plan, source, e.size, targets[i]); err != nil {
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

func (d *download) copy(c plugin.Context, s session, plan *plugin.FileChanges, source string, size int64, target string) error {
	shown := c.Show(spec.Path(target))
	switch old, err := os.Stat(target); {
	case err == nil && !old.Mode().IsRegular(), os.IsPathSeparator(target[len(target)-1]):
		return plugin.Errorf(codeExists, "%s is a folder or a device; give a file as to, or a folder as to_folder", shown)
	case err == nil && !d.Overwrite:
		return s.requireSame(source, size, spec.Path(target), shown)
	}
	if plan != nil {
		staged := filepath.Join(plan.Scratch, strconv.Itoa(len(plan.List))+temporarySuffix)
		plan.List = append(plan.List, plugin.FileChange{From: staged, To: target, Overwrite: d.Overwrite})
		return s.save(source, size, staged)
	}
	temporary := filepath.Join(filepath.Dir(target), temporaryName(c, source, target))
	err := s.save(source, size, temporary)
	if err == nil {
		err = robustio.Rename(temporary, target)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been made
		return err
	}
	if within, err := os.Open(filepath.Dir(target)); err == nil {
		_ = within.Sync() // Windows and some shares cannot sync a folder
		_ = within.Close()
	}
	return nil
}

// save fetches a file, and syncs it.
func (s session) save(source string, size int64, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	if err = s.fetch(source, size, out); err == nil {
		err = s.link.Local(out.Sync)
	}
	return errors.Join(err, out.Close())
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
