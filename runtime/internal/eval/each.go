package eval

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// itemsAtOnce is the most items that the body of an ir.Each is given in one batch.
const itemsAtOnce = 1024

// each is ir.Each. It lays the items of many rows out as the rows of an inner batch. An
// item after the one that decides its row may thus be computed, but its fault is dropped.
type each struct {
	form       string
	list, body node
	item       slot
	carried    []carried

	out    vec.Vector
	inner  frame
	owners []int32        // the row of each item of the inner batch
	items  []*types.Value // and the item itself
	// decided is the last row that needs no more items, and nested counts what a map has
	// gathered inside the items of the row in hand.
	decided int32
	nested  int
	good    []int32
}

// carried is a column or a local from outside a loop, repeated for each item of its row.
type carried struct {
	outer node
	inner *slot
}

// carryIn makes a value that lies inside `depth` loops readable in the innermost one.
func (p *planner) carryIn(n node, t types.Type, depth int) node {
	for _, loop := range p.loops[depth:] {
		inner := &slot{vector: vec.New(t)}
		loop.carried = append(loop.carried, carried{outer: n, inner: inner})
		n = inner
	}
	return n
}

func (p *planner) planEach(e *ir.Expr) node {
	list := e.Args[0]
	if list.Type.Kind != types.List || !slices.Contains([]string{"map", "filter", "any", "all", "none", "one", "count", "find"}, e.Name) {
		return p.fail(e, fmt.Errorf("%s: this program cannot compute %q over %s; run the package with the program that compiled it", e.Pos, e.Name, list.Type))
	}
	n := &each{form: e.Name, list: p.plan(list), item: slot{vector: vec.New(*list.Type.Elem)}, out: vec.Vector{Type: e.Type}}
	randomCalls := p.randomCalls
	p.loops = append(p.loops, n)
	n.body = p.planWith("#", &n.item, list.Type, e.Args[1])
	p.loops = p.loops[:len(p.loops)-1]
	if allConstant(n.list) && len(n.carried) == 0 && p.randomCalls == randomCalls {
		return fold(n, e.Type)
	}
	return n
}

func (n *each) eval(f *frame, rows []int32) (*vec.Vector, []int32) {
	lists, rows := n.list.eval(f, rows)
	before := len(f.faults)
	n.out.Reset(f.size)
	n.decided = -1
	for _, row := range rows {
		if lists.IsNull(row) {
			n.out.SetNull(row)
			continue
		}
		n.start(row)
		list := lists.Items[row]
		for k := 0; k < len(list) && n.decided != row; k++ {
			n.owners, n.items = append(n.owners, row), append(n.items, &list[k])
			if len(n.owners) == itemsAtOnce {
				n.flush(f)
			}
		}
	}
	n.flush(f)
	if n.form == "one" {
		for _, row := range rows {
			n.out.Ints[row] = bit(n.out.Ints[row] == 1)
		}
	}
	return &n.out, f.survivors(before, rows, &n.good)
}

// start gives a row the result for an empty list.
func (n *each) start(row int32) {
	switch n.form {
	case "map", "filter":
		n.out.Items[row] = nil
	case "find":
		n.out.SetNull(row)
	default:
		n.out.Ints[row] = bit(n.form == "all" || n.form == "none")
	}
}

// flush evaluates the body for the items that are waiting.
func (n *each) flush(f *frame) {
	count := len(n.owners)
	if count == 0 {
		return
	}
	cells := vec.AllRows(count)
	n.item.vector.Reset(count)
	for k, item := range n.items {
		n.item.vector.Set(int32(k), *item)
	}
	for _, c := range n.carried {
		outer, _ := c.outer.eval(f, nil)
		c.inner.vector.Reset(count)
		c.inner.vector.Gather(cells, outer, n.owners)
	}
	n.inner.size, n.inner.faults = count, n.inner.faults[:0]
	results, _ := n.body.eval(&n.inner, cells)
	faults := n.inner.faults.Sorted()
	for k, row := range n.owners {
		var fault *vec.Fault
		if len(faults) > 0 && faults[0].Row == int32(k) {
			fault, faults = &faults[0], faults[1:]
		}
		switch {
		case row == n.decided:
		case fault != nil:
			f.faults.Add(row, fault.Code, fault.Message)
			n.decided = row
		case n.form == "map":
			n.collect(f, row, results.Value(int32(k)))
		default:
			n.tally(row, n.items[k], !results.IsNull(int32(k)) && results.Ints[k] != 0)
		}
	}
	n.owners, n.items = n.owners[:0], n.items[:0]
}

func (n *each) collect(f *frame, row int32, result types.Value) {
	if len(n.out.Items[row]) == 0 {
		n.nested = 0
	}
	if result.Items != nil && n.out.Type.Elem.Kind == types.List {
		n.nested += len(result.Items)
	}
	if n.nested > maxItems {
		f.faults.Add(row, vec.CodeOverflow, tooManyItems("the lists that map gives"))
		n.decided = row
		return
	}
	n.out.Items[row] = append(n.out.Items[row], result)
}

// tally takes in whether an item meets the predicate.
func (n *each) tally(row int32, item *types.Value, holds bool) {
	if holds == (n.form == "all") {
		return
	}
	switch n.form {
	case "filter":
		n.out.Items[row] = append(n.out.Items[row], *item)
	case "count", "one":
		n.out.Ints[row]++
	case "find":
		n.out.Set(row, *item)
		n.decided = row
	default:
		n.out.Ints[row] = bit(n.form == "any")
		n.decided = row
	}
}
