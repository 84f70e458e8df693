package matching

import (
	"encoding/binary"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

const partitions = 32

// overflow matches inputs whose second does not fit in memory. Both are numbered and parted by
// the hash of their keys; each part is matched alone; and the first input is read again, beside
// the partners that were found. Only then are rows computed or rejected, just as in memory.
type overflow struct {
	matcher    *matcher
	keyColumns []types.Column
	// tested are the places of the first input's columns that the further condition reads.
	tested []int
	// whole has the first input, a batch to a block, each after its count of rows.
	whole *spill.Spool
	// parts has each input's keys, then its tested or kept columns.
	parts  [2][partitions]*run
	counts [2]int64

	probe   keys.Probe
	numbers *vec.Vector
	parted  [partitions][]int32

	replay
}

func newOverflow(m *matcher) *overflow {
	o := &overflow{matcher: m, whole: m.flow.Memory().NewFile(), numbers: vec.New(numberColumn[0].Type)}
	for _, t := range m.condition.keyTypes() {
		o.keyColumns = append(o.keyColumns, types.Column{Type: t})
	}
	o.tested = columnsRead(0, m.inputs[0], m.condition.rest)
	for input, columns := range o.partColumns() {
		for p := range partitions {
			o.parts[input][p] = newRun(m.flow, slices.Concat(o.keyColumns, columns))
		}
	}
	return o
}

func (o *overflow) partColumns() [][]types.Column {
	return [][]types.Column{pick(o.matcher.inputs[0], o.tested), o.matcher.inputs[1]}
}

// takeOver parts the rows that an index has so far.
func (o *overflow) takeOver(x *index) error {
	keyOf := make([]int32, x.rows.Len)
	for key, row := range x.first {
		for ; row != none; row = x.next[row] {
			keyOf[row] = int32(key)
		}
	}
	keyCopies, copies := vec.NewBatch(o.keyColumns), vec.NewBatch(o.matcher.inputs[1])
	for rows := range slices.Chunk(vec.AllRows(x.rows.Len), o.matcher.flow.BatchRows()) {
		keyCopies.Reset(0)
		copies.Reset(0)
		keyCopies.Append(&vec.Batch{Cols: x.table.Keys, Rows: keyOf[rows[0]:][:len(rows)]})
		copies.Append(&vec.Batch{Cols: x.rows.Cols, Rows: rows})
		if err := o.addSecond(keyCopies.Cols, copies.Cols, len(rows)); err != nil {
			return err
		}
	}
	return nil
}

func (o *overflow) addSecond(keyed, kept []*vec.Vector, count int) error {
	o.numbers.Reset(count)
	for i := range count {
		o.numbers.Ints[i] = o.counts[1] + int64(i)
	}
	o.counts[1] += int64(count)
	return o.scatter(1, slices.Concat([]*vec.Vector{o.numbers}, keyed, kept), vec.AllRows(count))
}

func (o *overflow) scatter(input int, columns []*vec.Vector, rows []int32) error {
	for k, hash := range o.probe.Hashes(columns[1:1+len(o.keyColumns)], rows) {
		o.parted[hash%partitions] = append(o.parted[hash%partitions], rows[k])
	}
	for p, rows := range o.parted {
		o.parted[p] = rows[:0]
		if len(rows) == 0 {
			continue
		}
		if err := o.parts[input][p].add(columns, rows); err != nil {
			return err
		}
	}
	return nil
}

// splitter puts the first input aside, for one worker.
type splitter struct {
	overflow *overflow
	keyer    *keyer
	blocks   []byte
	ends     []int
	count    int64 // rows since the last flush, by which those of parts are numbered until then
	numbers  *vec.Vector
	parts    *vec.Batch
	faults   vec.Faults
}

func (o *overflow) newSplitter() (plugin.Worker, error) {
	k, err := newKeyer(o.matcher.flow, o.matcher.condition, 0)
	return &splitter{overflow: o, keyer: k, numbers: vec.New(numberColumn[0].Type), parts: vec.NewBatch(o.parts[0][0].columns)}, err
}

func (s *splitter) Process(b *vec.Batch) error {
	s.blocks = spill.Encode(binary.LittleEndian.AppendUint32(s.blocks, uint32(len(b.Rows))), b)
	s.ends = append(s.ends, len(s.blocks))
	s.numbers.Reset(b.Len)
	for _, i := range b.Rows {
		s.numbers.Ints[i] = s.count
		s.count++
	}
	s.faults = s.faults[:0] // the replay meets them again
	_, rows := s.keyer.compute(b, &s.faults)
	s.parts.Append(&vec.Batch{Cols: slices.Concat([]*vec.Vector{s.numbers}, s.keyer.keys, pick(b.Cols, s.overflow.tested)), Rows: rows})
	return nil
}

func (s *splitter) Flush() error {
	o, start := s.overflow, 0
	for _, end := range s.ends {
		if err := o.whole.Write(s.blocks[start:end]); err != nil {
			return err
		}
		start = end
	}
	for _, i := range s.parts.Rows {
		s.parts.Cols[0].Ints[i] += o.counts[0]
	}
	o.counts[0] += s.count
	err := o.scatter(0, s.parts.Cols, s.parts.Rows)
	s.blocks, s.ends, s.count = s.blocks[:0], s.ends[:0], 0
	s.parts.Reset(0)
	return err
}
