package sorting

import (
	"bytes"
	"fmt"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/transforms"
)

const codeUnordered = "unordered"

type mergeProperties struct {
	By spec.Keys `is:"required,ordered" doc:"The columns by which every input is ordered; desc(column) if the largest comes first."`
}

var mergeKind = plugin.NewTransform(spec.Def[mergeProperties]{
	About: spec.About{
		Name: "merge", MinInputs: 2, MaxInputs: -1, Blocking: true,
		Doc:   "Makes one ordered stream of several, and fails if one is out of order. Columns are matched as in a union.",
		Holds: []spec.Holding{{What: "every row", Past: spec.Spills}},
	},
	Check: func(p *mergeProperties, c spec.Checker) { checkKeys(p.By, c) },
	Outputs: func(_ *mergeProperties, c spec.Checker) []spec.Output {
		return []spec.Output{{Columns: transforms.UnionColumns(c, "merge")}}
	},
}, openMerge)

func openMerge(flow plugin.Flow, p *mergeProperties) (plugin.Transform, error) {
	m := &mergeTransform{store: newStore(flow, p.By, false), by: p.By}
	m.current = &run{spool: m.memory.NewSpool()}
	return m, nil
}

// mergeTransform makes a run of each input in turn.
type mergeTransform struct {
	*store
	by      spec.Keys
	current *run
	last    row // of the current input
	count   int
}

func (m *mergeTransform) NewWorker(input int, out plugin.Output) (plugin.Worker, error) {
	w := &mergeWorker{shared: m, input: input, packer: packer{Output: out, layout: m.layout}}
	var err error
	w.Worker, err = transforms.NewAligner(m.flow.Inputs()[input], m.columns, &w.packer)
	return w, err
}

func (m *mergeTransform) EndInput(input int) error {
	if err := m.add(m.current); err != nil {
		return err
	}
	if input == len(m.flow.Inputs())-1 {
		return m.finish(nil)
	}
	m.current, m.last, m.count = &run{spool: m.memory.NewSpool()}, nil, 0
	return nil
}

// packer is the output of an aligner.
type packer struct {
	plugin.Output
	layout *layout
	packed []byte
}

func (p *packer) Emit(_ int, b *vec.Batch) error {
	p.packed = p.layout.pack(p.packed, b)
	return nil
}

type mergeWorker struct {
	plugin.Worker
	shared *mergeTransform
	input  int
	packer packer
	rows   []row
}

func (w *mergeWorker) Flush() error {
	m := w.shared
	w.rows = appendRows(w.rows[:0], w.packer.packed)
	w.packer.packed = w.packer.packed[:0]
	last := m.last
	for _, r := range w.rows {
		if m.count++; last != nil && bytes.Compare(r.key(), last.key()) < 0 {
			return plugin.Errorf(codeUnordered, "input %d is not ordered by %s: %s belongs before %s; "+
				"sort that input, or use a union and a sort (null comes first, and strings go by code point, unlike most databases' order)",
				w.input+1, spelled(m.by), m.place(r, m.count), m.place(last, m.count-1))
		}
		last = r
	}
	m.last = append(m.last[:0], last...)
	return m.current.write(&m.blockPool, m.makeBlocks(w.rows))
}

// place names a row by its origin or, without one, by its number in the input.
func (m *mergeTransform) place(r row, number int) string {
	file, line, _ := r.origin()
	switch name := m.fileName(file); {
	case file == noFile:
		return fmt.Sprintf("row %d", number)
	case name == "":
		return fmt.Sprintf("row %d", line)
	default:
		return fmt.Sprintf("%s line %d", m.flow.Show(spec.Path(name)), line)
	}
}

func spelled(by spec.Keys) string {
	names := make([]string, len(by))
	for i, key := range by {
		if names[i] = key.Name; key.Descending {
			names[i] = "desc(" + key.Name + ")"
		}
	}
	return "[" + strings.Join(names, ", ") + "]"
}
