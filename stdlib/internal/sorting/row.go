package sorting

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// A row is a field that holds two things: its key, as a field, and its body. A field is a length
// and that many bytes. The body is the file's number, the line, the raw record if those are kept,
// and the cells; a cell that may be null starts with a byte that says so.

// field returns the field at the start of data, and what follows it.
func field(data []byte) (content, rest []byte) {
	if n := int(data[0]); n < 0x80 {
		return data[1 : 1+n], data[1+n:]
	}
	n, rest := uvarint(data)
	return rest[:n], rest[n:]
}

func uvarint(data []byte) (n uint64, rest []byte) {
	for i, b := range data {
		if n |= uint64(b&0x7f) << (7 * uint(i) & 63); b < 0x80 {
			return n, data[i+1:]
		}
	}
	return n, nil
}

func varint(data []byte) (int64, []byte) {
	n, rest := uvarint(data)
	return int64(n>>1) ^ -int64(n&1), rest
}

func appendField(data []byte, s string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(s))), s...)
}

// closeField fills in the length of a field, for which one byte was left at start.
func closeField(data []byte, start int) []byte {
	n := len(data) - start - 1
	if n < 0x80 {
		data[start] = byte(n)
		return data
	}
	var length [binary.MaxVarintLen64]byte
	return slices.Replace(data, start, start+1, length[:binary.PutUvarint(length[:], uint64(n))]...)
}

// row is a packed row, without its own length.
type row []byte

func (r row) key() []byte {
	key, _ := field(r)
	return key
}

func appendRows(rows []row, data []byte) []row {
	for len(data) > 0 {
		var r row
		r, data = field(data)
		rows = append(doubled(rows, 1), r)
	}
	return rows
}

// doubled makes room for more items, and leaves less garbage than append's small steps.
func doubled[T any](items []T, more int) []T {
	if len(items)+more <= cap(items) {
		return items
	}
	return slices.Grow(items, len(items)+more)
}

type keyColumn struct {
	place      int
	descending bool
}

// noFile is the file's number for a row whose origin is not known.
const noFile = 0

// layout packs and unpacks the rows of one component.
type layout struct {
	columns []types.Column
	keys    []keyColumn
	records bool

	lock    sync.Mutex
	files   []string
	numbers map[string]uint64
}

func newLayout(flow plugin.Flow, by spec.Keys) *layout {
	l := &layout{columns: flow.Outputs()[0], records: flow.NeedsRecords(), files: []string{noFile: ""}, numbers: map[string]uint64{}}
	for _, key := range by {
		l.keys = append(l.keys, keyColumn{types.Index(l.columns, key.Name), key.Descending})
	}
	return l
}

func (l *layout) fileNumber(o *vec.Origin) uint64 {
	if o == nil {
		return noFile
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.numbers[o.File] == noFile {
		l.numbers[o.File], l.files = uint64(len(l.files)), append(l.files, o.File)
	}
	return l.numbers[o.File]
}

func (l *layout) fileName(number uint64) string {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.files[number]
}

// pack appends the live rows of b.
func (l *layout) pack(data []byte, b *vec.Batch) []byte {
	file := l.fileNumber(b.Origin)
	for _, i := range b.Rows {
		start := len(data)
		data = append(data, 0, 0)
		for _, key := range l.keys {
			data = appendKey(data, b.Cols[key.place], i, key.descending)
		}
		data = binary.AppendUvarint(closeField(data, start+1), file)
		line, record := int64(0), ""
		if o := b.Origin; o != nil {
			if line = o.Lines[i]; l.records && len(o.Records) > 0 {
				record = o.Records[i]
			}
		}
		if data = binary.AppendUvarint(data, uint64(line)); l.records {
			data = appendField(data, record)
		}
		data = closeField(l.packCells(data, b.Cols, i), start)
	}
	return data
}

func (l *layout) packCells(data []byte, columns []*vec.Vector, i int32) []byte {
	for c, v := range columns {
		t := &l.columns[c].Type
		if t.Nullable {
			if v.IsNull(i) {
				data = append(data, 0)
				continue
			}
			data = append(data, 1)
		}
		switch vec.StorageOf(t.Kind) {
		case vec.InInts:
			if data = binary.AppendVarint(data, v.Ints[i]); twoWords(t) {
				high, _ := v.Words(i)
				data = binary.AppendVarint(data, high)
			}
		case vec.InStrs:
			data = appendField(data, v.Strs[i])
		case vec.InFloats:
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v.Floats[i]))
		case vec.InItems:
			data = appendField(data, vec.View(convert.EncodeJSON(v.Value(i), *t)))
		}
	}
	return data
}

func twoWords(t *types.Type) bool {
	return t.Kind == types.UUID || t.Kind == types.DateTimeOffset || t.Kind == types.Decimal && t.Precision > decimal.MaxPrecision64
}

// origin returns where a row was read, and the rest of its body.
func (r row) origin() (file, line uint64, rest []byte) {
	_, rest = field(r)
	file, rest = uvarint(rest)
	line, rest = uvarint(rest)
	return file, line, rest
}

// unpacker turns rows into batches, whose strings point into the rows.
type unpacker struct {
	*layout
	batch  *vec.Batch
	origin vec.Origin
	rests  [][]byte
}

// unpack returns a batch of the first of the rows: as many as come from one file.
func (u *unpacker) unpack(rows []row) (*vec.Batch, error) {
	b, o := u.batch, &u.origin
	o.Lines, o.Records, u.rests = o.Lines[:0], o.Records[:0], u.rests[:0]
	first, _, _ := rows[0].origin()
	for _, r := range rows {
		file, line, rest := r.origin()
		if file != first {
			break
		}
		if u.records {
			var record []byte
			record, rest = field(rest)
			o.Records = append(o.Records, vec.View(record))
		}
		o.Lines, u.rests = append(o.Lines, int64(line)), append(u.rests, rest)
	}
	if b.Origin = nil; first != noFile {
		b.Origin, o.File = o, u.fileName(first)
	}
	b.Reset(len(u.rests))
	for _, v := range b.Cols {
		if err := unpackColumn(v, u.rests); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// unpackColumn takes a cell off the start of each of rests.
func unpackColumn(v *vec.Vector, rests [][]byte) error {
	storage, wide, nullable := vec.StorageOf(v.Type.Kind), twoWords(&v.Type), v.Type.Nullable
	for i, rest := range rests {
		if nullable {
			null := rest[0] == 0
			if rest = rest[1:]; null {
				v.SetNull(int32(i))
				rests[i] = rest
				continue
			}
		}
		var text []byte
		switch storage {
		case vec.InInts:
			if v.Ints[i], rest = varint(rest); wide {
				var high int64
				high, rest = varint(rest)
				v.SetWords(int32(i), high, v.Ints[i])
			}
		case vec.InStrs:
			text, rest = field(rest)
			v.Strs[i] = vec.View(text)
		case vec.InFloats:
			v.Floats[i], rest = math.Float64frombits(binary.LittleEndian.Uint64(rest)), rest[8:]
		case vec.InItems:
			text, rest = field(rest)
			value, err := convert.DecodeJSON(text, v.Type)
			if err != nil {
				return fmt.Errorf("reading a sorted value: %w", err)
			}
			v.Items[i] = value.Items
		}
		rests[i] = rest
	}
	return nil
}
