package dataflow

import (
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
