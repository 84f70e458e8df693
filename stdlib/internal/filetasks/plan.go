package filetasks

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// replacing holds the property of the tasks that may find a file in their way.
type replacing struct {
	Overwrite bool `default:"false" doc:"Replaces a file that is already there. Without it, the task fails and changes nothing."`
}

// plan collects a task's changes.
type plan struct {
	*plugin.FileChanges
	replacing
	task plugin.TaskContext
	// copied has how each file looked when it was copied.
	copied map[string]fs.FileInfo
}

// newPlan starts a plan for a folder. Its scratch folder is on the same disk, and leaves no
// new folder behind if the task fails.
func newPlan(c plugin.TaskContext, folder string, r replacing) (*plan, error) {
	there := nearest(filepath.Clean(folder))
	if !isFolder(there) {
		return nil, inTheWay(c, there)
	}
	changes, err := c.ChangeFiles(spec.Path(there))
	return &plan{changes, r, c, map[string]fs.FileInfo{}}, err
}

func inTheWay(c plugin.Context, file string) error {
	return plugin.Errorf(codeExists, "%s is a file, but a folder is needed there; take it away, or choose another path", show(c, file))
}

// vacant checks that a file may be put at a path.
func (p *plan) vacant(path string) error {
	switch there := nearest(path); {
	case there != path && !isFolder(there):
		return inTheWay(p.task, there)
	case there != path:
	case isFolder(path):
		return plugin.Errorf(codeExists, "%s is a folder; give the file's own path, or in a copy or a move use to_folder", show(p.task, path))
	case !p.Overwrite:
		return plugin.Errorf(codeExists, "%s already exists; set overwrite = true to replace it", show(p.task, path))
	}
	return nil
}

func (p *plan) makeFolder(path string) error {
	if there := nearest(path); !isFolder(there) {
		return inTheWay(p.task, there)
	}
	p.List = append(p.List, plugin.FileChange{To: path})
	return nil
}

func (p *plan) rename(from, to string) {
	p.List = append(p.List, plugin.FileChange{From: from, To: to, Overwrite: p.Overwrite})
}

// remove takes the items away, each folder after what it holds.
func (p *plan) remove(items []item, keepTop bool) {
	for _, it := range slices.Backward(items) {
		if !keepTop || it.name != "." {
			p.List = append(p.List, plugin.FileChange{From: it.path})
		}
	}
}

// scratchName is one that no listing shows.
func (p *plan) scratchName() (string, error) {
	if err := os.MkdirAll(p.Scratch, 0o777); err != nil {
		return "", p.cannotWrite(filepath.Dir(p.Scratch), err)
	}
	return filepath.Join(p.Scratch, fmt.Sprintf(".%d.pkgtmp", len(p.List))), nil
}

// write plans a new file, and holds it open only while fill runs. A zero time is the present.
func (p *plan) write(path string, mode fs.FileMode, modified time.Time, fill func(io.Writer) error) error {
	if err := p.vacant(path); err != nil {
		return err
	}
	name, err := p.scratchName()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return p.cannotWrite(path, err)
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	failure := fill(buffered)
	// The buffer remembers a failure to write, which tells it from a failure to read.
	err = buffered.Flush()
	if err == nil && failure == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return p.cannotWrite(path, err)
	}
	_ = os.Chtimes(name, time.Time{}, modified) // a share may not allow it
	p.rename(name, path)
	return failure
}

func (p *plan) cannotWrite(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return plugin.Errorf(codeFile, "cannot write %s: %w; make sure that the folder can be written and has room", show(p.task, path), err)
}

// readFile refuses what is not a plain file, since a pipe may never end, and fails if the
// file changes while it is read.
func readFile(c plugin.Context, path string, read func(*os.File, fs.FileInfo) error) error {
	before, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !before.Mode().IsRegular() {
		return plugin.Errorf(codeFile, "%s is a folder, a link to one, a pipe or a device, where a file is needed", show(c, path))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	plugin.ReadsFile(c, spec.Path(path))
	if err := read(file, before); err != nil {
		return err
	}
	return unchanged(c, path, before)
}

func unchanged(c plugin.Context, path string, before fs.FileInfo) error {
	after, err := os.Stat(path)
	if err == nil && (after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime())) {
		return plugin.Errorf(codeFile, "%s changed while it was read; wait for it with a wait_file task", show(c, path))
	}
	return err
}

// pour copies until the context ends.
func pour(ctx context.Context, to io.Writer, from io.Reader) (int64, error) {
	return io.Copy(struct{ io.Writer }{to}, stoppable{ctx, from})
}

type stoppable struct {
	ctx  context.Context
	from io.Reader
}

func (s stoppable) Read(data []byte) (int, error) {
	if err := context.Cause(s.ctx); err != nil {
		return 0, err
	}
	return s.from.Read(data)
}
