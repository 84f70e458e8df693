package sorting

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"pkgflow/runtime/spill"
)

const offsetBytes = 4

// block is rows in order, then the offset of each, then their count.
type block []byte

func (b block) count() int { return int(binary.LittleEndian.Uint32(b[len(b)-offsetBytes:])) }

// offset returns where a row starts or, for the count, where the last one ends.
func (b block) offset(i int) int {
	n := b.count()
	table := len(b) - offsetBytes*(n+1)
	if i == n {
		return table
	}
	return int(binary.LittleEndian.Uint32(b[table+offsetBytes*i:]))
}

func (b block) key(i int) []byte {
	r, _ := field(b[b.offset(i):])
	return row(r).key()
}

func packedSize(r row) int { return (bits.Len(uint(len(r)))+6)/7 + len(r) }

// blockPool uses blocks again: as garbage they would let the heap grow far past the budget.
type blockPool struct {
	blockBytes int
	free       sync.Pool // of *block
}

func (p *blockPool) newBlock(size int) block {
	if size > p.blockBytes {
		return make(block, size)
	}
	if b, ok := p.free.Get().(*block); ok {
		return (*b)[:size]
	}
	return make(block, size, p.blockBytes)
}

func (p *blockPool) recycle(b block) {
	if cap(b) == p.blockBytes {
		p.free.Put(&b)
	}
}

// makeBlocks copies rows to blocks of at most blockBytes, or of one row.
func (p *blockPool) makeBlocks(rows []row) (blocks []block) {
	for len(rows) > 0 {
		n, total := 0, offsetBytes
		for ; n < len(rows); n++ {
			more := packedSize(rows[n]) + offsetBytes
			if n > 0 && total+more > p.blockBytes {
				break
			}
			total += more
		}
		b := p.newBlock(total)
		at, table := 0, b[total-offsetBytes*(n+1):]
		for i, r := range rows[:n] {
			binary.LittleEndian.PutUint32(table[offsetBytes*i:], uint32(at))
			at += binary.PutUvarint(b[at:], uint64(len(r)))
			at += copy(b[at:], r)
		}
		binary.LittleEndian.PutUint32(table[offsetBytes*n:], uint32(n))
		blocks, rows = append(blocks, b), rows[n:]
	}
	return blocks
}

// run is rows in order, to be read once: from blocks, or else from a spool.
type run struct {
	blocks []block
	held   int64 // the bytes taken for blocks
	spool  *spill.Spool
	// level counts the merges that made it, so that runs of like size are merged.
	level int

	current block
	next    int // the first row of current that is unread
}

func (r *run) write(pool *blockPool, blocks []block) error {
	for _, b := range blocks {
		if err := r.spool.Write(b); err != nil {
			return err
		}
		pool.recycle(b)
	}
	return nil
}

// advance makes current a block with unread rows. At the end it frees the run, and reports false.
func (r *run) advance(s *store) (more bool, err error) {
	if r.current != nil && r.next < r.current.count() {
		return true, nil
	}
	s.recycle(r.current)
	r.current, r.next = nil, 0
	switch {
	case r.spool != nil:
		if r.current, err = r.spool.Read(s.newBlock(0)); r.current == nil {
			r.spool.Close()
		}
	case len(r.blocks) > 0:
		r.current, r.blocks[0], r.blocks = r.blocks[0], nil, r.blocks[1:]
	default:
		s.memory.Give(r.held)
	}
	return r.current != nil, err
}
