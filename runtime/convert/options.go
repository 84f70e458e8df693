// Package convert is the one place where values change type: between columns,
// from text, and to text.
//
// Nothing is rounded or cut, but for the step to a float and for what a format
// asks. A Converter, Parser or Formatter is built once, keeps no state, and is
// safe for concurrent use. The first two write the selected cells of a vector
// that the caller has Reset; a row that does not fit gets a fault and is null.
package convert

import (
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/scalar"
)

// Place is where a conversion happens, which decides the wording of remedies.
type Place uint8

// The places.
const (
	InExpression Place = iota
	InFile             // whose columns have `format`, and whose blank cells are null
	InParameter
)

// Options say how values are spelled as text. The zero value is ISO dates and a decimal point.
type Options struct {
	// Format is a .NET date and time pattern or numeric format.
	Format string
	// DecimalMark is '.' or ','; 0 is '.'.
	DecimalMark byte
	Place       Place
}

// spelling is Options, compiled for one type. At most one of its formats is set.
type spelling struct {
	mark   byte
	number *scalar.NumberFormat
	time   *scalar.TimePattern
}

func (o Options) compile(t types.Type) (s spelling, err error) {
	switch s.mark = o.DecimalMark; s.mark {
	case 0:
		s.mark = '.'
	case '.', ',':
	default:
		return s, fmt.Errorf(`the decimal mark is %q; it must be "." or ","`, string(rune(s.mark)))
	}
	if o.Format == "" {
		return s, nil
	}
	switch t.Kind {
	case types.Int, types.Float, types.Decimal:
		s.number, err = scalar.CompileNumberFormat(o.Format, s.mark)
		if err == nil && s.number.IntegerOnly() && t.Kind != types.Int {
			err = fmt.Errorf(`the format %q is for int, not %s; use one such as "F2"`, o.Format, t.NotNull())
		}
	case types.Date, types.Time, types.DateTime, types.DateTimeOffset:
		s.time, err = scalar.CompileTimePattern(o.Format)
	default:
		err = fmt.Errorf("%s takes no format; only numbers, dates and times do", t.NotNull())
	}
	return s, err
}
