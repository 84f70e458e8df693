package journal

import (
	"maps"
	"slices"

	"pkgflow/runtime/event"
)

// reason says why a step that had started is to start from its beginning.
type reason uint8

const (
	// rolledBack: the transaction around it did not commit. What it committed apart from that stays.
	rolledBack reason = iota
	// superseded: a step that it waits for failed, and runs again. Its tables pass over the rows
	// that they have.
	superseded
	// renewed: it is meant to write its rows anew.
	renewed
)

// Reopen readies an unfinished or failed node for another attempt: it decides which steps
// below have finished, and which run again.
func (n *Node) Reopen() {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	n.reopen()
}

func (n *Node) reopen() {
	if n.lent {
		return
	}
	n.clearResult()
	if n.record.Unit && n.record.Seal == nil {
		n.resetBelow(rolledBack)
	}
	broken := false
	for _, c := range n.children {
		broken = broken || c.record.Fatal
	}
	var again []string
	for _, c := range n.children {
		failed := broken && c.record.Counted
		// The finished successors of a step that was entered again stay so, even if it fails this time.
		if failed && !c.record.Rerun {
			again = append(again, c.name)
		}
		if failed || c.record.Result == "" {
			c.reopen()
		}
	}
	n.resetSuccessors(again)
}

func (n *Node) resetSuccessors(names []string) {
	successors := map[string][]*Node{}
	for _, c := range n.children {
		for _, name := range c.record.After {
			successors[name] = append(successors[name], c)
		}
	}
	for ; len(names) > 0; names = names[1:] {
		for _, c := range successors[names[0]] {
			names = append(names, c.name)
			c.reset(superseded)
		}
		delete(successors, names[0])
	}
}

func (n *Node) clearResult() {
	r := &n.record
	if r.Attempt > 0 || r.Result != "" {
		r.Result, r.Counted, r.Fatal, r.Verdicts, r.Parts = "", false, false, nil, nil
		n.touch()
	}
}

// Renew forgets all that a step has done, apart from its place among the assignments.
func (n *Node) Renew() {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	n.resetBelow(renewed)
	n.forgetWork(renewed)
}

// StartOver readies the steps below n for a new transaction.
func (n *Node) StartOver() {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	n.resetBelow(rolledBack)
}

func (n *Node) resetBelow(why reason) {
	for _, c := range n.children {
		c.reset(why)
	}
}

func (n *Node) reset(why reason) {
	n.disturbed = n.lent
	r := &n.record
	if r.mayHaveCommitted() && (why == rolledBack || why == superseded && r.Result != event.Succeeded) {
		// Its steps stay as they are until it has asked its database.
		n.suspendBelow()
	} else {
		n.forgetWork(why)
		n.resetBelow(why)
	}
	n.clearResult()
	n.takeBackAssignments()
	r.Rerun = false
}

// mayHaveCommitted holds for a transaction from the moment at which it is about to commit.
func (r *Record) mayHaveCommitted() bool {
	return r.Kept || r.Seal != nil && (r.Unit || r.Seal.Committed)
}

func (n *Node) forgetWork(why reason) {
	r := &n.record
	switch why {
	case renewed:
		*r = Record{
			Hash: r.Hash, After: r.After, File: r.File, Attempt: r.Attempt, Generation: r.Generation + 1, Result: r.Result,
			AlwaysRun: r.AlwaysRun, Rerun: r.Rerun, Effects: r.Effects, Suspended: r.Suspended, Files: unplaced(r), Ledgers: r.Ledgers,
		}
	case superseded:
		if r.Initial = nil; r.mayHaveCommitted() {
			r.Seal, r.Kept = nil, false
		}
	case rolledBack:
		r.Seal = nil
	}
	r.Started = false
	n.touch()
}

// Replays reports whether a finished node must be entered again on resume, because it or a
// step below it is always_run or gave a secret, which is never stored.
func (n *Node) Replays() bool {
	n.journal.lock.RLock()
	defer n.journal.lock.RUnlock()
	return n.record.Result == event.Succeeded && n.replays(n, true)
}

// HoldsReplays is Replays for a transaction that has committed, but was not marked as finished.
func (n *Node) HoldsReplays() bool {
	n.journal.lock.RLock()
	defer n.journal.lock.RUnlock()
	return n.replays(n, true)
}

func (n *Node) replays(top *Node, alwaysCounts bool) bool {
	alwaysCounts = alwaysCounts && !n.isIteration()
	if alwaysCounts && n.record.AlwaysRun && n.record.Result == event.Succeeded {
		return true
	}
	if slices.ContainsFunc(n.record.Assigned, func(a Assignment) bool { return a.Value.Secret() && !top.encloses(a.Scope) }) {
		return true
	}
	if n == top && slices.ContainsFunc(slices.Collect(maps.Values(n.record.Parts)), Value.Secret) {
		return true
	}
	for _, c := range n.children {
		if c.replays(top, alwaysCounts) {
			return true
		}
	}
	return false
}
