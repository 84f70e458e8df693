package journal

import (
	"maps"
	"slices"
	"strings"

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
// below have finished, and which run again. With force, the finished ones that run again
// write their rows anew.
func (n *Node) Reopen(force bool) {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	n.reopen(force)
}

func (n *Node) reopen(force bool) {
	n.clearResult()
	broken := false
	for _, c := range n.children {
		if n.record.Unit {
			c.reset(rolledBack)
		}
		broken = broken || c.record.Fatal
	}
	var again []string
	for _, c := range n.children {
		failed := broken && c.record.Counted
		// The finished successors of an always_run step stay so, even if it fails this time.
		if failed && !c.record.Rerun {
			again = append(again, c.name)
		}
		if failed || c.record.Result == "" {
			c.reopen(force)
		}
	}
	n.resetSuccessors(again, force)
}

func (n *Node) resetSuccessors(names []string, force bool) {
	successors := map[string][]*Node{}
	for _, c := range n.children {
		for _, name := range c.record.After {
			successors[name] = append(successors[name], c)
		}
	}
	for ; len(names) > 0; names = names[1:] {
		for _, c := range successors[names[0]] {
			names = append(names, c.name)
			if force && c.record.Result == event.Succeeded {
				c.reset(renewed)
			} else {
				c.reset(superseded)
			}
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
	kept := n.record
	for _, c := range n.children {
		c.reset(renewed)
	}
	n.forgetWork(renewed)
	n.record.Rerun = kept.Rerun || kept.Result != ""
	n.touch()
}

// RollBack takes back what the steps below n did in a transaction that has been rolled back.
func (n *Node) RollBack() {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	n.walk(func(d *Node) {
		if d != n {
			d.takeBackAssignments()
			d.touch()
		}
	})
}

func (n *Node) reset(why reason) {
	n.walk(func(d *Node) {
		d.forgetWork(why)
		d.clearResult()
		d.takeBackAssignments()
		d.record.Rerun = false
	})
}

func (n *Node) forgetWork(why reason) {
	r := &n.record
	// Only a transaction keeps its seal once it has finished.
	committed := r.Seal != nil && r.Seal.Committed && r.Result != ""
	switch {
	case why == renewed:
		*r = Record{
			Hash: r.Hash, After: r.After, File: r.File, Attempt: r.Attempt, Generation: r.Generation + 1, Result: r.Result,
			AlwaysRun: r.AlwaysRun, Effects: r.Effects, Files: unplaced(r), Ledgers: r.Ledgers,
		}
	case why == superseded && committed:
		r.Generation, r.Seal, r.Initial, r.Kept = r.Generation+1, nil, nil, false
	case why == superseded:
		r.Initial = nil
	case !committed && !r.Unit:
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

// Edited returns the paths of the finished steps whose hashes are no longer what they were.
// A step that is also to run again, as in another iteration, may be edited. The file given
// to hashOf is "" for the package that was started.
func (j *Journal) Edited(hashOf func(file, path string) string) []string {
	j.lock.RLock()
	defer j.lock.RUnlock()
	type place struct{ file, path string }
	open, edited := map[place]bool{}, map[place]string{}
	var visit func(n *Node, at place, shown string)
	visit = func(n *Node, at place, shown string) {
		switch {
		case n.name == calledName:
			at = place{file: n.record.File}
		case !n.isIteration():
			at.path, shown = strings.TrimPrefix(at.path+"/"+n.name, "/"), strings.TrimPrefix(shown+"/"+n.name, "/")
		}
		switch r := &n.record; {
		case r.Hash == "":
		case r.Result == "":
			open[at] = true
		case r.Hash != hashOf(at.file, at.path):
			edited[at] = shown
		}
		for _, c := range n.children {
			visit(c, at, shown)
		}
	}
	visit(j.root, place{}, "")
	maps.DeleteFunc(edited, func(at place, _ string) bool { return open[at] })
	// A container is named only if nothing in it is.
	paths := slices.Compact(slices.Sorted(maps.Values(edited)))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, path+"/") })
	})
}
