package rowkinds

import (
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

type rowsProperties struct {
	Values  spec.Expr               `is:"rows" doc:"The rows: a list of maps, of lists or of single values, or a recordset."`
	Columns spec.Declared[struct{}] `doc:"The columns; by default the fields of the list's records."`
}

var rowsKind = plugin.NewSource(spec.Def[rowsProperties]{
	About:   spec.About{Name: "rows", Doc: "Gives the rows that are written out, or those of a list or a recordset."},
	Outputs: rowsOutputs,
}, func(flow plugin.Flow, p *rowsProperties) (plugin.Source, error) {
	list, err := flow.Eval(p.Values.Expr)
	isRecord := p.Values.Type.Elem.Kind == types.Record
	return &series{flow: flow, done: len(list.Items) == 0, last: uint64(max(len(list.Items), 1) - 1), fill: func(b *vec.Batch, first uint64) {
		for _, i := range b.Rows {
			setItem(b.Cols, i, list.Items[first+uint64(i)], isRecord)
		}
	}}, err
})

func rowsOutputs(p *rowsProperties, c spec.Checker) []spec.Output {
	if len(p.Columns) > 0 {
		return []spec.Output{{Columns: p.Columns.Columns()}}
	}
	const remedy = "declare the columns, with `column` lines or a schema"
	t := p.Values.Type
	if t.Kind != types.List || t.Elem.Kind != types.Record || len(t.Elem.Fields) == 0 {
		c.Errorf("values", remedy, "values is %s, which names no columns", t)
		return nil
	}
	for _, field := range t.Elem.Fields {
		if field.Type.Kind == types.Null {
			c.Errorf("values", remedy, "the type of the column %q cannot be told from its values", field.Name)
			return nil
		}
	}
	return []spec.Output{{Columns: itemColumns(t, "")}}
}

type rangeProperties struct {
	First        int64  `default:"1" doc:"The first number."`
	Last         int64  `doc:"The number that the range does not go past."`
	Step         int64  `default:"1" doc:"What is added for each further row. A negative step counts down."`
	NumberColumn string `default:"n" is:"literal" doc:"The name of the column."`
}

var rangeKind = plugin.NewSource(spec.Def[rangeProperties]{
	About: spec.About{Name: "range", Doc: "Gives a row for each int of a range, of any length."},
	Outputs: func(p *rangeProperties, c spec.Checker) []spec.Output {
		checkStep(c, p.Step)
		return []spec.Output{{Columns: addColumn(c, nil, "number_column", p.NumberColumn, types.Of(types.Int))}}
	},
}, func(flow plugin.Flow, p *rangeProperties) (plugin.Source, error) {
	// Unsigned, the distance between any two ints fits.
	distance, stride, empty := uint64(p.Last-p.First), uint64(p.Step), p.First > p.Last
	if p.Step == 0 {
		return nil, errZeroStep
	} else if p.Step < 0 {
		distance, stride, empty = -distance, -stride, p.First < p.Last
	}
	return &series{flow: flow, done: empty, last: distance / stride, fill: func(b *vec.Batch, first uint64) {
		for _, i := range b.Rows {
			b.Cols[0].Ints[i] = p.First + (int64(first)+int64(i))*p.Step
		}
	}}, nil
})

// batchesPerChunk makes a chunk worth its turn.
const batchesPerChunk = 8

// series is a source that can make any of its rows, which are numbered from 0 to last.
type series struct {
	flow       plugin.Flow
	fill       func(b *vec.Batch, first uint64)
	next, last uint64
	done       bool
}

func (s *series) NewReader(out plugin.Output) (plugin.Reader, error) {
	r := &seriesReader{series: s, out: out, batch: vec.NewBatch(s.flow.Outputs()[0])}
	r.batch.Origin = &vec.Origin{}
	return r, nil
}

type seriesReader struct {
	series *series
	out    plugin.Output
	batch  *vec.Batch
	first  uint64
	rows   int
}

func (r *seriesReader) Claim() (bool, error) {
	s := r.series
	if s.done {
		return false, nil
	}
	more := min(s.last-s.next, uint64(batchesPerChunk*s.flow.BatchRows()-1))
	r.first, r.rows = s.next, int(more)+1
	s.done, s.next = s.next+more == s.last, s.next+more+1
	return true, nil
}

func (r *seriesReader) Read() error {
	for r.rows > 0 {
		n, origin := min(r.rows, r.series.flow.BatchRows()), r.batch.Origin
		r.batch.Reset(n)
		origin.Lines = origin.Lines[:0]
		for i := range n {
			origin.Lines = append(origin.Lines, int64(r.first)+int64(i)+1)
		}
		r.series.fill(r.batch, r.first)
		if err := r.out.Emit(0, r.batch); err != nil {
			return err
		}
		r.first, r.rows = r.first+uint64(n), r.rows-n
	}
	return nil
}
