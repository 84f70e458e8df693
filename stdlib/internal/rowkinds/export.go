package rowkinds

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

const (
	// syncsAtOnce lets the disk commit many files together, and bounds those that are open.
	syncsAtOnce = 32
	longestName = 255
	// bytesPerFile is what the plan and its saved form take for a file, beside its paths.
	bytesPerFile = 256
)

type exportProperties struct {
	fileProperties
	Content   spec.RowExpr `doc:"The file's bytes, or a string to write as UTF-8. A null makes no file."`
	Overwrite bool         `default:"false" doc:"Whether a file that is already there is replaced; otherwise it is a row error."`
}

var exportKind = plugin.NewDestination(spec.Def[exportProperties]{
	About: spec.About{
		Name: "export_column", Doc: "Writes a file for each row. They appear, whole, when the dataflow succeeds.",
		Holds: []spec.Holding{{What: "the names of its files", Past: spec.Fails}},
	},
	Check: func(p *exportProperties, c spec.Checker) {
		checkText(c, "file", p.File)
		if kind := p.Content.Type.Kind; kind != types.Bytes && kind != types.String {
			c.Errorf("content", "convert it with string()", "content takes bytes or a string, and this is %s", p.Content.Type)
		}
	},
}, openExport)

// Validate checks that files can be made in the folder.
func (p *exportProperties) Validate(v plugin.Validation) error {
	v.Makes(plugin.FilesAt(p.Folder))
	return v.CanCreate(spec.Path(filepath.Join(string(p.Folder), ".probe")))
}

type exporter struct {
	*exportProperties
	inOrder
	flow       plugin.Flow
	projection *plugin.Projection
	plan       *plugin.FileChanges
	// isFile has the planned files and their folders, in lower case, as some disks see them.
	isFile map[string]bool
	syncs  errgroup.Group
}

func openExport(flow plugin.Flow, p *exportProperties) (_ plugin.Transform, err error) {
	e := &exporter{exportProperties: p, flow: flow, isFile: map[string]bool{}}
	e.inOrder = inOrder{flow.Inputs()[0], e.export}
	e.syncs.SetLimit(syncsAtOnce)
	lines := spec.Computed{
		ir.Line{Name: "file", Type: p.File.Type, Value: p.File.Expr},
		ir.Line{Name: "content", Type: p.Content.Type, Value: p.Content.Expr},
	}
	if e.projection, err = plugin.NewProjection(flow, flow.Inputs(), lines, lines.Columns()); err != nil {
		return nil, err
	}
	e.plan, err = flow.ChangeFiles(p.Folder)
	return e, err
}

func (e *exporter) export(b *vec.Batch, out plugin.Output) error {
	result, faults := e.projection.Apply(b)
	names, contents := result.Cols[0], result.Cols[1]
	return sift(out, b, faults, func(rows []int32) error {
		for _, i := range rows {
			if contents.IsNull(i) {
				e.flow.Note("rows without content", 1)
				continue
			}
			path, err := e.admit(names, i, len(contents.Strs[i]))
			if err != nil {
				err = out.Reject(b, vec.Faults{{Row: i, Code: codeFile, Message: err.Error()}})
			} else {
				err = e.write(path, contents.Strs[i])
			}
			if err = errors.Join(err, e.flow.Err()); err != nil {
				return err
			}
		}
		return nil
	})
}

// admit returns a row's path, or all that is known to keep its file from being renamed into place.
func (e *exporter) admit(names *vec.Vector, row int32, size int) (spec.Path, error) {
	if names.IsNull(row) {
		return "", errors.New("the file's name is null; give a fallback with ??")
	}
	name := names.Strs[row]
	path, err := e.locate(name)
	if err != nil {
		return "", err
	}
	shown := e.flow.Show(path)
	for part := string(path); len(part) > len(e.Folder); part = filepath.Dir(part) {
		if len(filepath.Base(part)) > longestName {
			return "", fmt.Errorf("the name %.80q… is longer than %d bytes; shorten it", filepath.Base(part), longestName)
		}
		if isFile, planned := e.isFile[strings.ToLower(part)]; isFile || planned && part == string(path) {
			return "", fmt.Errorf("an earlier row also writes %s, if case is ignored; give each row a name of its own", e.flow.Show(spec.Path(part)))
		}
	}
	switch info, err := os.Lstat(string(path)); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", fmt.Errorf("cannot write %q: %w; correct the name", shown, cause(err))
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder; give the file another name", shown)
	case !e.Overwrite:
		return "", fmt.Errorf("%s is already there; take it away, or set overwrite = true", shown)
	}
	return path, e.checkSize(shown, int64(size))
}

func (e *exporter) write(path spec.Path, content string) error {
	change := plugin.FileChange{From: filepath.Join(e.plan.Scratch, strconv.Itoa(len(e.plan.List))), To: string(path), Overwrite: e.Overwrite}
	if !e.flow.Memory().Take(int64(bytesPerFile + 3*(len(change.From)+len(change.To)))) {
		return plugin.Errorf(codeMemory, "the names of %d files do not fit in the run's memory; raise --memory, or export them in parts", len(e.plan.List)+1)
	}
	if len(e.plan.List) == 0 {
		if err := os.MkdirAll(e.plan.Scratch, 0o777); err != nil {
			return e.unwritable(path, err)
		}
	}
	file, err := os.Create(change.From)
	if err != nil {
		return e.unwritable(path, err)
	}
	if _, err := file.WriteString(content); err != nil {
		return e.unwritable(path, errors.Join(err, file.Close()))
	}
	e.syncs.Go(func() error { return e.unwritable(path, errors.Join(file.Sync(), file.Close())) })
	e.plan.List = append(e.plan.List, change)
	for part := string(path); len(part) > len(e.Folder); part = filepath.Dir(part) {
		e.isFile[strings.ToLower(part)] = part == string(path)
	}
	return nil
}

func (e *exporter) unwritable(path spec.Path, err error) error {
	if err == nil {
		return nil
	}
	return plugin.Errorf(codeFile, "cannot write %s: %w; make sure that its folder can be written and has room", e.flow.Show(path), cause(err))
}

func (e *exporter) EndInput(int) error { return e.syncs.Wait() }

// Close waits for the files that a failure has left open.
func (e *exporter) Close() error {
	_ = e.syncs.Wait() // EndInput reports it, unless the dataflow has failed already
	return nil
}
