package sorting

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	prefixBytes = 8
	fewEntries  = 24 // below which insertion beats another radix pass
)

// entry stands for a row, with the bytes of its key that are being looked at.
type entry struct {
	prefix uint64
	row    int
}

// sorter is one goroutine's scratch space for a stable radix sort.
type sorter struct {
	rows, result   []row
	entries, spare []entry
}

// sort returns the rows of data in order; with distinct, only the first of each key.
// The result lasts until the next call.
func (s *sorter) sort(distinct bool, data []byte) []row {
	s.rows = appendRows(s.rows[:0], data)
	n := len(s.rows)
	s.entries, s.spare = slices.Grow(s.entries[:0], n)[:n], slices.Grow(s.spare[:0], n)[:n]
	for i := range s.entries {
		s.entries[i].row = i
	}
	s.load(s.entries, 0)
	s.order(s.entries, 0)
	s.result = slices.Grow(s.result[:0], n)
	for _, e := range s.entries {
		s.result = append(s.result, s.rows[e.row])
	}
	if distinct {
		s.result = slices.CompactFunc(s.result, func(a, b row) bool { return bytes.Equal(a.key(), b.key()) })
	}
	return s.result
}

func (s *sorter) load(entries []entry, depth int) {
	for i := range entries {
		key := s.rows[entries[i].row].key()[depth:]
		if cap(key) >= prefixBytes {
			past := uint(max(prefixBytes-len(key), 0)) * 8
			entries[i].prefix = binary.BigEndian.Uint64(key[:prefixBytes]) >> past << past
			continue
		}
		var padded [prefixBytes]byte
		copy(padded[:], key)
		entries[i].prefix = binary.BigEndian.Uint64(padded[:])
	}
}

// order sorts entries whose keys agree before depth, where their prefixes start.
func (s *sorter) order(entries []entry, depth int) {
	for len(entries) > 1 {
		var differing uint64
		for _, e := range entries {
			differing |= e.prefix ^ entries[0].prefix
		}
		switch {
		case differing != 0 && len(entries) < fewEntries:
			s.insert(entries, depth)
			return
		case differing != 0:
			s.distribute(entries, depth, uint(max(bits.Len64(differing)-8, 0)))
			return
		}
		// No key is the start of another, so if one ends here, they all do.
		if depth += prefixBytes; len(s.rows[entries[0].row].key()) <= depth {
			return
		}
		s.load(entries, depth)
	}
}

func (s *sorter) distribute(entries []entry, depth int, shift uint) {
	var ends [256]int32
	for _, e := range entries {
		ends[byte(e.prefix>>(shift&63))]++
	}
	var start int32
	for digit, count := range &ends {
		ends[digit], start = start, start+count
	}
	spare := s.spare
	for _, e := range entries {
		digit := byte(e.prefix >> (shift & 63))
		spare[ends[digit]] = e
		ends[digit]++
	}
	copy(entries, spare)
	start = 0
	for _, end := range &ends {
		if end-start > 1 {
			s.order(entries[start:end], depth)
		}
		start = end
	}
}

func (s *sorter) insert(entries []entry, depth int) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].prefix > e.prefix; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
	for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
		for end < len(entries) && entries[end].prefix == entries[start].prefix {
			end++
		}
		if end-start > 1 {
			s.order(entries[start:end], depth)
		}
	}
}
