package fixedwidth

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
)

// proof reads back what a format has written, for a format may round or leave parts out.
type proof struct {
	parser *convert.Parser
	text   [1]string
	read   *vec.Vector
	faults vec.Faults
}

// newProof returns nil for a field without a format.
func newProof(f field) (*proof, error) {
	if f.options.Format == "" {
		return nil, nil
	}
	parser, err := convert.NewParser(f.Type, f.options)
	return &proof{parser: parser, read: vec.New(f.Type)}, err
}

// holds reports whether text reads as the value of a cell.
func (p *proof) holds(text string, v *vec.Vector, row int32) bool {
	p.read.Reset(1)
	p.text[0], p.faults = text, p.faults[:0]
	if p.parser.Parse(p.read, p.text[:], vec.AllRows(1), &p.faults); p.read.IsNull(0) {
		return false
	}
	if v.Type.Kind == types.Float {
		return p.read.Floats[0] == v.Floats[row]
	}
	high, low := v.Words(row)
	readHigh, readLow := p.read.Words(0)
	return high == readHigh && low == readLow
}
