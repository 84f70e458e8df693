package tester

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// The kinds and functions that stand in the IR of a test. No package can spell them.
const (
	idleKind    = "test idle"
	refusalKind = "test refusal"
	tapKind     = "test tap"
	readPath    = "test read"
	writePath   = "test write"
	copyPath    = "test copy"
)

// mostRows bounds what one expectation holds in memory.
const mostRows = 1_000_000

type idle struct{}

func (i idle) NewReader(plugin.Output) (plugin.Reader, error)          { return i, nil }
func (idle) Claim() (bool, error)                                      { return false, nil }
func (idle) Read() error                                               { return nil }
func (idle) Process(*vec.Batch) error                                  { return nil }
func (i idleSink) NewWorker(int, plugin.Output) (plugin.Worker, error) { return idle(i), nil }

type idleSink struct{}

type refusalProperties struct {
	Reasons []string `doc:"Why the step may not run."`
}

type tapProperties struct {
	Of      string        `doc:"The path of the component whose rows these are."`
	Columns spec.Computed `doc:"That component's column lines."`
}

func (t *trial) extensions() []plugin.Extension {
	nothing := spec.Def[idle]{About: spec.About{Name: idleKind}}
	return []plugin.Extension{
		plugin.NewTask(nothing, func(plugin.TaskContext, *idle) error { return nil }),
		plugin.NewSource(nothing, func(plugin.Flow, *idle) (plugin.Source, error) { return idle{}, nil }),
		plugin.NewDestination(nothing, func(plugin.Flow, *idle) (plugin.Transform, error) { return idleSink{}, nil }),
		plugin.NewDestination(spec.Def[tapProperties]{About: spec.About{Name: tapKind}}, t.openCapture),
		plugin.NewTask(spec.Def[refusalProperties]{About: spec.About{Name: refusalKind}}, func(_ plugin.TaskContext, p *refusalProperties) error {
			t.mutex.Lock()
			defer t.mutex.Unlock()
			t.refusals = append(t.refusals, p.Reasons...)
			return errors.New("the test does not allow this step")
		}),
		pathFunction(readPath, t.forReading),
		pathFunction(writePath, func(path string) (string, error) { return t.shadow(path), nil }),
		pathFunction(copyPath, t.copied),
	}
}

func pathFunction(name string, redirect func(string) (string, error)) plugin.Extension {
	declared := spec.Function{Name: name, Params: []spec.Param{{Name: "path"}}, Result: types.Of(types.Path), Varies: spec.PerStep}
	return plugin.NewFunction(declared, func(plugin.Call) (plugin.Kernel, error) {
		return func(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
			for _, i := range rows {
				path, err := redirect(args[0].Strs[i])
				if out.SetCopy(i, path); err != nil {
					faults.Add(i, "file", err.Error())
				}
			}
		}, nil
	})
}

// ownFolder is test_folder.
func (t *trial) ownFolder() string { return filepath.Join(t.folder, "own") }

// shadow returns where the test keeps what is written to a path.
func (t *trial) shadow(path string) string {
	path = filepath.Clean(path)
	if inside, err := filepath.Rel(t.folder, path); err == nil && filepath.IsLocal(inside) {
		return path
	}
	volume := filepath.VolumeName(path)
	return filepath.Join(t.folder, "written", strings.ReplaceAll(volume, ":", ""), filepath.Join(string(filepath.Separator), path[len(volume):]))
}

// forReading prefers what the test has written. A real folder wins over its shadow, which any
// file written below it brings about.
func (t *trial) forReading(path string) (string, error) {
	written, err := os.Stat(t.shadow(path))
	real, _ := os.Stat(path)
	if err == nil && (!written.IsDir() || real == nil) {
		return t.shadow(path), nil
	}
	return path, nil
}

var copying sync.Mutex

// copied returns the shadow of a path, which starts as a copy of the file, if there is one.
func (t *trial) copied(path string) (string, error) {
	copying.Lock()
	defer copying.Unlock()
	shadow := t.shadow(path)
	if _, err := os.Stat(shadow); err == nil {
		return shadow, nil
	}
	from, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return shadow, nil
	} else if err != nil {
		return "", err
	}
	defer from.Close()
	if err := os.MkdirAll(filepath.Dir(shadow), 0o700); err != nil {
		return "", err
	}
	to, err := os.Create(shadow)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	return shadow, errors.Join(err, to.Close())
}

// capture holds the rows that one attempt of a dataflow gave a component.
type capture struct {
	path    string
	flow    plugin.Flow
	lines   spec.Computed
	columns []types.Column
	rows    [][]types.Value
	// receipt is a file that the runtime publishes only if the attempt counts.
	receipt string
}

func (t *trial) openCapture(flow plugin.Flow, p *tapProperties) (plugin.Transform, error) {
	c := &capture{path: p.Of, flow: flow, lines: p.Columns, columns: plugin.Written(flow.Inputs()[0], p.Columns)}
	t.mutex.Lock()
	c.receipt = filepath.Join(t.folder, "receipts", strconv.Itoa(len(t.captures)))
	t.captures = append(t.captures, c)
	t.mutex.Unlock()
	_, err := flow.CreateFile(plugin.FileOptions{Path: spec.Path(c.receipt)})
	return c, err
}

func (c *capture) NewWorker(int, plugin.Output) (plugin.Worker, error) {
	projection, err := plugin.NewProjection(c.flow, c.flow.Inputs(), c.lines, c.columns)
	return &captureWorker{capture: c, projection: projection}, err
}

type captureWorker struct {
	capture    *capture
	projection *plugin.Projection
	held       [][]types.Value
}

// Process leaves out the rows whose column lines fail: the destination itself rejects those.
func (w *captureWorker) Process(b *vec.Batch) error {
	written, _ := w.projection.Apply(b)
	for _, i := range written.Rows {
		row := make([]types.Value, len(written.Cols))
		for k, column := range written.Cols {
			row[k] = column.Value(i)
		}
		w.held = append(w.held, row)
	}
	return nil
}

func (w *captureWorker) Flush() error {
	c := w.capture
	if c.rows, w.held = append(c.rows, w.held...), nil; len(c.rows) > mostRows {
		return plugin.Errorf("memory", "an expectation takes at most %d rows; give the test fewer, or count them with a query", mostRows)
	}
	return nil
}
