package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/state"
)

// Queues hands work to workers by its id alone, and to another if one is lost.
type Queues interface {
	// Send does nothing for an id that is there already.
	Send(ctx context.Context, id, queue string, priority int) error
	// Wait returns once the queue is done with the work: nil, ErrUnsent, or why it gave up.
	Wait(ctx context.Context, id string) error
	// Started reports whether a worker has the work now.
	Started(ctx context.Context, id string) (bool, error)
	// Drop takes work out of its queue, as far as it can.
	Drop(id string)
}

var (
	// ErrUnsent says that no queue has the work.
	ErrUnsent = errors.New("no queue has the work")
	// ErrUnreachable is in the error of a call that may succeed later.
	ErrUnreachable = errors.New("cannot reach Temporal")
)

// Sender is what a run needs to send work to queues.
type Sender struct {
	Queues Queues
	Held   *state.Held
	// Publish stores a package for workers, and returns the hash of that version.
	Publish func(file string, pkg *ir.Package) (hash string, err error)

	name   string
	hashes sync.Map // file → func() (string, error)
	// inFlight holds each *earlierWork by the key of its node, and holders by those of its turns.
	inFlight sync.Map
	holders  sync.Map
	wakers   sync.Map // id → chan struct{}
	listen   sync.Once

	lock sync.Mutex
	// served holds when each queue was last known to have a worker, and dry whether the run has said that it has none.
	served map[string]time.Time
	dry    map[string]bool
	// outageAt is when the run last said that Temporal is out of reach.
	outageAt time.Time
}

// NewSender prepares one.
func NewSender(queues Queues, held *state.Held, publish func(string, *ir.Package) (string, error)) *Sender {
	return &Sender{Queues: queues, Held: held, Publish: publish, name: uuid.NewString(), served: map[string]time.Time{}, dry: map[string]bool{}}
}

func (s *Sender) publish(file string, pkg *ir.Package) (string, error) {
	once, _ := s.hashes.LoadOrStore(file, sync.OnceValues(func() (string, error) { return s.Publish(file, pkg) }))
	return once.(func() (string, error))()
}

// basis is what must not have changed for work to stay in flight through a resume.
type basis struct {
	Parameters string            `json:"parameters"`
	Hashes     map[string]string `json:"hashes"`
	// Turns are the keys of those that the work has on variables.
	Turns []string `json:"turns,omitempty"`
}

// Resume loads the journal of a stored run and reopens it. Work that is still with workers stays
// there if it may, and is otherwise taken back, to go on from its checkpoints like any step.
func Resume(ctx context.Context, config Config, held *state.Held, parameters string) (_ *journal.Journal, spread bool, _ error) {
	sent, err := held.Sent(ctx)
	if err != nil {
		return nil, false, err
	}
	r, recalled := New(config), map[string]bool{}
	for _, w := range sent {
		recalled[w.ID] = !r.keeps(w, parameters)
	}
	for {
		for _, w := range sent {
			if recalled[w.ID] {
				err = errors.Join(err, held.Recall(w.ID))
			}
		}
		j, loadErr := journal.Load(ctx, held)
		if err = errors.Join(err, loadErr); err != nil {
			return nil, false, err
		}
		kept := map[string]*journal.Node{}
		for _, w := range sent {
			if !recalled[w.ID] {
				kept[w.ID] = j.Find(w.Step)
				_ = kept[w.ID].Lend() // there is nothing to store yet
			}
		}
		j.Root().Reopen()
		again := false
		for id, node := range kept {
			recalled[id] = node.Disturbed()
			again = again || recalled[id]
		}
		if !again {
			for _, w := range sent {
				if node := kept[w.ID]; node != nil {
					r.Sender.inherit(w, node)
				}
			}
			return j, len(sent) > 0, nil
		}
	}
}

func (r *Runner) keeps(w state.Work, parameters string) bool {
	var b basis
	if r.Sender == nil || json.Unmarshal([]byte(w.Basis), &b) != nil || b.Parameters != digest([]byte(parameters)) || r.Force {
		return false
	}
	for file, hash := range b.Hashes {
		pkg, err := r.Package, error(nil)
		if file != r.File {
			pkg, err = r.load(file)
		}
		if err != nil {
			return false
		}
		if now, _ := r.Sender.publish(file, pkg); now != hash { // sending it anew reports a failure
			return false
		}
	}
	return true
}

// watch returns a channel that is poked when a worker has stored notes.
func (s *Sender) watch(run context.Context, id string) (poked <-chan struct{}, forget func()) {
	s.listen.Do(func() {
		go s.Held.Listen(run, func(id string) {
			if waker, ok := s.wakers.Load(id); ok {
				poke(waker.(chan struct{}))
			}
		})
	})
	waker := make(chan struct{}, 1)
	s.wakers.Store(id, waker)
	return waker, func() { s.wakers.Delete(id) }
}

func poke(waker chan struct{}) {
	select {
	case waker <- struct{}{}:
	default:
	}
}

func (s *Sender) noteServed(queue string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.served[queue], s.dry[queue] = time.Now(), false
}

// newOutage reports whether it is time to say again that Temporal is out of reach.
func (s *Sender) newOutage() bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	if time.Since(s.outageAt) < 10*time.Minute {
		return false
	}
	s.outageAt = time.Now()
	return true
}

// drought returns a warning, once, when a queue has been without a worker for too long.
func (s *Sender) drought(queue string, waitingSince time.Time) string {
	const patience = 7 * time.Second
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.dry[queue] || time.Since(waitingSince) < patience || time.Since(s.served[queue]) < patience {
		return ""
	}
	s.dry[queue] = true
	return fmt.Sprintf("no worker is taking work from the queue %s, so the run waits; start one with `pkgrun worker --queue %[1]s`, unless all are busy", queue)
}
