package control

import (
	"container/heap"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/eval"
)

// waits orders the iterations of a foreach by its `key` and `waits_for`. It counts them from 0.
type waits struct {
	loop *frame
	keys []string // as messages spell them
	// needs has the iterations that each waits for, and waiters those that wait for it.
	needs, waiters [][]int

	mutex   sync.Mutex
	changed sync.Cond
	// open counts what each still waits for, and is skipped for one that will not run.
	open    []int
	ready   earliest
	running int
}

const skipped = -1

// itemView is what `key` and `waits_for` see: the names around the loop, and one item.
type itemView struct {
	*view
	ref  ir.Ref
	item types.Value
}

func (v itemView) Value(e *ir.Expr) (types.Value, error) {
	if e.Op == ir.Read && e.Ref == v.ref {
		return v.item, nil
	}
	return v.view.Value(e)
}

// keysOf evaluates an option for each item, and spells the key or the keys that it gives.
func (f *frame) keysOf(option string, items []types.Value) ([][]string, error) {
	e, at := ir.Find(f.step.Options, option).Value, f.view()
	ref, all := ir.Ref{Scope: f.step.Path, Name: itemOf(f.step).Name}, make([][]string, len(items))
	for i, item := range items {
		// A view remembers what it has computed, so each item needs its own.
		value, err := eval.Value(itemView{&view{frame: f, moment: at.moment, now: at.now}, ref, item}, e)
		if err != nil {
			return nil, errorAt(e.Pos, "%s of item %d: %w", option, i+1, err)
		}
		keys, t := []types.Value{value}, e.Type
		if t.Kind == types.List {
			keys, t = value.Items, *t.Elem
		}
		for _, key := range keys {
			if !key.Null {
				all[i] = append(all[i], string(convert.EncodeJSON(key, t)))
			}
		}
	}
	return all, nil
}

// newWaits returns nil for a loop whose iterations wait for nothing.
func (f *frame) newWaits(items []types.Value) (*waits, error) {
	given := ir.Find(f.step.Options, "waits_for")
	if given == nil {
		return nil, nil
	}
	keys, err := f.keysOf("key", items)
	if err != nil {
		return nil, err
	}
	named, err := f.keysOf("waits_for", items)
	if err != nil {
		return nil, err
	}
	w := &waits{loop: f, keys: slices.Concat(keys...), needs: make([][]int, len(items)), waiters: make([][]int, len(items)), open: make([]int, len(items))}
	w.changed.L = &w.mutex
	places := make(map[string]int, len(items))
	for i, key := range w.keys {
		if first, twice := places[key]; twice {
			return nil, errorAt(ir.Find(f.step.Options, "key").Pos, "items %d and %d both have the key %s; give each a key of its own", first+1, i+1, key)
		}
		places[key] = i
	}
	for i, names := range named {
		for _, name := range names {
			first, known := places[name]
			if !known {
				return nil, errorAt(given.Pos, "%s waits for %s, and no item has that key; add the item, or take it out of waits_for", w.keys[i], name)
			}
			w.needs[i], w.waiters[first] = append(w.needs[i], first), append(w.waiters[first], i)
		}
		if w.open[i] = len(names); len(names) == 0 {
			w.ready = append(w.ready, i) // in order, which is a heap
		}
	}
	if cycle := w.cycle(); cycle != nil {
		return nil, errorAt(given.Pos, "the iterations form a cycle, in which each waits for the next: %s; take one of these out of waits_for", w.spell(cycle))
	}
	return w, nil
}

// cycle returns iterations of which each waits for the next and the last for the first, or nil.
func (w *waits) cycle() []int {
	open := slices.Clone(w.open)
	for free := slices.Clone(w.ready); len(free) > 0; free = free[1:] {
		for _, waiter := range w.waiters[free[0]] {
			if open[waiter]--; open[waiter] == 0 {
				free = append(free, waiter)
			}
		}
	}
	at := slices.IndexFunc(open, func(count int) bool { return count > 0 })
	if at < 0 {
		return nil
	}
	// Each that is stuck waits for another, so following those comes round.
	var trail []int
	for seen := map[int]bool{}; !seen[at]; {
		seen[at], trail = true, append(trail, at)
		at = w.needs[at][slices.IndexFunc(w.needs[at], func(first int) bool { return open[first] > 0 })]
	}
	return trail[slices.Index(trail, at):]
}

func (w *waits) spell(cycle []int) string {
	const most = 12
	var text strings.Builder
	for _, i := range cycle[:min(len(cycle), most)] {
		text.WriteString(w.keys[i] + " → ")
	}
	if len(cycle) > most {
		fmt.Fprintf(&text, "%d more → ", len(cycle)-most)
	}
	return text.String() + w.keys[cycle[0]]
}

// take waits until an iteration may start, and returns its number. It reports false once none ever will.
func (w *waits) take() (number int, ok bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for len(w.ready) == 0 && w.running > 0 {
		w.changed.Wait()
	}
	if len(w.ready) == 0 {
		return 0, false
	}
	w.running++
	return heap.Pop(&w.ready).(int) + 1, true
}

// end frees those that waited for an iteration, or skips them.
func (w *waits) end(number int, result event.Result) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	defer w.changed.Signal()
	w.running--
	if result == event.Failed {
		w.skipAfter(number - 1)
	}
	if !meets(result, ir.Success) {
		return
	}
	for _, waiter := range w.waiters[number-1] {
		if w.open[waiter] == skipped {
			continue
		}
		if w.open[waiter]--; w.open[waiter] == 0 {
			heap.Push(&w.ready, waiter)
		}
	}
}

func (w *waits) skipAfter(failed int) {
	for pending, why := []int{failed}, "failed"; len(pending) > 0; pending, why = pending[1:], "is skipped" {
		for _, waiter := range w.waiters[pending[0]] {
			if w.open[waiter] == skipped {
				continue
			}
			w.open[waiter], pending = skipped, append(pending, waiter)
			w.loop.emit(event.Event{
				Kind: event.Message, Level: event.Info,
				Message: fmt.Sprintf("iteration %d, %s, is skipped: it waits for %s, which %s", waiter+1, w.keys[waiter], w.keys[pending[0]], why),
			})
		}
	}
}

// earliest is a heap of places in a list.
type earliest []int

func (e *earliest) Len() int           { return len(*e) }
func (e *earliest) Less(i, j int) bool { return (*e)[i] < (*e)[j] }
func (e *earliest) Swap(i, j int)      { (*e)[i], (*e)[j] = (*e)[j], (*e)[i] }
func (e *earliest) Push(place any)     { *e = append(*e, place.(int)) }

func (e *earliest) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}
