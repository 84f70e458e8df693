package convert

import (
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

// Converter changes a column from one type to another.
type Converter struct {
	*wording
	from, to types.Type
	kernel   kernel
	keeps    bool
}

// A kernel converts the cells that are not yet null in dst.
type kernel func(dst, src *vec.Vector, rows []int32, faults *vec.Faults)

// New fails unless types.Convertible(from, to).
func New(from, to types.Type) (*Converter, error) { return newWith(from, to, Options{}) }

// newWith is New with options for the side that is a string, as in date(x, "dd/MM/yyyy").
func newWith(from, to types.Type, o Options) (*Converter, error) {
	if !types.Convertible(from, to) {
		return nil, fmt.Errorf("%s cannot be converted to %s", from, to)
	}
	c := &Converter{wording: newWording(from, to, o), from: from, to: to}
	var err error
	switch {
	case from.Kind == types.Null:
		c.kernel = func(_, _ *vec.Vector, _ []int32, _ *vec.Faults) {}
	case isText(from):
		err = c.useParser(o)
	case isText(to):
		err = c.useFormatter(o)
	case o.Format != "":
		err = fmt.Errorf("a format is for reading or writing a string, but this converts %s to %s", from.NotNull(), to.NotNull())
	case from.Kind == types.List:
		err = c.useList(o)
	case from.Kind == types.Record:
		err = c.useRecord(o)
	default:
		c.useScalar()
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Convert sets cell i of dst from cell i of src, for each i of rows. Strings
// may be shared with src.
func (c *Converter) Convert(dst, src *vec.Vector, rows []int32, faults *vec.Faults) {
	if allNull := c.from.Kind == types.Null; src.HasNulls || allNull {
		for _, i := range rows {
			switch {
			case !allNull && !src.IsNull(i):
			case c.to.Nullable || c.to.Kind == types.Null:
				dst.SetNull(i)
			default:
				c.failNull(dst, i, faults)
			}
		}
	}
	c.kernel(dst, src, rows, faults)
}

// Unchanged reports whether every value of the first type is, as it is stored,
// one of the second, so that the caller may use src in place of dst.
func (c *Converter) Unchanged() bool { return c.keeps && (c.to.Nullable || !c.from.Nullable) }

func isText(t types.Type) bool { return t.Kind == types.String || t.Kind == types.Path }

func (c *Converter) useParser(o Options) error {
	p, err := NewParser(c.to, o)
	if err != nil {
		return err
	}
	p.wording = c.wording
	c.keeps = isText(c.to) && (c.to.Length == 0 || c.from.Length > 0 && c.from.Length <= c.to.Length)
	c.kernel = func(dst, src *vec.Vector, rows []int32, faults *vec.Faults) { p.loop(dst, src.Strs, rows, faults) }
	return nil
}

func (c *Converter) useFormatter(o Options) error {
	f, err := NewFormatter(c.from, o)
	c.kernel = func(dst, src *vec.Vector, rows []int32, faults *vec.Faults) {
		for _, i := range rows {
			if start := len(dst.Text); !dst.IsNull(i) {
				dst.Text = f.Append(dst.Text, src, i)
				dst.SetTail(i, start)
			}
		}
		checkLength(dst, rows, c.to.Length, c.wording, faults)
	}
	return err
}

func (c *Converter) useScalar() {
	switch from, to := c.from, c.to; {
	case from.Kind == to.Kind && from.Scale == to.Scale && from.Precision <= to.Precision,
		from.Kind == types.Bool:
		c.kernel, c.keeps = copyCells, true
	case to.Kind == types.Bool:
		c.useWord(func(v int64) (int64, error) { return v, either[error](v&^1 != 0, errNotBit, nil) })
	case to.Kind == types.DateTime:
		c.useWord(func(days int64) (int64, error) { return calendar.Join(days, 0), nil })
	case to.Kind == types.Date:
		c.useWord(func(ticks int64) (int64, error) {
			days, clock := calendar.Split(ticks)
			return days, either[error](clock != 0, scalar.ErrTimeOfDay, nil)
		})
	case to.Kind == types.Float:
		c.kernel = c.exactToFloat
	case from.Kind == types.Float:
		c.kernel = c.floatToExact
	default:
		c.kernel = c.exactToExact
	}
}

func (c *Converter) useWord(change func(int64) (int64, error)) {
	c.kernel = func(dst, src *vec.Vector, rows []int32, faults *vec.Faults) {
		for _, i := range rows {
			var err error
			if dst.Ints[i], err = change(src.Ints[i]); err != nil {
				c.reject(dst, src, i, err, faults)
			}
		}
	}
}

func (c *Converter) reject(dst, src *vec.Vector, i int32, err error, faults *vec.Faults) {
	if !dst.IsNull(i) {
		text := spelling{mark: '.'}.appender(c.from)(nil, src, i)
		c.fail(dst, i, vec.View(text), err, faults)
	}
}

func copyCells(dst, src *vec.Vector, rows []int32, _ *vec.Faults) { dst.Gather(rows, src, rows) }

func copyRows(dst, src []string, rows []int32) {
	for _, i := range rows {
		dst[i] = src[i]
	}
}
