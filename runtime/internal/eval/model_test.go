package eval

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// cell is a value of the model: a number or a bool is a fraction.
type cell struct {
	null   bool
	number *big.Rat
	text   string
	items  []cell
}

// failure is the code that the model panics with.
type failure string

var nullCell = cell{null: true}

func whole(n int64) cell   { return cell{number: big.NewRat(n, 1)} }
func truth(b bool) cell    { return whole(bit(b)) }
func (c cell) holds() bool { return !c.null && c.number.Sign() != 0 }
func (c cell) int() int64  { return c.number.Num().Int64() }
func tenTo(n int) *big.Rat { return new(big.Rat).SetInt(bigPow10(n)) }

func cellOf(v types.Value, t types.Type) (c cell) {
	switch {
	case v.Null:
		return nullCell
	case t.Kind == types.String:
		return cell{text: v.Str}
	case t.Kind == types.Decimal:
		return cell{number: new(big.Rat).SetFrac(decimalOf(&v).Big(), bigPow10(t.Scale))}
	case t.Kind != types.List:
		return whole(v.Int)
	}
	for _, item := range v.Items {
		c.items = append(c.items, cellOf(item, *t.Elem))
	}
	return c
}

func (c cell) compare(d cell) int {
	switch {
	case c.null || d.null:
		return int(bit(d.null) - bit(c.null))
	case c.number != nil:
		return c.number.Cmp(d.number)
	case c.text != d.text:
		return slices.Compare([]rune(c.text), []rune(d.text))
	}
	return slices.CompareFunc(c.items, d.items, cell.compare)
}

// model evaluates one row, whose columns and locals it holds by name.
type model map[string]cell

func (m model) attempt(e *ir.Expr) (c cell, code failure) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if code, ok = r.(failure); !ok {
				panic(r)
			}
		}
	}()
	return m.eval(e), ""
}

func (m model) with(name string, c cell) model {
	m = maps.Clone(m)
	m[name] = c
	return m
}

func (m model) eval(e *ir.Expr) cell {
	switch e.Op {
	case ir.Literal:
		return cellOf(e.Value, e.Type)
	case ir.Column, ir.Local:
		return m[e.Name]
	case ir.Bind:
		return m.with(e.Name, m.eval(e.Args[0])).eval(e.Args[1])
	case ir.Each:
		return m.each(e)
	case ir.If:
		return m.eval(e.Args[2-bit(m.eval(e.Args[0]).holds())])
	case ir.Coalesce:
		if c := m.eval(e.Args[0]); !c.null {
			return c
		}
		return m.eval(e.Args[1])
	case ir.Try:
		if c, code := m.attempt(e.Args[0]); code == "" {
			return c
		}
		return nullCell
	case ir.And, ir.Or:
		result := truth(e.Op == ir.And)
		for _, arg := range e.Args {
			if c := m.eval(arg); c.null {
				result = c
			} else if c.holds() == (e.Op == ir.Or) {
				return c
			}
		}
		return result
	}
	var args []cell
	for _, arg := range e.Args {
		args = append(args, m.eval(arg))
	}
	return operate(e, args)
}

func (m model) each(e *ir.Expr) cell {
	list := m.eval(e.Args[0])
	if list.null {
		return list
	}
	var kept []cell
	for _, item := range list.items {
		c := m.with("#", item).eval(e.Args[1])
		switch {
		case e.Name == "map":
			kept = append(kept, c)
		case e.Name == "all" && !c.holds(), e.Name == "none" && c.holds():
			return truth(false)
		case !c.holds():
		case e.Name == "any":
			return truth(true)
		case e.Name == "find":
			return item
		default:
			kept = append(kept, item)
		}
	}
	return map[string]cell{
		"map": {items: kept}, "filter": {items: kept}, "count": whole(int64(len(kept))), "one": truth(len(kept) == 1),
		"all": truth(true), "none": truth(true), "any": truth(false), "find": nullCell,
	}[e.Name]
}

func operate(e *ir.Expr, args []cell) cell {
	switch {
	case e.Op == ir.List:
		return cell{items: args}
	case e.Op == ir.IsNull:
		return truth(args[0].null)
	case e.Op == ir.Same:
		return truth(args[0].compare(args[1]) == 0)
	case e.Op == ir.Convert && args[0].null && !e.Type.Nullable:
		panic(failure(vec.CodeNull))
	case slices.ContainsFunc(args, func(c cell) bool { return c.null }):
		return nullCell
	case e.Op == ir.Convert:
		return args[0] // only widening ones are drawn
	case e.Op == ir.Index:
		place, count := args[1].int(), int64(len(args[0].items))
		if place >= count || place < -count {
			panic(failure(vec.CodeArgument))
		}
		return args[0].items[(place+count)%count]
	case e.Op == ir.Slice:
		return cell{text: string(cut([]rune(args[0].text), args[1].int(), args[2].int())), items: cut(args[0].items, args[1].int(), args[2].int())}
	case e.Type.Kind == types.Bool:
		return test(e.Op, args[0], args[len(args)-1])
	case e.Type.Kind.Numeric():
		return fit(calculate(e.Op, args[0].number, args[len(args)-1].number), e.Type)
	}
	return cell{text: args[0].text + args[1].text, items: slices.Concat(args[0].items, args[1].items)}
}

func cut[T any](items []T, from, to int64) (part []T) {
	for i, item := range items {
		forward, backward := int64(i), int64(i-len(items))
		if (from >= 0 && forward >= from || from < 0 && backward >= from) && (forward < to || to < 0 && backward < to) {
			part = append(part, item)
		}
	}
	return part
}

func test(o ir.Op, a, b cell) cell {
	if o == ir.In {
		result := truth(false)
		for _, item := range b.items {
			if item.null {
				result = item
			} else if a.compare(item) == 0 {
				return truth(true)
			}
		}
		return result
	}
	c := a.compare(b)
	return truth(map[ir.Op]bool{
		ir.Equal: c == 0, ir.NotEqual: c != 0, ir.Less: c < 0, ir.LessEqual: c <= 0, ir.Greater: c > 0, ir.GreaterEqual: c >= 0,
		ir.Contains: strings.Contains(a.text, b.text), ir.StartsWith: strings.HasPrefix(a.text, b.text),
		ir.EndsWith: strings.HasSuffix(a.text, b.text), ir.Not: o == ir.Not && !a.holds(),
	}[o])
}

func calculate(o ir.Op, a, b *big.Rat) *big.Rat {
	r := new(big.Rat)
	switch o {
	case ir.Negate:
		return r.Neg(a)
	case ir.Add:
		return r.Add(a, b)
	case ir.Subtract:
		return r.Sub(a, b)
	case ir.Multiply:
		return r.Mul(a, b)
	}
	if b.Sign() == 0 {
		panic(failure(vec.CodeDivideByZero))
	}
	if r.Quo(a, b); o == ir.Divide {
		return r
	}
	r.SetInt(new(big.Int).Quo(r.Num(), r.Denom()))
	return r.Sub(a, r.Mul(r, b))
}

func fit(r *big.Rat, t types.Type) cell {
	r.SetString(r.FloatString(t.Scale)) // takes a tie away from zero
	if t.Kind == types.Int && !r.Num().IsInt64() || t.Kind == types.Decimal && new(big.Rat).Abs(r).Cmp(tenTo(t.Precision-t.Scale)) >= 0 {
		panic(failure(vec.CodeOverflow))
	}
	return cell{number: r}
}
