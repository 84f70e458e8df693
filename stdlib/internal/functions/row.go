package functions

import (
	"errors"
	"math"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// row is one row of a call. Its getters take an argument's place. Its setters store the result
// and return the row's error, so that a function ends by returning one of them.
type row struct {
	out  *vec.Vector
	args []*vec.Vector
	i    int32
}

// perRow makes a kernel from what to do with one row.
func perRow(compute func(*row) error) plugin.Binder {
	return func(plugin.Call) (plugin.Kernel, error) { return rowKernel(compute), nil }
}

func rowKernel(compute func(*row) error) plugin.Kernel {
	r := new(row)
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
		r.out, r.args = out, args
		for _, r.i = range rows {
			if err := compute(r); err != nil {
				faults.Add(r.i, codeOf(err), err.Error())
			}
		}
	}
}

func codeOf(err error) string {
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		return coded.Code
	}
	return vec.CodeArgument
}

// memo keeps the last thing compiled, so that a constant pattern is compiled once.
type memo[T any] struct {
	compile func(string) (T, error)
	filled  bool
	source  string
	value   T
	err     error
}

func (m *memo[T]) get(source string) (T, error) {
	if !m.filled || source != m.source {
		m.filled, m.source = true, strings.Clone(source)
		m.value, m.err = m.compile(m.source)
	}
	return m.value, m.err
}

// compiling is perRow for a function whose argument k is a pattern or a name to look up.
func compiling[T any](k int, compile func(string) (T, error), compute func(*row, T) error) plugin.Binder {
	return func(plugin.Call) (plugin.Kernel, error) {
		last := memo[T]{compile: compile}
		return rowKernel(func(r *row) error {
			compiled, err := last.get(r.strOr(k, ""))
			if err != nil {
				return err
			}
			return compute(r, compiled)
		}), nil
	}
}

func (r *row) has(k int) bool            { return k < len(r.args) }
func (r *row) kind(k int) types.Kind     { return r.args[k].Type.Kind }
func (r *row) str(k int) string          { return r.args[k].Strs[r.i] }
func (r *row) int(k int) int64           { return r.args[k].Ints[r.i] }
func (r *row) float(k int) float64       { return r.args[k].Floats[r.i] }
func (r *row) items(k int) []types.Value { return r.args[k].Items[r.i] }

func (r *row) strOr(k int, absent string) string {
	if r.has(k) {
		return r.str(k)
	}
	return absent
}

func (r *row) intOr(k int, absent int64) int64 {
	if r.has(k) {
		return r.int(k)
	}
	return absent
}

// decimal returns the unscaled value of a decimal or an int.
func (r *row) decimal(k int) decimal.Int128 {
	high, low := r.args[k].Words(r.i)
	return decimal.Int128{Hi: high, Lo: uint64(low)}
}

// value returns an argument of any type. A string in it lasts only as long as the batch.
func (r *row) value(k int) types.Value {
	if arg := r.args[k]; vec.StorageOf(arg.Type.Kind) == vec.InStrs && !arg.IsNull(r.i) {
		return types.Value{Str: arg.Strs[r.i]}
	}
	return r.args[k].Value(r.i)
}

func (r *row) setNull() error {
	r.out.SetNull(r.i)
	return nil
}

func (r *row) setValue(v types.Value) error {
	r.out.Set(r.i, v)
	return nil
}

func (r *row) setInt(n int64) error {
	r.out.Ints[r.i] = n
	return nil
}

func (r *row) setBool(b bool) error { return r.setInt(types.BoolValue(b).Int) }

func (r *row) setFloat(f float64) error {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return fail(vec.CodeOverflow, "the result for %s is too large for a float; use smaller numbers", r.show(0))
	}
	r.out.Floats[r.i] = f + 0 // turns -0 into 0
	return nil
}

func (r *row) setDecimal(d decimal.Int128) error {
	r.out.SetWords(r.i, d.Hi, int64(d.Lo))
	return nil
}

func (r *row) setStr(s string) error {
	r.out.Strs[r.i] = s
	return nil
}

// setText takes r.out.Text with the result appended to it.
func (r *row) setText(appended []byte) error {
	start := len(r.out.Text)
	r.out.Text = appended
	r.out.SetTail(r.i, start)
	return nil
}

func (r *row) setItems(items []types.Value) error {
	r.out.Items[r.i] = items
	return nil
}

// setStrings stores a list of strings, which outlives the batch.
func (r *row) setStrings(parts []string) error {
	if len(parts) > maxItems {
		return errTooManyItems
	}
	items := make([]types.Value, len(parts))
	for k, part := range parts {
		items[k].Str = strings.Clone(part)
	}
	return r.setItems(items)
}
