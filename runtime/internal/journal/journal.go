package journal

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pkgflow/runtime/internal/crash"
)

// Journal is safe for concurrent use.
type Journal struct {
	lock sync.RWMutex
	root *Node
	// top is the root or, on a worker, the node that was lent.
	top     *Node
	order   int64
	unsaved map[*Node]bool

	saving sync.Mutex
	store  Store
	broken error
}

// Node is one step, iteration or called package.
type Node struct {
	journal   *Journal
	parent    *Node
	name, key string
	children  map[string]*Node
	record    Record
	variables map[string]*Variable
	// passing is set in a handler, whose steps are not checkpointed.
	passing         bool
	lent, disturbed bool
}

// The names of the nodes that are not steps.
const (
	iterationMark = "#"
	calledName    = "@"
)

// Store is where a journal's records are kept: a state.Held, or a worker's state.Lease.
type Store interface {
	Load(context.Context) (map[string][]byte, error)
	Save(records map[string][]byte, durable bool) error
	Explain(error) error
}

// New returns the journal of a run that starts now.
func New(store Store) *Journal {
	j := &Journal{store: store, unsaved: map[*Node]bool{}}
	j.root = &Node{journal: j}
	j.top = j.root
	return j
}

// Load reads the journal of a stored run.
func Load(ctx context.Context, store Store) (*Journal, error) {
	records, err := store.Load(ctx)
	if err != nil {
		return nil, err
	}
	j := New(store)
	return j, j.restore(records)
}

func (j *Journal) find(key string) *Node {
	n := j.root
	for name := range strings.SplitSeq(key, "/") {
		if name != "" {
			n = n.child(name)
		}
	}
	return n
}

// Find returns the node with a key.
func (j *Journal) Find(key string) *Node {
	j.lock.Lock()
	defer j.lock.Unlock()
	return j.find(key)
}

// Root returns the node of the package that was started.
func (j *Journal) Root() *Node { return j.root }

// Key names the node within its run, as in "load_files/#3/load".
func (n *Node) Key() string { return n.key }

// Passing reports whether the node is in a handler, and so is never stored.
func (n *Node) Passing() bool { return n.passing }

// Child returns the node of a step below n.
func (n *Node) Child(name string) *Node {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	return n.child(name)
}

// Iteration returns the node of a loop's iteration, from 1.
func (n *Node) Iteration(number int) *Node { return n.Child(iterationMark + strconv.Itoa(number)) }

// Called returns the node of the package that a task calls.
func (n *Node) Called() *Node { return n.Child(calledName) }

// Handler returns a new node for one run of a handler.
func (n *Node) Handler(name string) *Node {
	return &Node{journal: n.journal, parent: n, name: name, key: n.join(name), passing: true}
}

func (n *Node) child(name string) *Node {
	c := n.children[name]
	if c == nil {
		c = &Node{journal: n.journal, parent: n, name: name, key: n.join(name), passing: n.passing}
		if n.children == nil {
			n.children = map[string]*Node{}
		}
		n.children[name] = c
	}
	return c
}

func (n *Node) join(name string) string {
	if n.key == "" {
		return name
	}
	return n.key + "/" + name
}

func (n *Node) isIteration() bool { return strings.HasPrefix(n.name, iterationMark) }

func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, c := range n.children {
		c.walk(visit)
	}
}

// Select returns the nodes from n down whose records pass a test, by key.
func (n *Node) Select(test func(*Record) bool) []*Node {
	n.journal.lock.RLock()
	defer n.journal.lock.RUnlock()
	var nodes []*Node
	n.walk(func(d *Node) {
		if test(&d.record) {
			nodes = append(nodes, d)
		}
	})
	slices.SortFunc(nodes, func(a, b *Node) int { return strings.Compare(a.key, b.key) })
	return nodes
}

// Record returns a copy of the node's record.
func (n *Node) Record() Record {
	n.journal.lock.RLock()
	defer n.journal.lock.RUnlock()
	return n.record
}

// Change edits the node's record, to be stored by the next Save or Sync.
func (n *Node) Change(edit func(*Record)) {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	edit(&n.record)
	n.touch()
}

func (n *Node) touch() {
	if !n.passing && !n.isLent() {
		n.journal.unsaved[n] = true
	}
}

// Save stores every change, so that it outlives the process.
func (j *Journal) Save() error { return j.save(false) }

// Sync stores every change, so that it outlives a loss of power.
func (j *Journal) Sync() error { return j.save(true) }

// After one failure nothing more is stored, so that the store never has a gap.
func (j *Journal) save(durable bool) error {
	j.saving.Lock()
	defer j.saving.Unlock()
	if j.broken != nil || !crash.Guarded {
		return j.broken
	}
	j.lock.Lock()
	changed := make(map[string]Record, len(j.unsaved))
	for n := range j.unsaved {
		changed[n.key] = n.record
	}
	j.unsaved = map[*Node]bool{}
	if len(changed) == 0 && durable {
		// Another goroutine has saved the caller's change, perhaps without a sync.
		changed[j.top.key] = j.top.record
	}
	j.lock.Unlock()
	if len(changed) == 0 {
		return nil
	}
	encoded := make(map[string][]byte, len(changed))
	for key, record := range changed {
		if encoded[key], j.broken = json.Marshal(record); j.broken != nil {
			return j.broken
		}
	}
	j.broken = j.store.Save(encoded, durable)
	return j.broken
}
