package sorting

import (
	"encoding/binary"
	"math/bits"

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

// makeBlocks copies rows to blocks of at most size bytes, or of one row.
func makeBlocks(rows []row, size int) (blocks []block) {
	for len(rows) > 0 {
		n, total := 0, offsetBytes
		for ; n < len(rows); n++ {
			more := packedSize(rows[n]) + offsetBytes
			if n > 0 && total+more > size {
				break
			}
			total += more
		}
		b := make(block, total)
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

func (r *run) write(blocks []block) error {
	for _, b := range blocks {
		if err := r.spool.Write(b); err != nil {
			return err
		}
	}
	return nil
}

// advance makes current a block with unread rows. At the end it frees the run, and reports false.
func (r *run) advance(memory *spill.Account) (more bool, err error) {
	if r.current != nil && r.next < r.current.count() {
		return true, nil
	}
	r.current, r.next = nil, 0
	switch {
	case r.spool != nil:
		// Pieces still point into the last block, so its memory cannot be used again.
		if r.current, err = r.spool.Read(nil); r.current == nil {
			r.spool.Close()
		}
	case len(r.blocks) > 0:
		r.current, r.blocks[0], r.blocks = r.blocks[0], nil, r.blocks[1:]
	default:
		memory.Give(r.held)
	}
	return r.current != nil, err
}
