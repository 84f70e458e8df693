package control

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/turns"
)

// An `assign` reads and changes a variable in one go. On a worker it does so on a copy, so its
// iteration has that variable's turn for as long as it is out.

// variableTurns leaves out those that the work which a handler hears has already.
func (f *frame) variableTurns(refs []ir.Ref) (needs []turns.Need) {
	for _, ref := range refs {
		if _, err := f.variable(ref); err == nil {
			// The key is the same in a resumed run.
			key := fmt.Sprintf("variable %q %q", f.scope(ref.Scope).node.Key(), ref.Name)
			if need := (turns.Need{Key: key, What: "the variable " + ref.Name}); !slices.Contains(f.lentTurns, need) {
				needs = append(needs, need)
			}
		}
	}
	return needs
}

// withHandlers adds what the handlers around an iteration assign, if any handler may wait for one
// of its own variables. Two iterations could otherwise each wait, in a handler, for the other.
func (f *frame) withHandlers(own []ir.Ref) []ir.Ref {
	wanted := false
	f.unit.pkg.Root.Walk(func(step *ir.Step) {
		if step.Form == ir.Handler {
			assigned := assignedBy(step)
			wanted = wanted || slices.ContainsFunc(own, func(ref ir.Ref) bool { return assigned[ref] })
		}
	})
	for at := f; at != nil && wanted; at = at.around() {
		for _, handler := range at.step.Handlers {
			for ref := range assignedBy(handler) {
				if !slices.Contains(own, ref) {
					own = append(own, ref)
				}
			}
		}
	}
	return own
}

// earlierWork is work that an earlier process sent, and that this one has not come to yet.
type earlierWork struct {
	id       string
	node     *journal.Node
	recalled atomic.Bool
}

func (s *Sender) inherit(w state.Work, node *journal.Node) {
	var b basis
	_ = json.Unmarshal([]byte(w.Basis), &b) // it has been read before
	earlier := &earlierWork{id: w.ID, node: node}
	s.inFlight.Store(node.Key(), earlier)
	for _, key := range b.Turns {
		s.holders.Store(key, earlier)
	}
}

// recallRivals takes back the earlier work whose turns the frame has got before it could take them again.
func (f *frame) recallRivals(taken []turns.Need) error {
	s := f.runner.Sender
	for i := 0; s != nil && i < len(taken); i++ {
		found, held := s.holders.LoadAndDelete(taken[i].Key)
		if !held {
			continue
		}
		rival := found.(*earlierWork)
		if rival.node == f.node {
			continue
		}
		rival.recalled.Store(true)
		err := s.Held.Recall(rival.id)
		if err == nil {
			err = s.copyRecords(rival.node, false)
		}
		if err != nil {
			return f.runner.stored(err)
		}
	}
	return nil
}
