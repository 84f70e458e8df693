package dataflow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

func (e *edge) addSpool() {
	if e.spool == nil {
		e.spool = e.to.memory.NewSpool()
	}
}

func (e *edge) dropSpool() {
	if e.spool != nil {
		e.spool.Close()
		e.spool = nil
	}
}

// spoolWriter stands in for an input whose turn has not come. Its spool is made with the
// first rows, so that an edge which stays empty can still stream later.
type spoolWriter struct {
	edge  *edge
	block []byte
}

func (w *spoolWriter) Process(b *vec.Batch) error {
	w.block = spill.Encode(w.block, b)
	return nil
}

func (w *spoolWriter) Flush() error {
	block := w.block
	w.block = w.block[:0]
	w.edge.addSpool()
	return w.edge.spool.Write(block)
}

type spoolSource struct {
	spool   *spill.Spool
	columns []types.Column
}

func (s spoolSource) NewReader(out plugin.Output) (plugin.Reader, error) {
	return &spoolReader{spool: s.spool, decoder: spill.NewDecoder(s.columns), out: out}, nil
}

type spoolReader struct {
	spool   *spill.Spool
	decoder *spill.Decoder
	out     plugin.Output
	block   []byte
}

func (r *spoolReader) Claim() (ok bool, err error) {
	r.block, err = r.spool.Read(r.block)
	return r.block != nil, err
}

func (r *spoolReader) Read() error {
	r.decoder.Start(r.block)
	for {
		b, err := r.decoder.Next()
		if b == nil {
			return err
		}
		if err := r.out.Emit(0, b); err != nil {
			return err
		}
	}
}

func (f *Flow) savedAt(n *node) (prefix string, reuse bool) {
	if n.Class != ir.ClassSource || n.onDemand() || !n.feedsReference() {
		return "", false
	}
	return f.Saved(n.written)
}

func savedPath(prefix string, e *edge) string {
	return fmt.Sprintf("%s-%s-%d.spool", prefix, e.to.Name, e.input)
}

func (n *node) keepSpools(prefix string) error {
	for _, e := range n.edgesOut() {
		if err := e.spool.Keep(savedPath(prefix, e)); err != nil {
			return err
		}
	}
	return nil
}

// restoreSaved puts the rows that an earlier attempt saved in the place of their sources.
func (f *Flow) restoreSaved() error {
	for _, n := range f.nodes {
		prefix, reuse := f.savedAt(n)
		for _, e := range n.edgesOut() {
			if reuse {
				_, err := os.Stat(savedPath(prefix, e))
				reuse = !errors.Is(err, fs.ErrNotExist)
			}
		}
		if !reuse {
			continue
		}
		n.opened, n.finished = true, true
		for _, e := range n.edgesOut() {
			if err := e.restore(savedPath(prefix, e)); err != nil {
				return n.blame(err)
			}
		}
	}
	return nil
}

// restore reads the file through once, which checks it and gives the source's count.
func (e *edge) restore(path string) error {
	spool, err := spill.OpenSpool(path)
	if err != nil {
		return err
	}
	defer spool.Close()
	counter := &rowCounter{}
	reader := &spoolReader{spool: spool, decoder: spill.NewDecoder(e.columns()), out: counter}
	for more := true; more && err == nil; {
		if more, err = reader.Claim(); more {
			err = reader.Read()
		}
	}
	if err != nil {
		return err
	}
	e.from.given[e.output].Store(counter.rows)
	e.spool, err = spill.OpenSpool(path)
	return err
}

type rowCounter struct {
	plugin.Output
	rows int64
}

func (c *rowCounter) Emit(_ int, b *vec.Batch) error {
	c.rows += int64(len(b.Rows))
	return nil
}
