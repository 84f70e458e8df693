package control

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/google/uuid"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/internal/crash"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/state"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

// queued returns the frame whose `queue` applies to this one's body, or nil.
func (f *frame) queued() *frame {
	holder := f
	if f.iteration > 0 {
		holder = f.parent
	}
	if !f.scoped || holder.options.Queue == nil {
		return nil
	}
	return holder
}

// perform runs one attempt's body, here or on a worker.
func (f *frame) perform(ctx context.Context) error {
	holder := f.queued()
	if holder == nil {
		return f.transact(ctx)
	}
	// What is refused is so with workers or without, so that a package means the same.
	if err := holder.checkQueue(); err != nil {
		return err
	}
	if f.runner.Sender == nil {
		return f.transact(ctx)
	}
	// It reads and assigns a variable far from here, so no other step may meanwhile.
	var needs []turns.Need
	if f.iteration > 0 {
		needs = f.variableTurns(f.reach().held)
	}
	release, err := f.runner.turns.Take(ctx, f.owner, needs)
	if err != nil {
		return err
	}
	defer release()
	if err := f.recallRivals(needs); err != nil {
		return err
	}
	for {
		s := &sending{frame: f, Sender: f.runner.Sender, queue: *holder.options.Queue, priority: int(holder.options.Priority), turns: needs}
		if err := s.run(ctx); !errors.Is(err, ErrUnsent) {
			return err
		}
		f.nextAttempt()
	}
}

// checkQueue finds what the compiler cannot, since it lies in a calling package or is computed.
func (f *frame) checkQueue() error {
	const lowestPriority = 5
	pos, queue := ir.Find(f.step.Options, "queue").Pos, *f.options.Queue
	refuse := func(format string, args ...any) error { return &placed{pos, plugin.Errorf(codeQueue, format, args...)} }
	switch {
	case queue == "" || f.options.Priority > lowestPriority:
		return refuse("a queue needs a name, and a priority from 1 to %d; give null for no queue", lowestPriority)
	case len(f.enclosing) > 0:
		return refuse("the transaction of %s cannot reach a worker; remove the queue, or move the step out of that transaction", f.enclosing[0].name())
	case f.node.Passing():
		return refuse("a handler's steps cannot go to a queue, since they have no checkpoints; remove the queue")
	}
	for at := f.parent; at != nil; at = at.parent {
		if outer := at.options.Queue; outer != nil && *outer != queue {
			return refuse("it is inside %s, which runs on the queue %s, and a worker sends no work on; remove one of the two queues", at.path(), *outer)
		}
	}
	return nil
}

func (s *sending) run(ctx context.Context) error {
	var err error
	if s.brief, err = s.compose(); err != nil {
		return err
	}
	if found, inFlight := s.inFlight.LoadAndDelete(s.node.Key()); inFlight {
		earlier := found.(*earlierWork)
		if s.id, s.taken = earlier.id, true; s.node.Disturbed() || earlier.recalled.Load() {
			return s.takeBack(ErrUnsent)
		}
		return s.takeBack(s.follow(ctx))
	}
	s.id = uuid.NewString()
	b := basis{Parameters: digest([]byte(s.Held.Parameters)), Hashes: map[string]string{}}
	for _, described := range s.brief.Frames {
		if described.File != "" {
			b.Hashes[described.File] = described.Hash
		}
	}
	for _, need := range s.turns {
		b.Turns = append(b.Turns, need.Key)
	}
	grounds, _ := json.Marshal(b) // of strings
	if err = s.node.Lend(); err == nil {
		err = s.Held.Send(state.Work{ID: s.id, Step: s.node.Key(), Basis: string(grounds), Brief: encode(s.brief)})
	}
	if err != nil {
		return s.runner.stored(err)
	}
	crash.Point("lent")
	return s.takeBack(s.follow(ctx))
}

func (s *sending) compose() (brief, error) {
	r := s.runner
	b := brief{
		Version: briefVersion, Sender: s.name, Queue: s.queue, Folder: r.Identity.Folder, Machine: r.Machine, User: r.User,
		Force: r.Force, BatchRows: r.BatchRows, surroundings: s.surroundings(),
	}
	for _, at := range s.chain() {
		described := at.describe()
		if at.step.Form == ir.Root {
			hash, err := s.publish(at.unit.file, at.unit.pkg)
			if err != nil {
				return b, &plugin.Error{Code: codeQueue, Err: err}
			}
			described.File, described.Hash = at.unit.file, hash
		}
		b.Frames = append(b.Frames, described)
	}
	return b, nil
}

// takeBack fences the worker off, and then takes over all that it has stored.
func (s *sending) takeBack(result error) error {
	crash.Point("returned")
	err := s.Held.Recall(s.id)
	if s.outcome == nil {
		s.Queues.Drop(s.id)
		s.endOpenSteps()
	}
	if err == nil {
		err = s.catchUp(true)
	}
	if err != nil {
		return s.runner.stored(err)
	}
	s.attempt = max(s.node.Record().Attempt, 1)
	if o := s.outcome; o != nil {
		s.sets, s.parts, s.counts = s.runner.Journal.Sets(o.Assigned), o.Parts, o.Counts
	}
	return result
}

// catchUp takes the worker's checkpoints, and so its assignments.
func (s *sending) catchUp(returned bool) error {
	s.catching.Lock()
	defer s.catching.Unlock()
	return s.copyRecords(s.node, returned)
}

func (s *Sender) copyRecords(node *journal.Node, returned bool) error {
	records, err := s.Held.Store().LoadBelow(context.Background(), s.Held.Lineage, node.Key())
	if err != nil {
		return err
	}
	return node.Follow(records, returned)
}

// nextAttempt readies the frame to go on from its checkpoints, under a higher epoch.
func (f *frame) nextAttempt() {
	// A worker starts from the attempt in its brief, which those before it have raised since.
	f.attempt = max(f.attempt, f.node.Record().Attempt) + 1
	if f.node.Record().Result == "" {
		f.node.Reopen()
	}
	f.node.Change(func(r *journal.Record) { r.Attempt = f.attempt })
}
