package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// reader is one worker's part of a source.
type reader struct {
	*source
	out plugin.Output
	// group is the claimed one. If it is not small, Claim has decoded one batch of it.
	group *group
	// stored and converted have each declared column in the file's type and in its own.
	stored, converted []*vec.Vector
	names             []string
	places            []int // in the batch
	fileNames         *vec.Vector

	batch   vec.Batch
	scratch []pq.Value
	faults  vec.Faults
	good    []int32
}

func (s *source) NewReader(out plugin.Output) (plugin.Reader, error) {
	r := &reader{source: s, out: out, stored: make([]*vec.Vector, len(s.Columns))}
	output := s.flow.Outputs()[0]
	r.batch = vec.Batch{Cols: make([]*vec.Vector, len(output)), Origin: &vec.Origin{}}
	for _, column := range s.Columns {
		r.converted = append(r.converted, vec.New(column.Type))
		r.names = append(r.names, column.Name)
		r.places = append(r.places, types.Index(output, column.Name))
	}
	if s.FileColumn != nil {
		r.fileNames = vec.New(types.Of(types.String))
		r.batch.Cols[types.Index(output, *s.FileColumn)] = r.fileNames
	}
	return r, nil
}

func (r *reader) Claim() (_ bool, err error) {
	if g := r.current; g == nil || g.small() || g.left == 0 {
		if r.current, err = r.nextGroup(); r.current == nil {
			return false, err
		}
	}
	if r.group = r.current; r.group.small() {
		return true, nil
	}
	return true, r.decode()
}

func (r *reader) Read() error {
	if !r.group.small() {
		return r.emit()
	}
	for more := true; more; more = r.group.left > 0 {
		if err := r.decode(); err != nil {
			return err
		}
		if err := r.emit(); err != nil {
			return err
		}
	}
	return nil
}

// decode reads the group's next batch.
func (r *reader) decode() error {
	g, origin := r.group, r.batch.Origin
	n := int(min(g.left, int64(r.flow.BatchRows()), g.fitting()))
	if r.batch.Len, r.faults = n, r.faults[:0]; n == 0 {
		return r.release(g.file)
	}
	origin.File, origin.Lines = string(g.in.Path), origin.Lines[:0]
	for i := range int64(n) {
		origin.Lines = append(origin.Lines, g.next+i)
	}
	for i, b := range g.bound {
		if r.stored[i] == nil || !r.stored[i].Type.Equal(b.stored) {
			r.stored[i] = vec.New(b.stored)
		}
	}
	r.scratch = slices.Grow(r.scratch[:0], n)[:n]
	if err := g.decode(r.stored, r.scratch, &r.faults, r.names); err != nil || g.left > 0 {
		return err
	}
	return r.release(g.file)
}

func (r *reader) found(row int32, column int) string {
	if v := r.stored[column]; !v.IsNull(row) {
		return convert.Format(v.Value(row), v.Type)
	}
	return ""
}

// emit converts the batch that was decoded, and sends it on.
func (r *reader) emit() error {
	n := r.batch.Len
	if n == 0 {
		return nil
	}
	r.faults = r.faults.Sorted()
	r.good = r.faults.Without(r.good[:0], vec.AllRows(n))
	for i, b := range r.group.bound {
		column := r.stored[i]
		if !b.converter.Unchanged() || !b.stored.NotNull().Equal(r.converted[i].Type.NotNull()) {
			before := len(r.faults)
			column = r.converted[i]
			column.Reset(n)
			b.converter.Convert(column, r.stored[i], r.good, &r.faults)
			r.faults[before:].Blame(r.names[i])
		}
		r.batch.Cols[r.places[i]] = column
	}
	if r.fileNames != nil {
		r.fileNames.Reset(n)
		datafile.FillName(r.fileNames, r.group.in.Name)
	}
	r.faults = r.faults.Sorted()
	r.batch.Rows = r.faults.Without(r.good[:0], vec.AllRows(n))
	if len(r.faults) > 0 {
		if err := datafile.Reject(r.out, &r.batch, r.faults, len(r.stored), r.found); err != nil {
			return err
		}
	}
	if len(r.batch.Rows) == 0 {
		return nil
	}
	return r.out.Emit(0, &r.batch)
}
