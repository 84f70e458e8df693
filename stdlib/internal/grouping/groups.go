package grouping

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

// plan says how rows become groups.
type plan struct {
	flow plugin.Flow
	// folded are the columns of the rows: so many keys, then what the accumulators read.
	folded []types.Column
	keys   int
	// results are what the accumulators write, and starters make those. Only the last may write several.
	results  []types.Column
	starters []func(*groups) accumulator
}

// rankColumn ends every row that is put aside, and every group. It orders them by first appearance.
var rankColumn = []types.Column{{Type: intType}}

func (p *plan) addMeasure(name string, m measure) {
	p.results = append(p.results, types.Column{Name: name, Type: m.result})
	p.starters = append(p.starters, m.start)
}

func (p *plan) groupColumns() []types.Column {
	return slices.Concat(p.folded[:p.keys], p.results, rankColumn)
}

// failure names a column and the group whose key is in a cell of columns.
func (p *plan) failure(columns []*vec.Vector, cell int32, column, code, message string) error {
	var key []string
	for c, k := range p.folded[:p.keys] {
		key = append(key, k.Name+" = "+convert.Format(columns[c].Value(cell), k.Type))
	}
	if len(key) > 0 {
		column += " for " + strings.Join(key, ", ")
	}
	return &plugin.Error{Code: code, Err: fmt.Errorf("column %s: %s", column, message)}
}

// groups holds as many groups as the budget allows. Once it is full, the rows of any other group
// are put aside unfolded, so each group is folded in one place and in row order, and those in
// memory are the first to have appeared.
type groups struct {
	*plan
	depth int
	// lock lets workers search table while the one whose turn it is adds to it.
	lock         sync.RWMutex
	table        *keys.Table
	accumulators []accumulator
	ranks        []int64 // only below the top
	keyText      int
	held         int64
	aside        *overflow // nil until it is full

	probe         keys.Probe
	numbers       []int32
	missing, kept []int32

	written int
	rest    *merger
}

func newGroups(p *plan, depth int) *groups {
	var keyTypes []types.Type
	for _, k := range p.folded[:p.keys] {
		keyTypes = append(keyTypes, k.Type)
	}
	g := &groups{plan: p, depth: depth, table: keys.NewTable(keyTypes)}
	for _, start := range p.starters {
		g.accumulators = append(g.accumulators, start(g))
	}
	if p.keys == 0 {
		g.admit(nil, vec.AllRows(1)) // the one group is there even with no rows
	}
	return g
}

// find appends the numbers of the groups that are known so far. Any worker may call it at any time.
func (g *groups) find(numbers []int32, probe *keys.Probe, columns []*vec.Vector, rows []int32) []int32 {
	if g.keys == 0 {
		return grown(numbers, len(numbers)+len(rows))
	}
	g.lock.RLock()
	defer g.lock.RUnlock()
	g.table.Find(probe, columns[:g.keys], rows)
	return append(numbers, probe.Numbers...)
}

func (g *groups) add(columns []*vec.Vector, rows []int32) error {
	g.numbers = g.find(g.numbers[:0], &g.probe, columns, rows)
	return g.fold(columns, rows, g.numbers)
}

// fold takes rows in their order, with the numbers that find gave, which it overwrites.
func (g *groups) fold(columns []*vec.Vector, rows, numbers []int32) error {
	g.missing = g.missing[:0]
	for k, number := range numbers {
		if number == keys.Absent {
			g.missing = append(g.missing, rows[k])
		}
	}
	if len(g.missing) > 0 {
		if g.aside == nil {
			g.admit(columns, g.missing)
		} else {
			g.table.Find(&g.probe, columns[:g.keys], g.missing)
			if err := g.aside.put(columns, g.missing, &g.probe); err != nil {
				return err
			}
		}
		rows, numbers = g.complete(rows, numbers)
	}
	for _, a := range g.accumulators {
		if err := a.add(columns, rows, numbers); err != nil {
			return g.placed(err)
		}
	}
	g.account()
	return nil
}

