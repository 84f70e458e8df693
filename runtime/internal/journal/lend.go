package journal

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/internal/state"
)

// A node is lent while a worker runs it. The records from there down are then that worker's to
// store, and the submitter's journal only takes copies of them.

// Lend stores the node as it is, and then leaves it to a worker.
func (n *Node) Lend() error {
	j := n.journal
	err := j.Save()
	j.lock.Lock()
	defer j.lock.Unlock()
	n.lent = true
	return err
}

func (n *Node) isLent() bool {
	for ; n != nil; n = n.parent {
		if n.lent {
			return true
		}
	}
	return false
}

// Disturbed reports whether a node that is lent is to start over, as a step before it runs again or one around it always does.
func (n *Node) Disturbed() bool {
	n.journal.lock.RLock()
	defer n.journal.lock.RUnlock()
	for at := n; at != nil; at = at.parent {
		if at.record.AlwaysRun {
			return true
		}
	}
	return n.disturbed
}

// Follow takes the records that the worker has stored, with their assignments. With returned,
// the node is lent no more.
func (n *Node) Follow(records map[string][]byte, returned bool) error {
	j := n.journal
	j.lock.Lock()
	defer j.lock.Unlock()
	n.walk((*Node).undoAssignments)
	n.lent, n.disturbed = !returned, false
	return j.restore(records)
}

func (j *Journal) restore(records map[string][]byte) error {
	for key, data := range records {
		n := j.find(key)
		n.record = Record{}
		if err := json.Unmarshal(data, &n.record); err != nil {
			return j.store.Explain(fmt.Errorf("%w: the checkpoint of %q: %w", state.ErrDamaged, key, err))
		}
	}
	for key := range records {
		n := j.find(key)
		n.restoreAssignments(n.record.Assigned, n)
		n.restoreAssignments(n.record.Handled, nil)
	}
	return nil
}

// Borrow reads a worker's journal, which stores only the node with a key and those below it.
func Borrow(ctx context.Context, store Store, key string) (*Journal, error) {
	j, err := Load(ctx, store)
	if err == nil {
		j.top = j.find(key)
	}
	return j, err
}

// Beside returns the variable's value as the steps outside a node have left it.
func (v *Variable) Beside(n *Node) Assignment {
	j := v.owner.journal
	j.lock.RLock()
	defer j.lock.RUnlock()
	a := Assignment{Scope: v.owner.key, Name: v.name, Value: Value(v.initial)}
	for _, c := range slices.Backward(v.history) {
		if !c.by.within(n) {
			a.Order, a.Value = c.order, Value(c.value)
			break
		}
	}
	return a
}

func (n *Node) within(other *Node) bool {
	for ; n != nil && n != other; n = n.parent {
	}
	return n != nil
}

// Foreign reports whether the node lies outside the one that a worker has borrowed.
func (n *Node) Foreign() bool { return !n.within(n.journal.top) }

// Assigned reports whether any assignment to the variable is in effect.
func (v *Variable) Assigned() bool {
	v.owner.journal.lock.RLock()
	defer v.owner.journal.lock.RUnlock()
	return len(v.history) > 0
}

// Receive takes what Beside gave on the submitter at a moment.
func (j *Journal) Receive(values []Assignment, moment Moment) {
	j.lock.Lock()
	defer j.lock.Unlock()
	j.order = max(j.order, int64(moment))
	for _, a := range values {
		v := j.find(a.Scope).variable(a.Name)
		if !v.declared {
			v.declared, v.initial = true, types.Typed(a.Value)
		}
		if a.Order > 0 {
			v.add(change{a.Order, types.Typed(a.Value), nil})
		}
	}
}

// ReceiveOutcome gives a node outside a worker's own what expressions read of it.
func (n *Node) ReceiveOutcome(outcome Record) {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	if n.Foreign() {
		n.record = outcome
	}
}
