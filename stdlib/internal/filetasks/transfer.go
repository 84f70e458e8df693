package filetasks

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

// transfer holds the properties that copy and move share.
type transfer struct {
	selection
	To       *spec.Path `is:"target" doc:"The new path. What a folder holds joins what is already there."`
	ToFolder *spec.Path `doc:"The folder to put it in, under its own name."`
	replacing
}

func (t *transfer) mistakes(known knowledge) mistake.List {
	found := t.selection.mistakes(known)
	const remedy = "give to for the new path, or to_folder for a folder to put it in"
	switch to, toFolder := t.To != nil || known.Given("to"), t.ToFolder != nil || known.Given("to_folder"); {
	case to && toFolder:
		found.Addf("to_folder", remedy, "to and to_folder exclude each other")
	case !to && !toFolder:
		found.Addf("", remedy, "the task does not say where the files go")
	}
	return found
}

// target returns the path that stands for Path at the other end.
func (t *transfer) target(contentsOnly bool) string {
	switch {
	case t.To != nil:
		return filepath.Clean(string(*t.To))
	case t.ToFolder == nil:
		return ""
	case t.Pattern != nil || contentsOnly:
		return filepath.Clean(string(*t.ToFolder))
	}
	return filepath.Join(string(*t.ToFolder), filepath.Base(string(t.Path)))
}

func (t *transfer) validate(v plugin.Validation, contentsOnly bool) error {
	target := spec.Path(t.target(contentsOnly))
	v.Makes(plugin.FilesAt(target))
	if t.Pattern == nil && !isFolder(string(t.Path)) {
		target = spec.Path(filepath.Dir(string(target)))
	}
	return errors.Join(need(v, t.Path), canFill(v, target))
}

// begin checks all the targets before anything is copied.
func (t *transfer) begin(c plugin.TaskContext, items []item, target string) (*plan, error) {
	folder, single := target, len(items) == 1 && items[0].name == "." && !items[0].folder
	if single {
		folder = filepath.Dir(target)
	}
	if t.overlaps(items, target, single) {
		return nil, plugin.Errorf(codeFile, "%s cannot go to %s, which is the same place or inside it; choose another", c.Show(t.Path), show(c, target))
	}
	p, err := newPlan(c, folder, t.replacing)
	if err != nil {
		return nil, err
	}
	sources := make(map[string]bool, len(items))
	for _, it := range items {
		sources[it.path] = true
	}
	for _, it := range items {
		switch to := filepath.Join(target, it.name); {
		case it.folder:
			err = p.makeFolder(to)
		case sources[to]:
			err = plugin.Errorf(codeFile, "%s would replace %s, which this task also takes; choose another folder", show(c, it.path), show(c, to))
		default:
			err = p.vacant(to)
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// overlaps lets files that match a pattern go to a folder below, such as inbox/done, unless
// some of them are in there.
func (t *transfer) overlaps(items []item, target string, single bool) bool {
	from := string(t.Path)
	if single || t.Pattern == nil {
		return holds(from, target)
	}
	if !holds(from, target) {
		return false
	}
	for _, it := range items {
		if holds(target, filepath.Dir(it.path)) {
			return true
		}
	}
	return false
}

func (p *plan) copyFile(from, to string) error {
	return readFile(p.task, from, func(file *os.File, info fs.FileInfo) error {
		p.copied[from] = info
		return p.write(to, info.Mode(), info.ModTime(), func(w io.Writer) error {
			_, err := pour(p.task, w, file)
			return err
		})
	})
}

type copyProperties struct{ transfer }

func (t *copyProperties) Validate(v plugin.Validation) error { return t.validate(v, false) }

func (t *copyProperties) run(c plugin.TaskContext) error {
	items, err := t.list(c)
	if err != nil {
		return err
	}
	target := t.target(false)
	p, err := t.begin(c, items, target)
	for _, it := range items {
		if err == nil && !it.folder {
			err = p.copyFile(it.path, filepath.Join(target, it.name))
		}
	}
	return err
}

type moveProperties struct {
	transfer
	ContentsOnly bool `default:"false" doc:"Moves what the folder holds, and leaves the folder."`
}

func (t *moveProperties) Validate(v plugin.Validation) error { return t.validate(v, t.ContentsOnly) }

func (t *moveProperties) run(c plugin.TaskContext) error {
	items, err := t.listToRemove(c, "move", t.ContentsOnly)
	if err != nil || len(items) == 0 {
		return err
	}
	target := t.target(t.ContentsOnly)
	p, err := t.begin(c, items, target)
	if err != nil {
		return err
	}
	var left []item
	renames := map[string]bool{} // by the folder that a file is in
	for _, it := range items {
		if it.folder {
			left = append(left, it)
			continue
		}
		folder, to := filepath.Dir(it.path), filepath.Join(target, it.name)
		if _, tried := renames[folder]; !tried {
			if renames[folder], err = p.canRenameFrom(folder); err != nil {
				return err
			}
		}
		if renames[folder] {
			p.rename(it.path, to)
			err = context.Cause(c)
		} else {
			left, err = append(left, it), p.copyAcross(it.path, to)
		}
		if err != nil {
			return err
		}
	}
	// What was added to a file while the others were copied would be lost with it.
	for path, before := range p.copied {
		if err := unchanged(c, path, before); err != nil {
			return err
		}
	}
	p.remove(left, t.ContentsOnly)
	return nil
}

// canRenameFrom tries it with an empty file: nothing else tells, on every system, whether two
// folders are on one disk.
func (p *plan) canRenameFrom(folder string) (bool, error) {
	to, err := p.scratchName()
	if err != nil {
		return false, err
	}
	probe, err := os.CreateTemp(folder, ".*.pkgtmp")
	if err != nil {
		// A full disk must not keep files from being moved off it.
		if errors.Is(err, fs.ErrPermission) {
			return false, p.cannotWrite(folder, err)
		}
		return false, nil
	}
	_ = probe.Close() // nothing was written
	if os.Rename(probe.Name(), to) != nil {
		return false, os.Remove(probe.Name())
	}
	return true, os.Remove(to)
}

// copyAcross keeps a link a link, as a rename would.
func (p *plan) copyAcross(from, to string) error {
	if !isLink(from) {
		return p.copyFile(from, to)
	}
	points, err := os.Readlink(from)
	if err != nil {
		return err
	}
	name, err := p.scratchName()
	if err != nil {
		return err
	}
	if err := os.Symlink(points, name); err != nil {
		return p.cannotWrite(to, err)
	}
	p.rename(name, to)
	return nil
}
