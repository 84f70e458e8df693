package sqlserver

import (
	"fmt"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// changeSource holds its session only from the first chunk to the last, since a destination may
// be waiting for it.
type changeSource struct {
	*cdcProperties
	flow    plugin.Flow
	session dialect.Session

	wanted  lsnRange
	rows    dialect.Rows
	from    []int
	fetched int64
	ended   bool
}

func openChanges(flow plugin.Flow, p *cdcProperties) (plugin.Source, error) {
	_, session, err := flow.Session(p.Connection)
	plugin.ReadsTable(flow, p.Connection, "cdc."+quote(p.CaptureInstance+"_CT"))
	return &changeSource{cdcProperties: p, flow: flow, session: session}, err
}

func (s *changeSource) NewReader(out plugin.Output) (plugin.Reader, error) {
	b := vec.NewBatch(s.flow.Outputs()[0])
	b.Origin = &vec.Origin{}
	return &changeReader{source: s, out: out, batch: b}, nil
}

func (s *changeSource) Close() error {
	if s.ended = true; s.rows == nil {
		return nil
	}
	return s.rows.Close()
}

// chooseRange gives a replay the range of the attempt that committed, whatever was captured since.
func (s *changeSource) chooseRange() error {
	kept, err := s.keptRange(s.flow, s.session)
	if err != nil {
		return err
	}
	unread, err := s.unread(s.flow, kept)
	if err != nil {
		return err
	}
	const size = len(lsn{})
	pinned := s.flow.Pin(slices.Concat(unread.first[:], unread.last[:]))
	if len(pinned) != 2*size {
		return fmt.Errorf("an earlier attempt of %s did not read changes; run with --restart", s.flow.Name())
	}
	s.wanted = lsnRange{lsn(pinned[:size]), lsn(pinned[size:])}
	return s.checkKept(s.wanted, kept)
}

// start leaves rows nil for an empty range, which the server would refuse.
func (s *changeSource) start() (err error) {
	if err := s.chooseRange(); err != nil || s.wanted.isEmpty() {
		return err
	}
	if s.rows, err = s.session.Query(s.flow, s.query(), s.wanted.arguments()...); err != nil {
		return s.explain(err)
	}
	s.from, err = s.match(s.rows.Columns())
	return err
}

type changeReader struct {
	source *changeSource
	out    plugin.Output
	// batch is empty in the last chunk, which gives the position.
	batch  *vec.Batch
	faults vec.Faults
	good   []int32
}

func (r *changeReader) Claim() (claimed bool, err error) {
	s, b := r.source, r.batch
	if s.ended {
		return false, nil
	}
	defer func() {
		if !claimed || b.Len == 0 {
			_ = s.Close()
		}
	}()
	if s.rows == nil {
		if err := s.start(); err != nil || s.rows == nil {
			return false, err
		}
	}
	r.faults = r.faults[:0]
	if err := s.rows.Fetch(b, s.from, s.flow.BatchRows(), &r.faults); err != nil {
		return false, s.explain(err)
	}
	b.Origin.Lines = b.Origin.Lines[:0]
	for range b.Len {
		s.fetched++
		b.Origin.Lines = append(b.Origin.Lines, s.fetched)
	}
	if b.Len > 0 {
		return true, nil
	}
	// The cleanup job may have taken rows from under the query.
	kept, err := s.keptRange(s.flow, s.session)
	if err == nil {
		err = s.checkKept(s.wanted, kept)
	}
	return err == nil, err
}

func (r *changeReader) Read() error {
	b := r.batch
	if b.Len == 0 {
		return r.emitPosition()
	}
	if len(r.faults) > 0 {
		if err := r.out.Reject(b, r.faults); err != nil {
			return err
		}
		r.good = r.faults.Without(r.good[:0], b.Rows)
		b.Rows = r.good
	}
	if len(b.Rows) == 0 {
		return nil
	}
	return r.out.Emit(0, b)
}

// emitPosition gives the range's end. A watermark that followed the changes themselves would
// stand still on a quiet table, until the cleanup job overtook it.
func (r *changeReader) emitPosition() error {
	s := r.source
	last := string(s.wanted.last[:])
	if s.LSNType == "string" {
		last = s.wanted.last.String()
	}
	b := vec.NewBatch(s.flow.Outputs()[positionOutput])
	b.Reset(1)
	b.Cols[0].Set(0, types.Value{Str: last})
	return r.out.Emit(positionOutput, b)
}
