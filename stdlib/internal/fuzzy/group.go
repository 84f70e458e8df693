package fuzzy

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/transforms"
)

type groupProperties struct {
	Text             spec.RowExpr `doc:"The text to compare."`
	Exact            spec.Keys    `doc:"Columns that must be equal within a group."`
	MinSimilarity    float64      `default:"0.8" doc:"The least similarity of a row to the first of its group, above 0 and at most 1."`
	KeyColumn        string       `default:"group_key" is:"literal" doc:"The name of the column for the group's number, from 1."`
	CanonicalColumn  string       `default:"canonical" is:"literal" doc:"The name of the column for the text of the group's first row."`
	SimilarityColumn string       `default:"similarity" is:"literal" doc:"The name of the column for the similarity to that text."`
}

var groupKind = plugin.NewTransform(spec.Def[groupProperties]{
	About: spec.About{
		Name: "fuzzy_group", Doc: "Puts each row in the group whose first text is most like its own, or in a new one.",
		Holds: []spec.Holding{{What: "the first text of each group", Past: spec.Fails}},
	},
	Check: func(p *groupProperties, c spec.Checker) {
		checkText(c, "text", p.Text.Expr, 0)
		checkExact(c, p.Exact)
		checkSimilarity(c, p.MinSimilarity)
	},
	Outputs: func(p *groupProperties, c spec.Checker) []spec.Output {
		columns := addColumn(c, c.Inputs()[0].Columns, "key_column", p.KeyColumn, types.Of(types.Int))
		columns = addColumn(c, columns, "canonical_column", p.CanonicalColumn, p.Text.Type)
		return []spec.Output{{Columns: addColumn(c, columns, "similarity_column", p.SimilarityColumn, types.Of(types.Float))}}
	},
}, func(flow plugin.Flow, p *groupProperties) (plugin.Transform, error) {
	x, err := newIndex(p.MinSimilarity)
	return &groups{groupProperties: p, flow: flow, searcher: searcher{index: x}, canonical: vec.New(p.Text.Type)}, err
})

// groups is touched only in a chunk's turn.
type groups struct {
	*groupProperties
	flow      plugin.Flow
	searcher  searcher
	canonical *vec.Vector // by group
}

func (g *groups) NewWorker(input int, out plugin.Output) (plugin.Worker, error) {
	r, err := newReader(g.flow, input, g.Text.Expr, g.Exact)
	const added = 3 // the key, the canonical text and the similarity
	return &grouper{groups: g, reader: r, out: out, output: transforms.NewExtender(g.flow, added)}, err
}

type grouper struct {
	*groups
	reader        *reader
	out           plugin.Output
	output        *transforms.Extender
	good, ofGroup []int32
}

func (w *grouper) Process(b *vec.Batch) error {
	w.reader.start(b)
	if err := w.out.AwaitTurn(); err != nil {
		return err
	}
	if err := w.out.Reject(b, w.reader.faults); err != nil {
		return err
	}
	w.good, w.ofGroup = w.reader.faults.Without(w.good[:0], b.Rows), w.ofGroup[:0]
	added := w.output.Added
	added.Reset(b.Len)
	keys, canonical, scores := added.Cols[0], added.Cols[1], added.Cols[2]
	for _, i := range w.good {
		m, err := w.place(b, i)
		if err != nil {
			return err
		}
		keys.Ints[i], scores.Floats[i], w.ofGroup = int64(m.row)+1, m.similarity, append(w.ofGroup, m.row)
	}
	canonical.Gather(w.good, w.canonical, w.ofGroup)
	return w.out.Emit(0, w.output.Extend(b, w.good))
}

// place returns the group of a row, which it starts if there is none.
func (w *grouper) place(b *vec.Batch, i int32) (match, error) {
	r, own := w.reader, match{int32(w.canonical.Len()), 1}
	size := 16
	if r.read(b, i) {
		if found := w.searcher.search(r.block, r.text); len(found) > 0 {
			return found[0], w.flow.Err()
		}
		size += w.searcher.cost(r.block, r.text) + len(r.texts.Strs[i])
		w.searcher.add(r.block, r.text, own.row)
	}
	w.canonical.Append(r.texts, vec.AllRows(b.Len)[i:i+1])
	if err := hold(w.flow, size); err != nil {
		return own, err
	}
	return own, w.flow.Err()
}
