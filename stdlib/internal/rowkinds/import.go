package rowkinds

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/transforms"
)

type importProperties struct {
	fileProperties
	ContentColumn string `default:"content" is:"literal" doc:"The new column, which holds the file's bytes; null where file is."`
}

var importKind = plugin.NewTransform(spec.Def[importProperties]{
	About: spec.About{
		Name: "import_column", Blocking: true, Doc: "Adds a column with the bytes of a file that each row names.",
		Holds: []spec.Holding{{What: "every row", Past: spec.Spills}},
	},
	Outputs: func(p *importProperties, c spec.Checker) []spec.Output {
		checkText(c, "file", p.File)
		content := types.Type{Kind: types.Bytes, Nullable: p.File.Type.Nullable}
		return []spec.Output{{Columns: addColumn(c, c.Inputs()[0].Columns, "content_column", p.ContentColumn, content)}}
	},
}, func(flow plugin.Flow, p *importProperties) (_ plugin.Transform, err error) {
	plugin.ReadsFile(flow, p.Folder) // its files are as many as the rows
	t := &importer{importProperties: p, spooler: spooler{flow.Memory().NewSpool()}, flow: flow, decoder: spill.NewDecoder(flow.Inputs()[0])}
	t.name, err = flow.Compile(p.File.Expr, plugin.SideBySide(flow.Inputs()))
	return t, err
})

// Validate checks that the folder is there.
func (p *importProperties) Validate(v plugin.Validation) error {
	if _, err := os.Stat(string(p.Folder)); err != nil {
		return plugin.Lacks(plugin.Need{File: p.Folder}, fmt.Errorf("cannot read the folder %s: %w; correct folder", v.Show(p.Folder), cause(err)))
	}
	return nil
}

// importer spools its rows and gives them anew as a source. Components hold a whole chunk, so
// only a source, which cuts chunks by the sizes of the files, can bound the memory that they take.
type importer struct {
	*importProperties
	spooler
	flow    plugin.Flow
	name    plugin.Expression
	decoder *spill.Decoder
	block   []byte

	batch  *vec.Batch
	rows   []int32 // of batch, not claimed yet
	names  *vec.Vector
	faults vec.Faults // of those rows
}

// nextBatch leaves rows empty if there is none.
func (t *importer) nextBatch() (err error) {
	for {
		if t.block != nil {
			if t.batch, err = t.decoder.Next(); err != nil {
				return err
			} else if t.batch != nil {
				break
			}
		}
		if t.block, err = t.spool.Read(t.block); t.block == nil || err != nil {
			return err
		}
		t.decoder.Start(t.block)
	}
	t.rows, t.faults = t.batch.Rows, nil
	t.names, _ = t.name.Eval(t.batch, &t.faults)
	return nil
}

func (t *importer) NewReader(out plugin.Output) (plugin.Reader, error) {
	output := transforms.NewExtender(t.flow, 1)
	return &importReader{importer: t, out: out, output: output, content: output.Added.Cols[0]}, nil
}

type importReader struct {
	importer *importer
	out      plugin.Output
	rows     *vec.Batch
	paths    []spec.Path // by cell; empty where there is nothing to read
	faults   vec.Faults
	content  *vec.Vector
	data     bytes.Buffer
	output   *transforms.Extender
}

func (r *importReader) Claim() (bool, error) {
	t := r.importer
	if len(t.rows) == 0 {
		if err := t.nextBatch(); err != nil || len(t.rows) == 0 {
			return false, err
		}
	}
	r.paths, r.faults = r.paths[:0], r.faults[:0]
	for size := int64(0); size < mostHeldBytes && len(r.paths) < len(t.rows); {
		size += r.claimRow(t.rows[len(r.paths)])
	}
	claimed := only(t.batch, t.rows[:len(r.paths)])
	r.rows, t.rows = vec.NewBatch(t.flow.Inputs()[0]), t.rows[len(r.paths):]
	r.rows.CopyWithOrigin(&claimed)
	return true, nil
}

// claimRow finds a row's file, and returns its size.
func (r *importReader) claimRow(row int32) int64 {
	t, cell := r.importer, int32(len(r.paths))
	r.paths = append(r.paths, "")
	if len(t.faults) > 0 && t.faults[0].Row == row {
		r.faults.Add(cell, t.faults[0].Code, t.faults[0].Message)
		t.faults = t.faults[1:]
		return 0
	}
	if t.names.IsNull(row) {
		return 0
	}
	path, size, err := t.find(t.names.Strs[row])
	if err != nil {
		r.faults.Add(cell, codeFile, err.Error())
		return 0
	}
	r.paths[cell] = path
	return size
}

func (t *importer) find(name string) (path spec.Path, size int64, err error) {
	if path, err = t.locate(name); err != nil {
		return "", 0, err
	}
	info, err := os.Stat(string(path))
	if err != nil {
		return "", 0, t.unreadable(path, err)
	}
	if !info.Mode().IsRegular() {
		return "", 0, fmt.Errorf("%s is a folder, a pipe or a device; name a file", t.flow.Show(path))
	}
	return path, info.Size(), t.checkSize(t.flow.Show(path), info.Size())
}

func (t *importer) unreadable(path spec.Path, err error) error {
	return fmt.Errorf("cannot read %s: %w; correct the name, or read this transform's .errors", t.flow.Show(path), cause(err))
}

func (r *importReader) Read() error {
	r.content.Reset(r.rows.Len)
	r.data.Reset()
	for cell, path := range r.paths {
		start := r.data.Len()
		if path == "" {
			r.content.SetNull(int32(cell))
		} else if err := r.readFile(path); err != nil {
			r.faults.Add(int32(cell), codeFile, err.Error())
		}
		// When the buffer grows, the earlier cells keep its old memory.
		r.content.Strs[cell] = vec.View(r.data.Bytes()[start:])
	}
	faults := r.faults.Sorted()
	faults.Blame(r.importer.ContentColumn)
	if err := r.out.Reject(r.rows, faults); err != nil {
		return err
	}
	return r.out.Emit(0, r.output.Extend(r.rows, faults.Without(nil, r.rows.Rows)))
}

func (r *importReader) readFile(path spec.Path) error {
	t := r.importer
	file, err := os.Open(string(path))
	if err != nil {
		return t.unreadable(path, err)
	}
	size, err := r.data.ReadFrom(io.LimitReader(file, int64(t.MaxSize)+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return t.unreadable(path, err)
	}
	return t.checkSize(t.flow.Show(path), size) // it may have grown
}
