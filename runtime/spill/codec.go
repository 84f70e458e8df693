package spill

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
)

// A block is a run of batches. A batch is its row count, its columns and its origin. A
// column is its flags, its null bitmap if it has one, and its cells; numbers are in the
// byte order of the machine, which is little-endian wherever we build.
const (
	hasNulls = 1 << iota
	isWide
)

const (
	noOrigin = iota
	hasLines
	hasRecords
)

// Encode appends the live rows of b, with their origin, to a block.
func Encode(block []byte, b *vec.Batch) []byte {
	block = binary.LittleEndian.AppendUint32(block, uint32(len(b.Rows)))
	for _, column := range b.Cols {
		block = encodeColumn(block, column, b.Rows)
	}
	o := b.Origin
	if o == nil {
		return append(block, noOrigin)
	}
	if len(o.Records) == 0 {
		return appendWords(appendText(append(block, hasLines), o.File), o.Lines, b.Rows)
	}
	block = appendWords(appendText(append(block, hasRecords), o.File), o.Lines, b.Rows)
	for _, i := range b.Rows {
		block = appendText(block, o.Records[i])
	}
	return block
}

func encodeColumn(block []byte, v *vec.Vector, rows []int32) []byte {
	flags := len(block)
	block = append(block, 0)
	if v.HasNulls {
		block[flags] |= hasNulls
		bitmap := len(block)
		block = append(block, make([]byte, (len(rows)+63)/64*8)...)
		for k, i := range rows {
			if v.IsNull(i) {
				block[bitmap+k>>3] |= 1 << (k & 7)
			}
		}
	}
	switch vec.StorageOf(v.Type.Kind) {
	case vec.InFloats:
		return appendWords(block, v.Floats, rows)
	case vec.InInts:
		if block = appendWords(block, v.Ints, rows); v.Wide {
			block[flags] |= isWide
			block = appendWords(block, v.High, rows)
		}
	case vec.InStrs, vec.InItems:
		for _, i := range rows {
			switch {
			case v.IsNull(i):
			case v.Type.Kind >= types.List:
				block = appendText(block, vec.View(convert.EncodeJSON(v.Value(i), v.Type)))
			default:
				block = appendText(block, v.Strs[i])
			}
		}
	}
	return block
}

func appendText(block []byte, s string) []byte {
	return append(binary.AppendUvarint(block, uint64(len(s))), s...)
}

type word interface{ int64 | uint64 | float64 }

func bytesOf[T word](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

func appendWords[T word](block []byte, words []T, rows []int32) []byte {
	if len(rows) == len(words) {
		return append(block, bytesOf(words)...)
	}
	block = slices.Grow(block, 8*len(rows))
	for _, i := range rows {
		block = append(block, bytesOf(words[i:i+1])...)
	}
	return block
}

// Decoder reads the batches of a block.
type Decoder struct {
	batch  *vec.Batch
	origin vec.Origin
	rest   []byte
}

// NewDecoder returns a decoder for blocks with these columns.
func NewDecoder(columns []types.Column) *Decoder { return &Decoder{batch: vec.NewBatch(columns)} }

// Start turns to a block, which the batches' strings point into.
func (d *Decoder) Start(block []byte) { d.rest = block }

// Next returns the next batch, which lasts until the next call, or nil after the last.
func (d *Decoder) Next() (*vec.Batch, error) {
	if len(d.rest) == 0 {
		return nil, nil
	}
	b := d.batch
	b.Origin = nil
	b.Reset(int(binary.LittleEndian.Uint32(d.take(4))))
	for _, column := range b.Cols {
		if err := d.decodeColumn(column); err != nil {
			return nil, err
		}
	}
	if form := d.take(1)[0]; form != noOrigin {
		d.decodeOrigin(b.Len, form == hasRecords)
		b.Origin = &d.origin
	}
	return b, nil
}

func (d *Decoder) decodeColumn(v *vec.Vector) error {
	flags := d.take(1)[0]
	if v.HasNulls = flags&hasNulls != 0; v.HasNulls {
		d.fill(bytesOf(v.NullWords()))
	}
	switch vec.StorageOf(v.Type.Kind) {
	case vec.InFloats:
		d.fill(bytesOf(v.Floats))
	case vec.InInts:
		if d.fill(bytesOf(v.Ints)); flags&isWide != 0 {
			v.Widen()
			d.fill(bytesOf(v.High))
		}
	case vec.InStrs, vec.InItems:
		for i := range int32(v.Len()) {
			switch {
			case v.IsNull(i):
			case v.Type.Kind >= types.List:
				value, err := convert.DecodeJSON(d.text(), v.Type)
				if err != nil {
					return fmt.Errorf("reading a spilled value: %w", err)
				}
				v.Items[i] = value.Items
			default:
				v.Strs[i] = vec.View(d.text())
			}
		}
	}
	return nil
}

func (d *Decoder) decodeOrigin(rows int, withRecords bool) {
	o := &d.origin
	if file := d.text(); o.File != string(file) {
		o.File = string(file)
	}
	o.Lines = slices.Grow(o.Lines[:0], rows)[:rows]
	d.fill(bytesOf(o.Lines))
	o.Records = o.Records[:0]
	for i := 0; withRecords && i < rows; i++ {
		o.Records = append(o.Records, vec.View(d.text()))
	}
}

func (d *Decoder) take(n int) []byte {
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *Decoder) fill(dst []byte) { copy(dst, d.take(len(dst))) }

func (d *Decoder) text() []byte {
	length, width := binary.Uvarint(d.rest)
	d.take(width)
	return d.take(int(length))
}
