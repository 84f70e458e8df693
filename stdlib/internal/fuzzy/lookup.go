package fuzzy

import (
	"fmt"
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/transforms"
)

type lookupProperties struct {
	Reference        spec.Input    `doc:"The rows to look in. They are held in memory."`
	Text             spec.RowExpr  `doc:"The input's text to compare."`
	ReferenceText    spec.RowExpr  `doc:"The reference's text to compare."`
	Exact            spec.Keys     `doc:"Columns of both inputs that must be equal."`
	MinSimilarity    float64       `default:"0.8" doc:"The least similarity of a match, above 0 and at most 1."`
	MaxMatches       int64         `default:"1" min:"1" doc:"The most rows to give for one input row, best first."`
	SimilarityColumn string        `default:"similarity" is:"literal" doc:"The name of the column for the similarity."`
	Columns          spec.Computed `doc:"The columns to add to the input."`
}

// The outputs of a fuzzy lookup.
const (
	matched = iota
	unmatched
)

var lookupKind = plugin.NewTransform(spec.Def[lookupProperties]{
	About: spec.About{
		Name:  "fuzzy_lookup",
		Doc:   "Adds columns from the reference rows whose text is most alike. A row without one goes to .no_match, or is a row error.",
		Holds: []spec.Holding{{What: "its reference", Waits: true, Past: spec.Fails}},
	},
	Check: func(p *lookupProperties, c spec.Checker) {
		checkText(c, "text", p.Text.Expr, 0)
		checkText(c, "reference_text", p.ReferenceText.Expr, 1)
		checkExact(c, p.Exact)
		checkSimilarity(c, p.MinSimilarity)
	},
	Outputs: func(p *lookupProperties, c spec.Checker) []spec.Output {
		input := c.Inputs()[0].Columns
		return []spec.Output{
			matched:   {Columns: addColumn(c, p.Columns.AddTo(input), "similarity_column", p.SimilarityColumn, types.Of(types.Float))},
			unmatched: {Name: "no_match", Columns: input},
		}
	},
}, func(flow plugin.Flow, p *lookupProperties) (plugin.Transform, error) {
	x, err := newIndex(p.MinSimilarity)
	return &lookup{p, flow, x, vec.NewBatch(flow.Inputs()[1])}, err
})

type lookup struct {
	*lookupProperties
	flow  plugin.Flow
	index *index
	rows  *vec.Batch // of the reference
}

func (l *lookup) NewWorker(input int, out plugin.Output) (plugin.Worker, error) {
	if input == int(l.Reference) {
		r, err := newReader(l.flow, input, l.ReferenceText.Expr, l.Exact)
		return &indexer{l, r, out}, err
	}
	r, err := newReader(l.flow, input, l.Text.Expr, l.Exact)
	if err != nil {
		return nil, err
	}
	inputs, output := l.flow.Inputs(), l.flow.Outputs()[matched]
	f := &finder{lookup: l, reader: r, out: out, searcher: searcher{index: l.index}, scores: vec.New(types.Of(types.Float))}
	f.pairs.Cols = slices.Concat(vec.NewBatch(inputs[0]).Cols, vec.NewBatch(inputs[1]).Cols)
	f.projection, err = plugin.NewProjection(l.flow, inputs, l.Columns, output[:len(output)-1])
	return f, err
}

type indexer struct {
	*lookup
	reader *reader
	out    plugin.Output
}

func (w *indexer) Process(b *vec.Batch) error {
	r := w.reader
	r.start(b)
	if err := w.out.AwaitTurn(); err != nil {
		return err
	}
	if len(r.faults) > 0 {
		return plugin.Errorf(r.faults[0].Code, "reference_text: %s", r.faults[0].Message)
	}
	for k, i := range b.Rows {
		size, indexed := rowSize(b, i), r.read(b, i)
		if indexed {
			size += w.index.cost(r.block, r.text)
		}
		if err := hold(w.flow, size); err != nil {
			return err
		}
		if indexed {
			w.index.add(r.block, r.text, int32(w.rows.Len+k))
		}
	}
	w.rows.Append(b)
	return nil
}

