package sqlkinds

import (
	"context"
	"fmt"
	"sync"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// parallelRows deals the ranges out to its sessions in turn, and takes their rows back in the
// same turn. A session waits when it is a range ahead, which bounds the memory.
type parallelRows struct {
	*rangePlan
	ctx     context.Context
	stop    context.CancelCauseFunc
	readers sync.WaitGroup
	queues  []chan *parcel
	spare   sync.Pool
	current int // the range that is being taken
}

// parcel is one batch of a range. An empty one ends it.
type parcel struct {
	batch  *vec.Batch
	faults vec.Faults
}

func readAtOnce(flow plugin.Flow, plan *rangePlan, sessions int, rowsAhead int64) *parallelRows {
	const mostBatchesAhead = 1 << 16
	r := &parallelRows{rangePlan: plan}
	r.ctx, r.stop = context.WithCancelCause(flow)
	r.spare.New = func() any {
		b := vec.NewBatch(plan.columns)
		b.Origin = &vec.Origin{}
		return &parcel{batch: b}
	}
	for first := range sessions {
		queue := make(chan *parcel, min(rowsAhead/int64(flow.BatchRows()), mostBatchesAhead)+2)
		r.queues = append(r.queues, queue)
		r.readers.Go(func() {
			if err := r.readEvery(first, sessions, flow.BatchRows(), queue); err != nil {
				r.stop(err)
			}
		})
	}
	return r
}

func (r *parallelRows) readEvery(first, step, batchRows int, queue chan<- *parcel) error {
	session, err := r.db.Open(r.ctx, true)
	if err != nil {
		return fmt.Errorf("opening session %d of %d: %w", first+1, step, err)
	}
	defer session.Close()
	rows := &rangeRows{rangePlan: r.rangePlan, ctx: r.ctx, on: session}
	defer rows.Close()
	for i := first; i < len(r.ranges); i += step {
		rows.left = r.ranges[i : i+1]
		for len(rows.left) > 0 {
			p := r.spare.Get().(*parcel)
			p.faults = p.faults[:0]
			if err := rows.Fetch(p.batch, nil, batchRows, &p.faults); err != nil {
				return err
			}
			select {
			case queue <- p:
			case <-r.ctx.Done():
				return nil
			}
		}
	}
	return nil
}

func (r *parallelRows) Fetch(b *vec.Batch, _ []int, _ int, faults *vec.Faults) error {
	for b.Reset(0); r.current < len(r.ranges); r.current++ {
		select {
		case <-r.ctx.Done():
			return context.Cause(r.ctx)
		case p := <-r.queues[r.current%len(r.queues)]:
			*b, *p.batch = *p.batch, *b
			*faults = append(*faults, p.faults...)
			if r.spare.Put(p); b.Len > 0 {
				return nil
			}
		}
	}
	return nil
}

func (r *parallelRows) Close() error {
	r.stop(nil)
	r.readers.Wait()
	return nil
}
