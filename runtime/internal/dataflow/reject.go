package dataflow

import (
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// doom is a bad row that will fail the dataflow once the rows before it have gone on.
type doom struct {
	err    error
	cell   int32
	line   int64 // used by a source, whose next batch starts its cells anew
	served []int // the outputs that have had those rows
}

func (d *doom) before(b *vec.Batch) *vec.Batch {
	cut := *b
	past := func(i int32) bool { return i >= d.cell }
	if d.line > 0 && b.Origin != nil {
		past = func(i int32) bool { return b.Origin.Lines[i] >= d.line }
	}
	if end := slices.IndexFunc(b.Rows, past); end >= 0 {
		cut.Rows = b.Rows[:end]
	}
	return &cut
}

// Reject is plugin.Output's.
func (s *stage) Reject(b *vec.Batch, faults vec.Faults) error {
	n := s.node
	switch {
	case len(faults) == 0:
		return nil
	case s.doom != nil:
		return s.doom.err
	case !n.errorsRead():
		return s.fail(b, faults[0], "")
	case len(n.limits) == 0:
		return s.sendErrors(b, faults)
	}
	// The bound must fall on the same row every time.
	if err := s.AwaitTurn(); err != nil {
		return err
	}
	room, tightest := n.admitErrors(len(faults))
	if err := s.sendErrors(b, faults[:room]); err != nil || room == len(faults) {
		return err
	}
	return s.fail(b, faults[room], tightest.exceeded(n))
}

func (s *stage) fail(b *vec.Batch, fault vec.Fault, preface string) error {
	var place []string
	d := &doom{cell: fault.Row}
	if o := b.Origin; o != nil {
		if o.File != "" {
			place = append(place, fmt.Sprintf("%s line %d", s.show(o.File), o.Lines[fault.Row]))
		} else {
			place = append(place, fmt.Sprintf("row %d", o.Lines[fault.Row]))
		}
		if s.node.Class == ir.ClassSource {
			d.line = o.Lines[fault.Row]
		}
	}
	if fault.Column != "" {
		place = append(place, "column "+fault.Column)
	}
	if len(place) > 0 {
		preface += strings.Join(place, ", ") + ": "
	}
	d.err = plugin.Errorf(fault.Code, "%s%s", preface, fault.Message)
	if s.flusher != nil || s.node.Class == ir.ClassDestination {
		// It would hold, or commit, the rows on both sides of the bad one.
		return d.err
	}
	s.doom = d
	return nil
}

// rejects builds the batches of a stage's `.errors`.
type rejects struct {
	batch      vec.Batch
	rows       []int32
	passed     []int // the input's columns that are passed on
	details    *vec.Batch
	formatters []*convert.Formatter
	file, name string // the last file, and how it is shown
}

func (s *stage) errorsBuilder() *rejects {
	if s.rejects != nil {
		return s.rejects
	}
	r := &rejects{details: vec.NewBatch(ir.ErrorColumns)}
	if len(s.node.inputs) > 0 {
		for i, column := range s.node.inputs[0].columns() {
			if types.Index(ir.ErrorColumns, column.Name) < 0 {
				r.passed = append(r.passed, i)
			}
			formatter, _ := convert.NewFormatter(column.Type, convert.Options{}) // only a format can fail
			r.formatters = append(r.formatters, formatter)
		}
	}
	s.rejects = r
	return r
}

func (s *stage) show(file string) string {
	r := s.errorsBuilder()
	if r.file != file {
		r.file, r.name = file, s.worker.pipeline.flow.Show(file)
	}
	return r.name
}

func (s *stage) sendErrors(b *vec.Batch, faults vec.Faults) error {
	r := s.errorsBuilder()
	r.details.Reset(b.Len)
	cols := r.details.Cols
	source, row, column, code, message, data := cols[0], cols[1], cols[2], cols[3], cols[4], cols[5]
	name := s.node.Name
	if b.Origin != nil && b.Origin.File != "" {
		name = s.show(b.Origin.File)
	}
	r.rows = r.rows[:0]
	for _, fault := range faults {
		i := fault.Row
		r.rows = append(r.rows, i)
		source.Strs[i], column.Strs[i], code.Strs[i], message.Strs[i] = name, fault.Column, fault.Code, fault.Message
		if fault.Column == "" {
			column.SetNull(i)
		}
		row.Ints[i] = 0
		if b.Origin != nil {
			row.Ints[i] = b.Origin.Lines[i]
		}
		if b.Origin != nil && len(b.Origin.Records) > 0 && b.Origin.Records[i] != "" {
			data.Strs[i] = strings.ToValidUTF8(b.Origin.Records[i], "\uFFFD")
		} else {
			r.render(data, b, i)
		}
	}
	r.batch = vec.Batch{Cols: r.batch.Cols[:0], Len: b.Len, Rows: r.rows, Origin: b.Origin}
	for _, i := range r.passed {
		r.batch.Cols = append(r.batch.Cols, b.Cols[i])
	}
	r.batch.Cols = append(r.batch.Cols, cols...)
	return s.send(s.node.errors, &r.batch)
}

// render writes a row that has no raw record as a delimited one.
func (r *rejects) render(data *vec.Vector, b *vec.Batch, i int32) {
	start := len(data.Text)
	for c, formatter := range r.formatters {
		if c > 0 {
			data.Text = append(data.Text, ',')
		}
		if b.Cols[c].IsNull(i) {
			continue
		}
		field := len(data.Text)
		data.Text = formatter.Append(data.Text, b.Cols[c], i)
		if text := vec.View(data.Text[field:]); text == "" || strings.ContainsAny(text, ",\"\r\n") {
			data.Text = append(data.Text[:field], `"`+strings.ReplaceAll(text, `"`, `""`)+`"`...)
		}
	}
	data.SetTail(i, start)
}