func rowSize(b *vec.Batch, i int32) int {
	size := 16 * len(b.Cols)
	for _, column := range b.Cols {
		if vec.StorageOf(column.Type.Kind) == vec.InStrs && !column.IsNull(i) {
			size += len(column.Strs[i])
		}
	}
	return size
}

// finder gives a cell to each match, and one to each row that has none, so that all keep their order.
type finder struct {
	*lookup
	reader     *reader
	searcher   searcher
	out        plugin.Output
	projection *plugin.Projection

	left, right  []int32 // for each cell, its row of the input and of the reference
	hits, misses []int32
	faults       vec.Faults
	scores       *vec.Vector
	origin       vec.Origin
	pairs, view  vec.Batch
}

func (f *finder) Process(b *vec.Batch) error {
	f.reader.start(b)
	bad := f.reader.faults
	for _, i := range b.Rows {
		var found []match
		cell := int32(len(f.left))
		if len(bad) > 0 && bad[0].Row == i {
			bad[0].Row = cell
			f.faults, bad = append(f.faults, bad[0]), bad[1:]
		} else if found = f.find(b, i); len(found) == 0 {
			f.miss(cell)
		}
		if len(found) == 0 {
			f.add(i, match{row: -1})
		}
		for _, m := range found {
			f.hits = append(f.hits, int32(len(f.left)))
			f.add(i, m)
		}
		if len(f.left) >= f.flow.BatchRows() {
			if err := f.emit(b); err != nil {
				return err
			}
		}
		if err := f.flow.Err(); err != nil {
			return err
		}
	}
	return f.emit(b)
}

func (f *finder) find(b *vec.Batch, i int32) []match {
	if !f.reader.read(b, i) {
		return nil
	}
	found := f.searcher.search(f.reader.block, f.reader.text)
	return found[:min(int64(len(found)), f.MaxMatches)]
}

func (f *finder) miss(cell int32) {
	if f.flow.Reads(unmatched) {
		f.misses = append(f.misses, cell)
		return
	}
	f.faults.Add(cell, vec.CodeNoMatch, fmt.Sprintf("no row of the reference has a similarity of %v or more; read .no_match, or lower min_similarity", f.MinSimilarity))
}

func (f *finder) add(i int32, m match) {
	f.left, f.right = append(f.left, i), append(f.right, m.row)
	f.scores.Resize(len(f.left))
	f.scores.Floats[len(f.left)-1] = m.similarity
}

func (f *finder) emit(b *vec.Batch) error {
	n, width := len(f.left), len(b.Cols)
	if n == 0 {
		return nil
	}
	for c, column := range f.pairs.Cols {
		if column.Reset(n); c < width {
			column.Gather(vec.AllRows(n), b.Cols[c], f.left)
		} else {
			column.Gather(vec.AllRows(n), f.rows.Cols[c-width], f.right)
		}
	}
	origin := transforms.PickOrigin(&f.origin, b.Origin, f.left)
	f.pairs.Len, f.pairs.Rows, f.pairs.Origin = n, f.hits, origin
	result, faults := f.projection.Apply(&f.pairs)
	f.faults = append(f.faults, faults...)
	f.view = vec.Batch{Cols: append(f.view.Cols[:0], f.pairs.Cols[:width]...), Len: n, Rows: vec.AllRows(n), Origin: origin}
	if err := f.out.Reject(&f.view, f.faults.Sorted()); err != nil {
		return err
	}
	f.view.Rows = f.misses
	if err := f.out.Emit(unmatched, &f.view); err != nil {
		return err
	}
	f.view.Cols, f.view.Rows = append(append(f.view.Cols[:0], result.Cols...), f.scores), result.Rows
	err := f.out.Emit(matched, &f.view)
	f.left, f.right, f.hits, f.misses, f.faults = f.left[:0], f.right[:0], f.hits[:0], f.misses[:0], f.faults[:0]
	return err
}
