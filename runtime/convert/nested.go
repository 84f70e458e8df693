package convert

import (
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// useItems converts each list or record with change.
func (c *Converter) useItems(change func([]vec.Value) ([]vec.Value, *Error)) {
	c.kernel = func(dst, src *vec.Vector, rows []int32, faults *vec.Faults) {
		for _, i := range rows {
			if dst.IsNull(i) {
				continue
			}
			var err *Error
			if dst.Items[i], err = change(src.Items[i]); err != nil {
				dst.SetNull(i)
				faults.Add(i, err.Code, err.Message)
			}
		}
	}
}

// part is the type of an item or field of whole, which is as secret as whole is.
func part(whole, t types.Type) types.Type {
	t.Secret = t.Secret || whole.Secret
	return t
}

func (c *Converter) useList(o Options) error {
	item, err := newWith(part(c.from, *c.from.Elem), part(c.to, *c.to.Elem), o)
	if err != nil {
		return err
	}
	if c.keeps = item.Unchanged(); c.keeps {
		c.kernel = copyCells
		return nil
	}
	c.useItems(func(items []vec.Value) ([]vec.Value, *Error) {
		out, fault := item.values(items)
		if fault != nil {
			return nil, &Error{fault.Code, fmt.Sprintf("item %d: %s", fault.Row+1, fault.Message)}
		}
		return out, nil
	})
	return nil
}

func (c *Converter) useRecord(o Options) error {
	fields, sources := make([]*Converter, len(c.to.Fields)), make([]int, len(c.to.Fields))
	c.keeps = true
	for k, field := range c.to.Fields {
		from := types.Of(types.Null)
		if sources[k] = types.Index(c.from.Fields, field.Name); sources[k] >= 0 {
			from = c.from.Fields[sources[k]].Type
		}
		var err error
		if fields[k], err = newWith(part(c.from, from), part(c.to, field.Type), o); err != nil {
			return err
		}
		c.keeps = c.keeps && sources[k] == k && fields[k].Unchanged()
	}
	c.useItems(func(items []vec.Value) ([]vec.Value, *Error) {
		out := make([]vec.Value, len(fields))
		for k, j := range sources {
			if j < 0 {
				out[k].Null = true
				continue
			}
			one, fault := fields[k].values(items[j : j+1])
			if fault != nil {
				return nil, &Error{fault.Code, "field " + c.to.Fields[k].Name + ": " + fault.Message}
			}
			out[k] = one[0]
		}
		return out, nil
	})
	return nil
}

// values converts values as one column, and stops at the first that does not fit.
func (c *Converter) values(in []vec.Value) ([]vec.Value, *vec.Fault) {
	src, dst := vec.New(c.from), vec.New(c.to)
	src.Reset(len(in))
	dst.Reset(len(in))
	for i, v := range in {
		src.Set(int32(i), v)
	}
	var faults vec.Faults
	if c.Convert(dst, src, vec.AllRows(len(in)), &faults); len(faults) > 0 {
		return nil, &faults.Sorted()[0]
	}
	out := make([]vec.Value, len(in))
	for i := range out {
		out[i] = dst.Value(int32(i))
	}
	return out, nil
}
