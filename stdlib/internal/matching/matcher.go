package matching

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// matcher is what a lookup and a join share: the second input, in an index while the budget
// has room for it, and in files after that.
type matcher struct {
	flow      plugin.Flow
	condition *condition
	index     *index
	// inputs are the first input's columns and those of the second that are read.
	inputs [][]types.Column
	// mostPartners is how many of a row's partners matter, or 0 for all.
	mostPartners int
	// keepsLeftovers is set if the second input's rows without a partner are wanted.
	keepsLeftovers bool

	held     int64
	overflow *overflow // nil while the index has all the rows
}

func newMatcher(flow plugin.Flow, match spec.Condition, lines spec.Computed) *matcher {
	m := &matcher{flow: flow, condition: splitCondition(match.Expr)}
	read := []*ir.Expr{m.condition.rest}
	for _, line := range lines {
		read = append(read, line.Value)
	}
	second := flow.Inputs()[1]
	m.index = newIndex(m.condition, second, columnsRead(1, second, read...))
	m.inputs = [][]types.Column{flow.Inputs()[0], pick(second, m.index.kept)}
	return m
}

func (m *matcher) newIndexer() (plugin.Worker, error) {
	w, err := m.index.newIndexer(m.flow, m.condition)
	w.keepsNulls, w.store = m.keepsLeftovers, m.store
	return w, err
}

func (m *matcher) store(w *indexer) error {
	if m.overflow == nil {
		if m.index.hasRoom(w.rows.Len) && m.flow.Memory().Take(w.size) {
			m.held += w.size
			w.handOver()
			return nil
		}
		m.index.assemble()
		m.overflow = newOverflow(m)
		if err := m.overflow.takeOver(m.index); err != nil {
			return err
		}
		m.release()
	}
	return m.overflow.addSecond(w.keys.Cols, w.rows.Cols, w.rows.Len)
}

func (m *matcher) endSecond() {
	m.index.assemble()
	m.index.sortRanges(m.condition)
}

// release empties the index, and gives its memory back.
func (m *matcher) release() {
	m.index.empty(m.condition, m.flow.Inputs()[1])
	m.flow.Memory().Give(m.held)
	m.held = 0
}

// Spent is plugin.Spender's.
func (m *matcher) Spent() bool { return m.overflow == nil && !m.keepsLeftovers }
