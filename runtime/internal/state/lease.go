package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/uuid"
)

// pollAtMost is the longest pause between two looks at the store.
const pollAtMost = 200 * time.Millisecond

// errTakenOver says that a worker's lease has ended.
var errTakenOver = errors.New("the work has been taken back, or taken over by another worker")

// Lease is a worker's hold on some Work. After one failure it writes nothing more.
type Lease struct {
	Work
	Run
	// Takers counts the workers that have had the work, with this one.
	Takers int
	// BeforeSave, if set, gives notes to store with each Save.
	BeforeSave func() []string

	store   *Store
	epoch   int
	writing sync.Mutex
	lost    error
}

// ErrNoWork says that the store has no such work: it has been taken back, or was never here.
var ErrNoWork = errors.New("the state store has no such work")

// Take leases work, unless an epoch as high has had it. It returns nil if the work is done.
func (s *Store) Take(ctx context.Context, id string, epoch int) (*Lease, error) {
	l := &Lease{store: s, epoch: epoch}
	if err := s.Write(ctx, func(tx *Tx) {
		tx.Exec(limitIdleness)
		l.Takers = int(tx.Number("UPDATE work SET epoch = ?1, takers = takers + 1 WHERE id = ?2 AND epoch < ?1 AND done = 0 RETURNING takers", epoch, id))
	}); err != nil {
		return nil, err
	}
	done, err := Select(ctx, s, func(done *bool) []any {
		return []any{done, &l.Work.ID, &l.Step, &l.Brief, &l.Run.ID, &l.Lineage, &l.Package, &l.Started}
	}, "SELECT done, w.id, step, brief, r.id, r.lineage, package, started FROM work w JOIN run r ON r.lineage = w.lineage WHERE w.id = ?1", id)
	switch {
	case err != nil:
		return nil, err
	case len(done) == 0:
		return nil, ErrNoWork
	case done[0]:
		return nil, nil
	case l.Takers == 0:
		return nil, errTakenOver
	}
	return l, nil
}

// A worker that is paused inside a transaction must not keep its successor waiting.
const limitIdleness = "SELECT set_config('idle_in_transaction_session_timeout', '8s', true), set_config('synchronous_commit', 'off', true)"

func (l *Lease) write(durable bool, work func(*Tx)) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.lost != nil {
		return l.lost
	}
	current := false
	l.lost = l.store.Write(context.Background(), func(tx *Tx) {
		fence := limitIdleness
		if durable {
			fence += ", set_config('synchronous_commit', 'on', true)"
		}
		if current = tx.Exec(fence+" FROM work WHERE id = ?1 AND epoch = ?2 FOR NO KEY UPDATE", l.Work.ID, l.epoch) > 0; current {
			work(tx)
		}
	})
	if l.lost == nil && !current {
		l.lost = errTakenOver
	}
	return l.lost
}

// Save is Held's.
func (l *Lease) Save(records map[string][]byte, durable bool) error {
	return l.write(durable, func(tx *Tx) {
		saveRecords(tx, l.Lineage, records)
		l.addNotes(tx)
	})
}

// Explain is Held's.
func (l *Lease) Explain(err error) error { return l.store.Explain(err) }

// Load returns the checkpoint records from the work's step down.
func (l *Lease) Load(ctx context.Context) (map[string][]byte, error) {
	return l.store.LoadBelow(ctx, l.Lineage, l.Step)
}

func (l *Lease) addNotes(tx *Tx, more ...string) (last int64) {
	for _, body := range append(l.BeforeSave(), more...) {
		last = tx.Number("INSERT INTO work_note (work, body) SELECT ?1, ?2 FROM pg_notify(?3, ?1) RETURNING id", l.Work.ID, body, channelOf(l.Run.ID))
	}
	return last
}

// Tell stores the pending notes, and returns the reason to stop, if the submitter has given one.
func (l *Lease) Tell() (stop string, err error) {
	err = l.write(false, func(tx *Tx) {
		l.addNotes(tx)
		stop = tx.Text("SELECT stop FROM work WHERE id = ?1", l.Work.ID)
	})
	return stop, err
}

// Ask stores a note, and waits for its answer.
func (l *Lease) Ask(ctx context.Context, question string) (answer string, err error) {
	var id int64
	err = l.write(false, func(tx *Tx) { id = l.addNotes(tx, question) })
	for pause := time.Millisecond; err == nil && answer == ""; pause = min(2*pause, pollAtMost) {
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(pause):
		}
		err = l.write(false, func(tx *Tx) {
			answer = tx.Text("DELETE FROM work_note WHERE id = ?1 AND answer <> '' RETURNING answer", id)
		})
	}
	return answer, err
}

// Finish stores the last note. No worker takes the work again.
func (l *Lease) Finish(outcome string) error {
	return l.write(true, func(tx *Tx) {
		l.addNotes(tx, outcome)
		tx.Exec("UPDATE work SET done = 1 WHERE id = ?1", l.Work.ID)
	})
}

// Scratch returns a folder for a worker's spilled rows, which ClearSpills removes once the process has died.
func (s *Store) Scratch() (folder string, remove func(), err error) {
	name := uuid.NewString()
	lock, folder := lockIn(s.folder, name), filepath.Join(s.folder, "spill", name)
	if err = os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err == nil {
		err = lock.Lock()
	}
	return folder, func() { _, _, _ = os.RemoveAll(folder), lock.Close(), os.Remove(lock.Path()) }, explainFolder(err)
}

// Widen lets the store have more connections than it usually would.
func (s *Store) Widen(more int) {
	s.db.SetMaxOpenConns(mostConnections + more)
	s.db.SetMaxIdleConns(mostConnections + more)
}
