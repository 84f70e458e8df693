package spill

import (
	"sync"
	"sync/atomic"
)

// Budget is the memory that the components of a run may fill with rows.
type Budget struct {
	limit  int64
	folder string
	used   atomic.Int64
}

// NewBudget returns a budget of limit bytes, past which rows go to files in folder.
func NewBudget(limit int64, folder string) *Budget { return &Budget{limit: limit, folder: folder} }

// Account is one component's part of a Budget. It is safe for concurrent use.
type Account struct {
	budget        *Budget
	held, spilled atomic.Int64

	lock   sync.Mutex
	spools map[*Spool]bool
}

// Open returns an empty account.
func (b *Budget) Open() *Account { return &Account{budget: b, spools: map[*Spool]bool{}} }

// Share is the most that the account may hold now. It leaves a quarter of what is free to
// those that come later, and is never so small that a component could only crawl.
func (a *Account) Share() int64 {
	b := a.budget
	return max(b.limit/16, (b.limit-(b.used.Load()-a.held.Load()))/4*3)
}

// Take counts more bytes as held, or reports false if they do not fit, and then the
// component spills.
func (a *Account) Take(bytes int64) bool {
	if a.held.Load()+bytes > a.Share() {
		return false
	}
	a.Force(bytes)
	return true
}

// Force counts bytes that must be held whether or not they fit, such as a single batch.
func (a *Account) Force(bytes int64) {
	a.held.Add(bytes)
	a.budget.used.Add(bytes)
}

// Give frees bytes that were taken.
func (a *Account) Give(bytes int64) { a.Force(-bytes) }

// Spilled returns how many bytes the account's spools have written for want of memory.
func (a *Account) Spilled() int64 { return a.spilled.Load() }

// NewSpool returns a spool that stays in memory while the account has room.
func (a *Account) NewSpool() *Spool { return a.add(&Spool{account: a}) }

// NewFile returns a spool that writes every block to its file.
func (a *Account) NewFile() *Spool { return a.add(&Spool{account: a, direct: true}) }

func (a *Account) add(s *Spool) *Spool {
	a.lock.Lock()
	defer a.lock.Unlock()
	a.spools[s] = true
	return s
}

func (a *Account) forget(s *Spool) {
	a.lock.Lock()
	defer a.lock.Unlock()
	delete(a.spools, s)
}

// Close removes the spools that are left, and frees all that is held. Nothing may use the account meanwhile.
func (a *Account) Close() {
	for s := range a.spools {
		s.Close()
	}
	a.Give(a.held.Load())
}
