package textcells

import (
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Formatter writes values as JSON and XML Schema spell them.
type Formatter struct{ plain *convert.Formatter }

// NewFormatter returns a formatter for a type that is not Nested.
func NewFormatter(t types.Type) (Formatter, error) {
	plain, err := convert.NewFormatter(t, convert.Options{Place: convert.InFile})
	return Formatter{plain}, err
}

// Append appends a cell that is not null.
func (f Formatter) Append(dst []byte, v *vec.Vector, row int32) []byte {
	start := len(dst)
	dst = f.plain.Append(dst, v, row)
	if v.Type.Kind != types.DateTime && v.Type.Kind != types.DateTimeOffset {
		return dst
	}
	dst[start+len("2006-01-02")] = 'T'
	if space := slices.Index(dst[start:], ' '); space >= 0 {
		dst = slices.Delete(dst, start+space, start+space+1)
	}
	return dst
}

// AppendRow appends one row, or else adds a fault. It must be safe for concurrent use.
type AppendRow func(dst []byte, columns []*vec.Vector, row int32, faults *vec.Faults) []byte

// Encoder is a destination's part that encodes rows side by side, and writes them in turn.
type Encoder struct {
	Flow      plugin.Flow
	Lines     spec.Computed
	AppendRow AppendRow
	// Write takes one or more whole rows.
	Write func([]byte) error
}

// NewWorker is plugin.Transform's.
func (e *Encoder) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	inputs := e.Flow.Inputs()
	projection, err := plugin.NewProjection(e.Flow, inputs, e.Lines, plugin.Written(inputs[0], e.Lines))
	return &writer{Encoder: e, out: out, projection: projection}, err
}

type writer struct {
	*Encoder
	out        plugin.Output
	projection *plugin.Projection
	pending    []byte
	faults     vec.Faults
}

func (w *writer) Process(b *vec.Batch) error {
	result, faults := w.projection.Apply(b)
	w.faults = append(w.faults[:0], faults...)
	for _, row := range result.Rows {
		start, before := len(w.pending), len(w.faults)
		if w.pending = w.AppendRow(w.pending, result.Cols, row, &w.faults); len(w.faults) > before {
			w.pending = w.pending[:start]
		}
	}
	if len(w.faults) == 0 {
		return nil
	}
	return w.out.Reject(b, w.faults.Sorted())
}

func (w *writer) Flush() error {
	rows := w.pending
	if w.pending = rows[:0]; len(rows) == 0 {
		return nil
	}
	return w.Write(rows)
}
