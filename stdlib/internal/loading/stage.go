package loading

import (
	"context"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
)

// RowColumn is the stage's own column. It numbers the rows in input order, with gaps.
const RowColumn = "pkg_row"

var rowColumn = types.Column{Name: RowColumn, Type: types.Of(types.Int)}

// Staging says what a stage holds, and what is done with it.
type Staging struct {
	// Written and Columns are as for IntoTable. The stage's columns have the real ones' names.
	Written []types.Column
	Columns []dialect.Column
	// Key holds the places of the columns that rows are joined on. A null there is a bad row.
	Key       []int
	BatchRows int64
	// Apply changes the table by the staged rows, which are then cleared. It is called before
	// each commit and at the input's end, if there are any, and for each batch if `.errors` is
	// read. If it is nil, the rows stay, for the destination to use after Writer.EndInput.
	Apply func(*Stage) error
}

// Stage is a temporary table of checked rows.
type Stage struct {
	// Name is for the Session's methods, and Quoted for statements.
	Name, Quoted string
	// Rows is how many it holds, less those that Sift rejected, and Span covers their numbers.
	Rows int64
	Span Span

	staging Staging
	writer  *Writer
	places  places
	// numbered is the number of the last cell that was encoded.
	numbered int64
	// rejects takes the database's rejections while a batch, whose cell 0 is row base, is applied.
	rejects *vec.Faults
	base    int64
}

// Span is the rows whose RowColumn is from First to Last.
type Span struct{ First, Last int64 }

// IntoStage sends the rows to a new stage. Values are checked against the table's columns.
func (w *Writer) IntoStage(staging Staging) (*Stage, error) {
	w.written, w.columns = staging.Written, staging.Columns
	s := &Stage{staging: staging, writer: w}
	session := w.Target.Session()
	fitter, err := newFitter(w.written, w.columns)
	if err != nil {
		return nil, w.Blame(err)
	}
	if s.Name, err = session.CreateStage(w.flow, w.job.Table, w.columns, []types.Column{rowColumn}); err != nil {
		return nil, w.Blame(err)
	}
	w.stage = s
	load := dialect.Load{Table: s.Name, Types: append(fitter.fittedTypes(), rowColumn.Type), AllRejects: w.flow.ReadsErrors()}
	load.BatchRows = staging.BatchRows
	if s.Quoted, err = w.Target.Database().QuoteTable(s.Name); err == nil {
		load.Columns, err = session.DescribeTable(w.flow, s.Name)
	}
	if err == nil {
		w.loader, err = session.NewLoader(w.flow, load)
	}
	return s, w.Blame(err)
}

// number adds RowColumn to a fitted batch, and returns the number of its cell 0.
func (s *Stage) number(fitted *vec.Batch, numbers *vec.Vector) (base int64) {
	base = s.numbered + 1
	numbers.Reset(fitted.Len)
	for i := range fitted.Len {
		numbers.Ints[i] = base + int64(i)
	}
	s.numbered += int64(fitted.Len)
	fitted.Cols = append(fitted.Cols, numbers)
	return base
}

func (s *Stage) refuseNullKeys(written *vec.Batch, faults *vec.Faults) {
	for _, place := range s.staging.Key {
		v := written.Cols[place]
		if !v.HasNulls {
			continue
		}
		for _, i := range written.Rows {
			if v.IsNull(i) {
				*faults = append(*faults, vec.Fault{
					Row: i, Column: s.staging.Columns[place].Name, Code: vec.CodeNull,
					Message: "the key is null, and null matches no row; give a default with ??, or filter such rows out",
				})
			}
		}
	}
}

// took notes cells of a parcel that were sent, of which some were loaded. While the parcel is
// at hand, rows that the table rejects can still go to `.errors`.
func (s *Stage) took(p *parcel, cells []int32, loaded int, rejects *vec.Faults) error {
	if loaded == 0 {
		return nil
	}
	first, last := cells[0], cells[len(cells)-1]
	if s.Rows == 0 {
		s.Span.First = p.base + int64(first)
	}
	s.Span.Last, s.Rows = p.base+int64(last), s.Rows+int64(loaded)
	s.places.add(p.base+int64(first), p.input.Origin, p.input.Rows[first:last+1])
	if !s.writer.flow.ReadsErrors() || s.staging.Apply == nil {
		return nil
	}
	s.rejects, s.base = rejects, p.base
	defer func() { s.rejects = nil }()
	return s.writer.drain()
}

// Tune readies the stage for joins on its key. Apply need not call it.
func (s *Stage) Tune() error {
	key := make([]dialect.Column, len(s.staging.Key))
	for i, place := range s.staging.Key {
		key[i] = s.staging.Columns[place]
	}
	return s.writer.Blame(s.writer.Target.Session().TuneStage(s.writer.flow, s.Name, key))
}

func (s *Stage) applyAll() error {
	if s.Rows == 0 || s.staging.Apply == nil {
		return nil
	}
	w := s.writer
	if err := s.Tune(); err != nil {
		return err
	}
	if err := s.staging.Apply(s); err != nil {
		return w.Blame(err)
	}
	s.Rows, s.places.runs = 0, slices.Delete(s.places.runs, 0, len(s.places.runs))
	return w.Blame(w.Target.Session().ClearStage(w.flow, s.Name))
}

// Place returns where a staged row was read, as places.of does.
func (s *Stage) Place(row int64) string { return s.places.of(s.writer.flow, row) }

// Sift is for Apply. It is the function Sift for the staged rows: a rejected one goes to
// `.errors` if that is read, and otherwise fails the load with its place.
func (s *Stage) Sift(span Span, try func(Span) error) error {
	w := s.writer
	return Sift(w.flow, w.Target.Session(), span, try, func(row int64, refusal *dialect.Error) error {
		if s.rejects == nil {
			return s.places.rejection(w.flow, w.job.Table, row, refusal)
		}
		s.Rows--
		*s.rejects = append(*s.rejects, rejection(int32(row-s.base), refusal))
		return nil
	})
}

// drop can fail only along with the load, and the stage then goes with the rollback or the session.
func (s *Stage) drop() {
	_ = s.writer.Target.Session().DropStage(context.WithoutCancel(s.writer.flow), s.Name)
}
