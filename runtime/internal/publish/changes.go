package publish

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"

	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/plugin"
)

// Change is one part of a plan, with what tells its From from a later file of that name.
type Change struct {
	plugin.FileChange
	Size     int64 `json:"size,omitempty"`
	Modified int64 `json:"modified,omitempty"`
}

// Plan starts a list of changes, which is one File however long it grows.
func Plan(book Book, folder string) (*Writer, *plugin.FileChanges, error) {
	scratch := beside(filepath.Join(folder, "files"), rand.Text()[:12])
	w := &Writer{File: File{Path: folder, Temp: scratch, Plan: true}, plan: &plugin.FileChanges{Scratch: scratch}}
	return w, w.plan, book.Put(w.File, false)
}

func (w *Writer) finishPlan(book Book) error {
	w.Changes = make([]Change, len(w.plan.List))
	for i, planned := range w.plan.List {
		w.Changes[i].FileChange = planned
		if info, err := os.Lstat(planned.From); err == nil {
			w.Changes[i].Size, w.Changes[i].Modified = info.Size(), info.ModTime().UnixNano()
		}
	}
	if exists(w.Temp) {
		if err := errors.Join(syncFolder(filepath.Join(w.Temp, "file")), syncFolder(w.Temp)); err != nil {
			return w.explain(err)
		}
	}
	return book.Put(w.File, false)
}

func carryOut(book Book, f File) error {
	// Nothing is removed until its copy would outlive a loss of power.
	err := eachChange(f.Changes, func(c Change) bool { return c.To != "" }, Change.place)
	if err == nil {
		err = os.RemoveAll(f.Temp)
	}
	if err == nil {
		err = eachChange(f.Changes, func(c Change) bool { return c.To == "" }, Change.remove)
	}
	if err != nil {
		return &plugin.Error{Code: "file", Err: err}
	}
	// A later step of the same transaction may put files where these were.
	f.Changes = nil
	return book.Put(f, true)
}

func eachChange(changes []Change, chosen func(Change) bool, apply func(Change) error) error {
	touched := map[string]string{} // folder → a name in it
	for _, c := range changes {
		if !chosen(c) {
			continue
		}
		if err := apply(c); err != nil {
			return err
		}
		touched[filepath.Dir(c.From)], touched[filepath.Dir(c.To)] = c.From, c.To
		crash.Point("changed")
	}
	for _, name := range touched {
		if name == "" {
			continue
		}
		if err := syncFolder(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (c Change) isAt(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Size() == c.Size && info.ModTime().UnixNano() == c.Modified
}

func (c Change) place() error {
	if c.From == "" {
		return os.MkdirAll(c.To, 0o777) //nolint:gosec // the umask decides
	}
	switch waiting, taken := exists(c.From), exists(c.To); {
	case !waiting && taken, c.isAt(c.To) && !c.isAt(c.From):
		return nil
	case !waiting:
		return fmt.Errorf("cannot make %s: %s is gone; put it back, or run again with --restart", c.To, c.From)
	case taken && !c.Overwrite && !c.changesOnlyCase():
		return fmt.Errorf("%s has appeared since the task looked; take it away and resume the run", c.To)
	}
	err := os.MkdirAll(filepath.Dir(c.To), 0o777) //nolint:gosec // the umask decides
	if err == nil {
		err = robustio.Rename(c.From, c.To)
	}
	if err != nil {
		return fmt.Errorf("cannot make %s: %w; make sure that both folders can be written, and that no program holds the file", c.To, err)
	}
	return nil
}

// changesOnlyCase reports whether From and To are one file, as where names ignore case.
func (c Change) changesOnlyCase() bool {
	from, fromErr := os.Lstat(c.From)
	to, toErr := os.Lstat(c.To)
	return fromErr == nil && toErr == nil && os.SameFile(from, to)
}

func (c Change) remove() error {
	if info, err := os.Lstat(c.From); err == nil && info.IsDir() {
		if left, _ := os.ReadDir(c.From); len(left) > 0 {
			return nil
		}
	} else if err == nil && !c.isAt(c.From) {
		return nil
	}
	if err := os.Remove(c.From); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot %w; make sure that its folder can be written, and that no program holds it", err)
	}
	return nil
}
