package control

import (
	"context"
	"slices"
	"sync"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
)

// listName is where a loop keeps its list among the initial values.
const listName = ""

// next tells whether an iteration, counted from 1, is to run, and gives its item.
type next func(number int) (item types.Value, more bool, err error)

func (f *frame) loop(ctx context.Context) error {
	advance, order, err := f.iterator(ctx)
	if err != nil {
		return err
	}
	limit := int64(1)
	if f.options.Parallel != nil {
		limit = *f.options.Parallel
	}
	failures := newTally(f.options.MaxErrors)
	slots := make(chan struct{}, limit)
	var running sync.WaitGroup
	for number, ready := 1, true; ; number++ {
		slots <- struct{}{}
		if order != nil {
			number, ready = order.take()
		}
		if !ready || ctx.Err() != nil || failures.failed() && !f.options.KeepGoing {
			break
		}
		item, more, nextErr := advance(number)
		if err = nextErr; !more {
			break
		}
		iteration := f.below(f.step, f.node.Iteration(number))
		iteration.scoped, iteration.iteration, iteration.item = true, number, item
		iteration.iterations = append(slices.Clip(f.iterations), number)
		running.Go(func() {
			result, _ := iteration.run(ctx, failures, nil) // the tally has the error
			if order != nil {
				order.end(iteration.iteration, result)
			}
			<-slots
		})
	}
	running.Wait()
	f.countFailures(failures)
	if err != nil {
		return err
	}
	return failures.verdict(ctx)
}

// iterator gives no order where the iterations start one after another.
func (f *frame) iterator(ctx context.Context) (next, *waits, error) {
	if once := f.onlyIteration(); once != nil {
		return once, nil, nil
	}
	if f.step.Form == ir.While {
		return f.whileHolds, nil, nil
	}
	items, err := f.list(ctx)
	if err != nil {
		return nil, nil, err
	}
	order, err := f.newWaits(items)
	return func(number int) (types.Value, bool, error) {
		if number > len(items) {
			return types.Value{}, false, nil
		}
		return items[number-1], true, nil
	}, order, err
}

// An iteration that had started is not asked about again: the variables have moved on.
func (f *frame) whileHolds(number int) (types.Value, bool, error) {
	if started := f.node.Iteration(number).Record().Started; started || f.node.Record().Result != "" {
		return types.Value{}, started, nil
	}
	holds, err := f.view().Eval(f.step.Loop)
	if err != nil {
		return types.Value{}, false, errorAt(f.step.Loop.Pos, "the loop's condition: %w", err)
	}
	f.node.Iteration(number).Change(func(r *journal.Record) { r.Started = holds.True() })
	return types.Value{}, holds.True(), nil
}

func (f *frame) list(ctx context.Context) ([]types.Value, error) {
	over, origin := f.step.Loop, f.view().origin(f.step.Loop, ir.Param)
	saved, ok := f.node.Record().Initial[listName]
	if ok && saved.Origin != origin {
		if ok = hasBegun(f.node); ok && !saved.Value.Type.Equal(over.Type) {
			return nil, errorAt(over.Pos, "the list was a %s when the run stopped; change it back, or use --restart", saved.Value.Type)
		}
		if ok {
			f.warn(ctx, codeCheckpoint, "the loop's list has been edited or its parameters changed, but it goes on with the one that it had begun; use --restart for the new one")
		}
	}
	if ok {
		return saved.Value.Value.Items, nil
	}
	list, err := f.view().Eval(over)
	if err != nil {
		return nil, errorAt(over.Pos, "the loop's list: %w", err)
	}
	f.saveInitial(listName, origin, types.Typed{Type: over.Type, Value: list})
	return list.Items, nil
}

// hasBegun reports whether anything below a node has finished, or may have committed rows.
func hasBegun(node *journal.Node) bool {
	return len(node.Select(func(r *journal.Record) bool {
		return r.Result == event.Succeeded || r.Committed != "" || r.Seal != nil
	})) > 0
}