// complete fills in the numbers that were missing, and leaves out the rows that were put aside.
func (g *groups) complete(rows, numbers []int32) (_, _ []int32) {
	found := g.probe.Numbers
	g.kept = g.kept[:0]
	for k, number := range numbers {
		if number == keys.Absent {
			number, found = found[0], found[1:]
		}
		if number != keys.Absent {
			numbers[len(g.kept)] = number
			g.kept = append(g.kept, rows[k])
		}
	}
	return g.kept, numbers[:len(g.kept)]
}

func (g *groups) admit(columns []*vec.Vector, rows []int32) {
	before := g.table.Len()
	g.lock.Lock()
	g.table.Add(&g.probe, columns[:g.keys], rows)
	g.lock.Unlock()
	for _, key := range g.table.Keys {
		for _, s := range key.Strs[min(before, len(key.Strs)):] {
			g.keyText += len(s)
		}
	}
	for k := 0; g.depth > 0 && k < len(rows); k++ {
		if int(g.probe.Numbers[k]) == len(g.ranks) {
			g.ranks = append(g.ranks, columns[len(g.folded)].Ints[rows[k]])
		}
	}
	for _, a := range g.accumulators {
		a.grow(g.table.Len())
	}
}

// account counts what has grown, and closes the table to new groups if that does not fit.
func (g *groups) account() {
	const slotBytes, mostGroups = 32, 1 << 30
	size := slotBytes*g.table.Len() + g.keyText + 8*cap(g.ranks)
	for _, key := range g.table.Keys {
		size += vectorBytes(key)
	}
	for _, a := range g.accumulators {
		size += a.bytes()
	}
	memory, more := g.flow.Memory(), int64(size)-g.held
	if more <= 0 {
		return
	}
	g.held += more
	full := g.table.Len() > mostGroups
	if !memory.Take(more) {
		memory.Force(more)
		// Parts are read back one at a time, and each gets some room even if others hold all of it.
		full = g.depth == 0 || g.held > memory.Share()/8
	}
	if full && g.aside == nil && g.keys > 0 {
		g.aside = newOverflow(g.plan, g.depth)
	}
}

func (g *groups) placed(err error) error {
	if e, ok := errors.AsType[*groupError](err); ok {
		return g.failure(g.table.Keys, e.group, e.column, e.code, e.message)
	}
	return err
}

// next fills a batch of groupColumns with the next groups, and leaves it empty after the last.
func (g *groups) next(b *vec.Batch) (err error) {
	if err = g.flow.Err(); err != nil {
		return err
	}
	if g.table != nil && g.written < g.table.Len() {
		return g.placed(g.write(b))
	}
	b.Reset(0)
	g.flow.Memory().Give(g.held)
	g.table, g.accumulators, g.ranks, g.held = nil, nil, nil, 0
	if aside := g.aside; aside != nil {
		g.aside = nil
		g.rest, err = aside.fold()
	}
	if err != nil || g.rest == nil {
		return err
	}
	return g.rest.next(b)
}

func (g *groups) write(b *vec.Batch) error {
	b.Reset(min(g.flow.BatchRows(), g.table.Len()-g.written))
	g.numbers = g.numbers[:0]
	for k := range b.Len {
		g.numbers = append(g.numbers, int32(g.written+k))
	}
	for c, key := range g.table.Keys {
		b.Cols[c].Gather(b.Rows, key, g.numbers)
	}
	if g.depth > 0 {
		copy(b.Cols[len(b.Cols)-1].Ints, g.ranks[g.written:])
	}
	g.written += b.Len
	for i, a := range g.accumulators {
		if err := a.write(b.Cols[g.keys+i:], g.numbers); err != nil {
			return err
		}
	}
	return nil
}

// drain gives all the groups to take.
func (g *groups) drain(take func(*vec.Batch) error) error {
	b := vec.NewBatch(g.groupColumns())
	for {
		if err := g.next(b); err != nil || b.Len == 0 {
			return err
		}
		if err := take(b); err != nil {
			return err
		}
	}
}
