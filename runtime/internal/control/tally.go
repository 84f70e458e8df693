package control

import (
	"context"
	"sync/atomic"
)

// tally counts the failures of a container's children, or of a loop's iterations.
type tally struct {
	limit int64
	count atomic.Int64
	first atomic.Pointer[error]
}

func newTally(limit int64) *tally { return &tally{limit: limit} }

// add counts a failure, and reports whether the container has now failed.
func (t *tally) add(err error) (fatal bool) {
	t.first.CompareAndSwap(nil, &err)
	return t.count.Add(1) >= t.limit && t.limit > 0
}

func (t *tally) failed() bool { return t.limit > 0 && t.count.Load() >= t.limit }

// verdict is the container's error, once all its children have ended.
func (t *tally) verdict(ctx context.Context) error {
	if t.failed() {
		return &reported{*t.first.Load()}
	}
	return context.Cause(ctx)
}
