package control

import (
	"context"
	"fmt"
	"hash/fnv"

	"pkgflow/runtime/dialect"
	"pkgflow/runtime/internal/ledger"
)

// evictEarlier ends the sessions of a step's earlier attempts. A worker that is paused or cut off
// keeps its own, and with it the locks on the progress row and on the rows that it has not committed.
func (g *guard) evictEarlier(ctx context.Context, c *connection, row *ledger.Row, warn func(code, message string)) error {
	r := g.frame.runner
	evicter, can := g.session.(dialect.Evicter)
	if !can || !r.Spread {
		return nil
	}
	label := func(epoch int) int64 {
		hash := fnv.New64a()
		// Not the database's identity: each worker may have its own address for it, and its own login.
		fmt.Fprintf(hash, "%s %q %q %d", row.Run, row.Step, row.Target, epoch)
		return int64(hash.Sum64() >> 1)
	}
	for epoch := max(1, row.Epoch-mostTakers); epoch < row.Epoch; epoch++ {
		if err := evicter.Evict(ctx, label(epoch)); err != nil {
			warn(codeQueue, fmt.Sprintf("a lost worker still has a session on %s, which this login may not end: %v; "+
				"the step may wait for its locks until that session is ended, or the worker wakes", c.name, err))
		}
	}
	if r.guest == nil {
		return nil
	}
	if err := evicter.Label(ctx, label(row.Epoch)); err != nil {
		return err
	}
	// A successor that came before the label has not evicted this session.
	return r.confirm()
}
