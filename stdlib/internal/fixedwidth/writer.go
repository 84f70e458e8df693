package fixedwidth

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// codeWidth is that of a value which its field cannot hold.
const codeWidth = "width"

// writer is one worker's part of a destination.
type writer struct {
	*destination
	out        plugin.Output
	formatters []*convert.Formatter
	proofs     []*proof              // nil for a field without a format
	encoder    transform.Transformer // nil for UTF-8
	faults     vec.Faults

	pending, record, cell, encoded []byte
}

func (d *destination) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	w := &writer{destination: d, out: out}
	if d.charset.Codec != nil {
		w.encoder = d.charset.Codec.NewEncoder()
	}
	for _, f := range d.fields {
		formatter, err := convert.NewFormatter(f.Type, f.options)
		if err != nil {
			return nil, err
		}
		proof, err := newProof(f)
		if err != nil {
			return nil, err
		}
		w.formatters, w.proofs = append(w.formatters, formatter), append(w.proofs, proof)
	}
	return w, nil
}

func (w *writer) Process(b *vec.Batch) (err error) {
	w.faults = w.faults[:0]
	for _, row := range b.Rows {
		if !w.makeRecord(b, row) {
			continue
		}
		if w.encoder == nil {
			w.pending = append(w.pending, w.record...)
		} else if w.pending, _, err = transform.Append(w.encoder, w.pending, w.record); err != nil {
			return err
		}
	}
	if len(w.faults) == 0 {
		return nil
	}
	return w.out.Reject(b, w.faults)
}

// makeRecord sets record, or adds a fault.
func (w *writer) makeRecord(b *vec.Batch, row int32) bool {
	w.record = w.record[:0]
	filler := w.width
	for i := range w.fields {
		f, v := &w.fields[i], b.Cols[w.places[i]]
		w.record, filler = appendRepeated(w.record, ' ', f.skip), filler-f.skip-f.width
		if v.IsNull(row) {
			w.record = appendRepeated(w.record, ' ', f.width)
			continue
		}
		w.cell = w.formatters[i].Append(w.cell[:0], v, row)
		if p := w.proofs[i]; p != nil && !p.holds(vec.View(w.cell), v, row) {
			w.faults = append(w.faults, vec.Fault{Row: row, Column: f.Name, Code: vec.CodeTruncation, Message: fmt.Sprintf(
				"the format %q would turn %s into %.60q, which is another value; choose a format that shows all of it, or round or convert it first",
				f.options.Format, convert.Format(v.Value(row), v.Type), w.cell)})
			return false
		}
		if code, why := w.appendCell(f); code != "" {
			w.faults = append(w.faults, vec.Fault{Row: row, Column: f.Name, Code: code, Message: fmt.Sprintf("cannot write %.60q, for %s", w.cell, why)})
			return false
		}
	}
	w.record = append(appendRepeated(w.record, ' ', filler), w.newline...)
	return true
}

// appendCell adds cell to record with its padding, or says why it cannot.
func (w *writer) appendCell(f *field) (code, why string) {
	if f.implied {
		w.cell = withoutMark(w.cell, f.options.DecimalMark)
	}
	cell, pad := w.cell, f.pad[0]
	w.encoded = append(w.encoded[:0], cell...)
	if w.encoder != nil {
		var err error
		if w.encoded, _, err = transform.Append(w.encoder, w.encoded[:0], cell); err != nil {
			return vec.CodeEncoding, w.charset.Lacking(string(cell)) + `; replace it, or set encoding = "utf-8"`
		}
	}
	width := len(w.encoded)
	if !w.inBytes {
		width = utf8.RuneCount(cell)
	}
	switch {
	case hasLineBreak(vec.View(cell)):
		return vec.CodeMalformed, "it holds a line break; replace that"
	case f.width > 0 && width > f.width:
		return codeWidth, fmt.Sprintf("it takes %d %s and the field has %d; widen the field, or shorten the value", width, w.unit, f.width)
	case f.text && pad != ' ' && len(cell) > 0 && (f.right && cell[0] == pad || !f.right && cell[len(cell)-1] == pad):
		return vec.CodeMalformed, fmt.Sprintf("its %q would be read as padding; choose another pad", f.pad)
	}
	if !f.right {
		w.record = appendRepeated(append(w.record, cell...), pad, f.width-width)
		return "", ""
	}
	if f.number && pad == '0' && len(cell) > 0 && cell[0] == '-' {
		w.record, cell = append(w.record, '-'), cell[1:]
	}
	w.record = append(appendRepeated(w.record, pad, f.width-width), cell...)
	return "", ""
}

// withoutMark turns -0.05 into -5.
func withoutMark(number []byte, mark byte) []byte {
	if i := bytes.IndexByte(number, mark); i >= 0 {
		number = slices.Delete(number, i, i+1)
	}
	first := bytes.IndexByte(number, '-') + 1
	for first < len(number)-1 && number[first] == '0' {
		number = slices.Delete(number, first, first+1)
	}
	return number
}

func appendRepeated(dst []byte, b byte, count int) []byte {
	for range count {
		dst = append(dst, b)
	}
	return dst
}

func (w *writer) Flush() error {
	if len(w.pending) == 0 {
		return nil
	}
	_, err := w.file.Write(w.pending)
	w.pending = w.pending[:0]
	return err
}
