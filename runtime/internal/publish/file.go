// Package publish makes files appear whole or not at all.
//
// A file is written beside its target under a temporary name, and is published by a rename or
// an append. Either way the temporary file goes last: as long as it is there, the file is not
// published, and whoever has its File can finish the job.
package publish

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"pkgflow/runtime/plugin"
)

// File is the stored description of a file on its way.
type File struct {
	Path string `json:"path"`
	Temp string `json:"temp"`
	// Size is set once the temporary file is whole and synced.
	Size int64 `json:"size,omitempty"`

	Append  bool   `json:"append,omitempty"`
	Header  []byte `json:"header,omitempty"`
	LineEnd []byte `json:"line_end,omitempty"`
	Newline []byte `json:"newline,omitempty"`
	Sum     []byte `json:"sum,omitempty"`
	// Head is the CRC-32 of its first bytes, by which its rows are found once they have moved.
	Head uint32 `json:"head,omitempty"`
	// Placed is set before an append begins, with the Offset at which its rows will stand.
	Placed bool  `json:"placed,omitempty"`
	Offset int64 `json:"offset,omitempty"`
	// Shrinking is the target's size while the append is being taken out of it.
	Shrinking int64 `json:"shrinking,omitempty"`

	// Plan is set if Temp is a folder, and Changes are what publishing has yet to do.
	Plan    bool     `json:"plan,omitempty"`
	Changes []Change `json:"changes,omitempty"`
}

// Is reports whether two descriptions are of the same file.
func (f File) Is(other File) bool { return f.Temp == other.Temp }

// Book is where a step's files are recorded.
type Book interface {
	List() []File
	Put(f File, durable bool) error
	// Drop forgets a file; removed says that its rows were taken out of the target.
	Drop(f File, removed bool) error
}

// Writer writes a temporary file.
type Writer struct {
	File
	file   *os.File
	sum    hash.Hash
	syncer syncer
	plan   *plugin.FileChanges
}

// Create starts a file.
func Create(book Book, o plugin.FileOptions) (*Writer, error) {
	path := string(o.Path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() || os.IsPathSeparator(path[len(path)-1]) {
		return nil, fmt.Errorf("cannot write %s: it is a folder or a device; give the path of a file", path)
	}
	w := &Writer{File: File{Path: path, Temp: beside(path, rand.Text()[:12])}}
	if o.Append {
		w.Append, w.Header, w.LineEnd, w.Newline, w.sum = true, o.Header, o.LineEnd, o.Newline, sha256.New()
	}
	if err := book.Put(w.File, false); err != nil {
		return nil, err
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil { //nolint:gosec // the umask decides
		w.file, err = os.OpenFile(w.Temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // likewise
	}
	if err != nil {
		return nil, w.explain(err)
	}
	if old != nil {
		// A share may not have modes at all.
		_ = w.file.Chmod(old.Mode().Perm())
	}
	if !o.Append {
		_, err = w.Write(o.Header)
	}
	if err != nil {
		w.Abandon()
	}
	return w, err
}

// beside names a hidden file next to path, which files() does not list.
func beside(path, tag string) string {
	const longestName = 200
	name := filepath.Base(path)
	name = strings.ToValidUTF8(name[:min(len(name), longestName)], "")
	return filepath.Join(filepath.Dir(path), "."+name+"."+tag+".pkgtmp")
}

func (w *Writer) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	if w.sum != nil {
		w.sum.Write(data[:n])
		w.Head = crc32.Update(w.Head, crc32.IEEETable, data[:min(int64(n), max(headBytes-w.Size, 0))])
	}
	w.Size += int64(n)
	w.syncer.keepUp(w.file, w.Size)
	return n, w.explain(err)
}

// Finish syncs the file and records it as whole.
func (w *Writer) Finish(book Book) error {
	if w.Plan {
		return w.finishPlan(book)
	}
	if err := errors.Join(w.syncer.finish(w.file), w.file.Close(), syncFolder(w.Temp)); err != nil {
		return w.explain(err)
	}
	if w.sum != nil {
		w.Sum = w.sum.Sum(nil)
	}
	return book.Put(w.File, false)
}

// Abandon closes the file, which Discard then removes.
func (w *Writer) Abandon() {
	w.syncer.busy.Lock() // Windows removes no file that a sync has open
	defer w.syncer.busy.Unlock()
	_ = w.file.Close()
}

// Publish puts a finished file in its place, unless it is there already.
func Publish(book Book, f File) error {
	if f.Plan {
		return carryOut(book, f)
	}
	if !exists(f.Temp) {
		if f.Append && f.Placed || !f.Append && exists(f.Path) {
			return f.tidy()
		}
		return fmt.Errorf("cannot publish %s: its temporary file %s is gone; run again with --restart", f.Path, f.Temp)
	}
	if f.Append {
		return f.explain(appendRows(book, f))
	}
	// On Windows, a virus scanner may hold either file for a moment; robustio waits for that.
	if err := robustio.Rename(f.Temp, f.Path); err != nil {
		return f.explain(err)
	}
	return f.explain(syncFolder(f.Path))
}

// Discard removes and forgets a file that has not been published.
func Discard(book Book, f File) error {
	if err := f.tidy(); err != nil {
		return err
	}
	if f.Placed {
		if !exists(f.Temp) {
			return nil
		}
		// With the temporary file gone, a torn append would pass for a whole one.
		if err := f.mendTarget(); err != nil {
			return err
		}
		f.Placed = false
		if err := book.Put(f, true); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(f.Temp); err != nil && exists(f.Temp) {
		return f.explain(err)
	}
	return book.Drop(f, false)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

func (f File) explain(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == f.Temp {
		err = pathErr.Err
	}
	remedy := "make sure that its folder can be written and has room"
	if goruntime.GOOS == "windows" {
		remedy += ", and that no program has the file open"
	}
	return plugin.Errorf("file", "cannot write %s: %w; %s", f.Path, err, remedy)
}
