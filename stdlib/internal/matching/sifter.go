package matching

import (
	"context"
	"slices"

	"pkgflow/runtime/vec"
)

// sifter finds the pairs in the parts of an overflow. It keeps those on which the further
// condition fails too, for the replay to report in their places.
type sifter struct {
	*crosser
	overflow *overflow
	measurer *ruler // of the second input; nil without a range
	inspect  func(*index)

	// These are about the piece of the second input that is in the index.
	numbers *vec.Vector
	met     []bool
	found   *run

	firstNumbers, pairNumbers *vec.Vector
	lastNumber                int64
	taken                     int // the partners that lastNumber has had
	live                      []int32
}

// matchAll readies the replay. It shows each index that it builds to inspect.
func (o *overflow) matchAll(inspect func(*index)) (err error) {
	m := o.matcher
	s := &sifter{overflow: o, inspect: inspect, pairNumbers: vec.New(numberColumn[0].Type)}
	if s.crosser, err = newCrosser(m.flow, m.condition, o.partColumns()); err != nil {
		return err
	}
	if s.most = m.mostPartners; m.condition.hasRange() {
		if s.measurer, err = newRuler(m.flow, m.condition, 1, m.inputs[1]); err != nil {
			return err
		}
	}
	var found, leftovers [partitions]*run
	for p := range partitions {
		if found[p], leftovers[p], err = s.matchPart(o.parts[0][p], o.parts[1][p]); err != nil {
			return err
		}
		o.parts[0][p], o.parts[1][p] = nil, nil
	}
	if o.found, err = newMerger(found[:]); err == nil {
		o.leftovers, err = newMerger(leftovers[:])
	}
	return err
}

// matchPart takes the second input in pieces that fit, so that no key has too many rows.
func (s *sifter) matchPart(first, second *run) (found, leftovers *run, err error) {
	defer first.file.Close()
	defer second.file.Close()
	m := s.overflow.matcher
	found, leftovers = newRun(m.flow, m.inputs[1]), newRun(m.flow, m.inputs[1])
	rest, err := second.open()
	for err == nil && rest.batch != nil {
		s.found = newRun(m.flow, m.inputs[1])
		if err = s.load(rest); err == nil {
			err = s.scan(first)
		}
		if err == nil {
			found, err = merged(m.flow, found, s.found)
		}
		if err == nil && m.keepsLeftovers {
			err = s.addLeftovers(leftovers)
		}
		m.release()
	}
	return found, leftovers, err
}

// load indexes one batch, and as many more as fit.
func (s *sifter) load(second *cursor) error {
	m, split := s.overflow.matcher, 1+len(s.overflow.keyColumns)
	x := m.index
	s.walked, s.numbers = x, vec.New(numberColumn[0].Type)
	for second.batch != nil {
		b := second.batch
		size := indexedSize(b.Cols, b.Rows)
		if x.rows.Len == 0 {
			m.flow.Memory().Force(size)
		} else if !x.hasRoom(b.Len) || !m.flow.Memory().Take(size) {
			break
		}
		m.held += size
		kept := &vec.Batch{Cols: b.Cols[split:], Len: b.Len, Rows: b.Rows}
		if s.measurer != nil {
			s.measurer.measure(kept, b.Rows)
			x.spans = append(x.spans, s.measurer.spans...)
		}
		x.add(b.Cols[1:split], kept)
		s.numbers.Append(b.Cols[0], b.Rows)
		if err := second.nextBatch(); err != nil {
			return err
		}
	}
	x.sortRanges(m.condition)
	s.met = make([]bool, x.rows.Len)
	s.inspect(x)
	return nil
}

func (s *sifter) scan(first *run) error {
	split := 1 + len(s.overflow.keyColumns)
	s.lastNumber = none
	c, err := first.open()
	for err == nil && c.batch != nil {
		b := c.batch
		s.firstNumbers = b.Cols[0]
		if err = s.cross(&vec.Batch{Cols: b.Cols[split:], Len: b.Len, Rows: b.Rows}, b.Cols[1:split], b.Rows, false, s.keep); err == nil {
			err = c.nextBatch()
		}
	}
	return err
}

// keep writes the listed pairs that are not refused.
func (s *sifter) keep(b *vec.Batch) error {
	if err := context.Cause(s.overflow.matcher.flow); err != nil {
		return err
	}
	paired := s.judge(b, s.walked.rows)
	s.pairNumbers.Reset(paired.Len)
	s.live = s.live[:0]
	for k, at := range s.places {
		if s.verdicts[at] == refused {
			continue
		}
		if number := s.firstNumbers.Ints[s.cells[k]]; number != s.lastNumber {
			s.lastNumber, s.taken = number, 0
		}
		if s.taken++; s.most > 0 && s.taken > s.most {
			s.sated = s.cells[k]
			continue
		}
		s.met[s.partners[k]], s.pairNumbers.Ints[at], s.live = true, s.lastNumber, append(s.live, at)
	}
	return s.found.add(slices.Concat([]*vec.Vector{s.pairNumbers}, paired.Cols[len(b.Cols):]), s.live)
}

func (s *sifter) addLeftovers(leftovers *run) error {
	columns := slices.Concat([]*vec.Vector{s.numbers}, s.walked.rows.Cols)
	for rows := range slices.Chunk(vec.AllRows(len(s.met)), s.batchRows) {
		s.live = slices.DeleteFunc(append(s.live[:0], rows...), func(row int32) bool { return s.met[row] })
		if err := leftovers.add(columns, s.live); err != nil {
			return err
		}
	}
	return nil
}
