package convert

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

// Parser reads a column of text as one type.
type Parser struct {
	spelling
	*wording
	to          types.Type
	blankIsNull bool
	loop        func(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults)
}

// NewParser fails when the type has no text form or the format does not suit it.
func NewParser(to types.Type, o Options) (*Parser, error) {
	s, err := o.compile(to)
	if err != nil {
		return nil, err
	}
	if s.time != nil {
		check := s.time.CheckReadsDate
		if to.Kind == types.Time {
			check = s.time.CheckReadsTime
		}
		if err := check(); err != nil {
			return nil, fmt.Errorf("the format %q cannot read a %s: %w", o.Format, to.Kind, err)
		}
	}
	p := &Parser{spelling: s, wording: newWording(types.Of(types.String), to, o), to: to}
	p.blankIsNull = o.Place == InFile && vec.StorageOf(to.Kind) != vec.InStrs
	if !p.chooseLoop() {
		return nil, fmt.Errorf("a column of text cannot be read as %s", to)
	}
	return p, nil
}

// Parse reads cells[i] into cell i of dst for each i of rows. Strings are
// shared with cells.
//
// Cells that the caller has already made null are not read. In a file, a blank
// cell is null too, but for string, path and bytes, where only the caller can
// tell. Null is a fault unless the type is nullable.
func (p *Parser) Parse(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults) {
	if dst.HasNulls && !p.to.Nullable {
		for _, i := range rows {
			if dst.IsNull(i) {
				p.failNull(dst, i, faults)
			}
		}
	}
	p.loop(dst, cells, rows, faults)
}

func (p *Parser) chooseLoop() bool {
	switch p.to.Kind {
	case types.Bool:
		p.useWord(func(s string) (int64, error) {
			v, err := scalar.ParseBool(s)
			return types.BoolValue(v).Int, err
		})
	case types.Int:
		if p.loop = p.ints; p.number != nil {
			p.useWord(p.number.ParseInt)
		}
	case types.Float:
		p.loop = p.floats
	case types.Decimal:
		p.loop = p.decimals
	case types.String, types.Path:
		p.loop = p.strings
	case types.Bytes:
		p.loop = p.bytes
	case types.Date:
		p.useWord(either(p.time != nil, p.time.ParseDate, scalar.ParseDate))
	case types.Time:
		p.useWord(either(p.time != nil, p.time.ParseTime, scalar.ParseTime))
	case types.DateTime:
		p.useWord(either(p.time != nil, p.time.ParseDateTime, scalar.ParseDateTime))
	case types.DateTimeOffset:
		parse := either(p.time != nil, p.time.ParseDateTimeOffset, scalar.ParseDateTimeOffset)
		p.useWords(func(s string) (int64, int64, error) {
			utc, offset, err := parse(s)
			return int64(offset), utc, err
		})
	case types.UUID:
		p.useWords(scalar.ParseUUID)
	}
	return p.loop != nil
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// reject settles a cell that did not parse. Looking for null only here keeps it out of the loops.
func (p *Parser) reject(dst *vec.Vector, i int32, cell string, err error, faults *vec.Faults) {
	switch {
	case dst.IsNull(i):
	case !p.blankIsNull || strings.TrimSpace(cell) != "":
		p.fail(dst, i, cell, err, faults)
	case p.to.Nullable:
		dst.SetNull(i)
	default:
		p.failNull(dst, i, faults)
	}
}

func (p *Parser) useWord(parse func(string) (int64, error)) {
	p.loop = func(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults) {
		out := dst.Ints
		for _, i := range rows {
			v, err := parse(cells[i])
			if out[i] = v; err != nil {
				p.reject(dst, i, cells[i], err, faults)
			}
		}
	}
}

func (p *Parser) useWords(parse func(string) (high, low int64, err error)) {
	p.loop = func(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults) {
		for _, i := range rows {
			var err error
			if dst.High[i], dst.Ints[i], err = parse(cells[i]); err != nil {
				p.reject(dst, i, cells[i], err, faults)
			}
		}
	}
}

func (p *Parser) ints(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults) {
	out := dst.Ints
	for _, i := range rows {
		v, ok := scalar.QuickInt(cells[i])
		if !ok {
			var err error
			if v, err = scalar.ParseIntMark(cells[i], p.mark); err != nil {
				p.reject(dst, i, cells[i], err, faults)
			}
		}
		out[i] = v
	}
}

func (p *Parser) floats(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults) {
	for _, i := range rows {
		var err error
		if p.number != nil {
			dst.Floats[i], err = p.number.ParseFloat(cells[i])
		} else {
			dst.Floats[i], err = scalar.ParseFloat(cells[i], p.mark)
		}
		if err != nil {
			p.reject(dst, i, cells[i], err, faults)
		}
	}
}

func (p *Parser) decimals(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults) {
	precision, scale, mark, plain := p.to.Precision, p.to.Scale, p.mark, p.number == nil
	for _, i := range rows {
		if plain && !dst.Wide {
			if v, ok := scalar.QuickDecimal(cells[i], scale, mark); ok && decimal.FitsPrecision64(v, precision) {
				dst.Ints[i] = v
				continue
			}
		}
		var v decimal.Int128
		var err error
		switch {
		case dst.IsNull(i):
			continue
		case plain:
			v, err = scalar.ParseDecimal(cells[i], precision, scale, mark)
		default:
			v, err = p.number.ParseDecimal(cells[i], precision, scale)
		}
		if setDecimal(dst, i, v); err != nil {
			p.reject(dst, i, cells[i], err, faults)
		}
	}
}

func (p *Parser) strings(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults) {
	if n := len(rows); n > 0 && int(rows[n-1]) == n-1 {
		copy(dst.Strs[:n], cells)
	} else {
		copyRows(dst.Strs, cells, rows)
	}
	checkLength(dst, rows, p.to.Length, p.wording, faults)
}

func checkLength(dst *vec.Vector, rows []int32, limit int, w *wording, faults *vec.Faults) {
	if limit == 0 {
		return
	}
	for _, i := range rows {
		if s := dst.Strs[i]; len(s) > limit && !dst.IsNull(i) && utf8.RuneCountInString(s) > limit {
			w.fail(dst, i, s, errTooLong, faults)
		}
	}
}

func (p *Parser) bytes(dst *vec.Vector, cells []string, rows []int32, faults *vec.Faults) {
	for _, i := range rows {
		var err error
		start := len(dst.Text)
		dst.Text, err = scalar.ParseBytes(dst.Text, cells[i])
		if dst.SetTail(i, start); err != nil {
			p.reject(dst, i, cells[i], err, faults)
		}
	}
}
