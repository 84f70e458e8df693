package picture

import (
	"cmp"
	"math"
	"slices"
)

// slot is a place in a layer: for a box, or for an arrow that passes, perhaps with its label.
type slot struct {
	box      *box
	size     point
	up, down []*slot
	layer    int
	order    int
	x        float64 // of its centre
}

type layers [][]*slot

// layer lays out a part as Sugiyama did: rank the boxes, order each layer so that few arrows
// cross, place them, and draw the arrows through the slots that were kept for them.
func (p *part) layer(bendsLeft *int) error {
	rank := p.rank()
	// Labels get a layer of their own, below the boxes that their arrows leave.
	labelled := make([]bool, len(p.boxes))
	for _, a := range p.arrows {
		labelled[rank[a.from]] = labelled[rank[a.from]] || len(a.lines()) > 0
	}
	layerOf := make([]int, len(p.boxes)+1)
	for r := range p.boxes {
		if layerOf[r+1] = layerOf[r] + 1; labelled[r] {
			layerOf[r+1]++
		}
	}
	slots := map[*box]*slot{}
	for _, b := range p.boxes {
		slots[b] = &slot{box: b, size: b.size, layer: layerOf[rank[b]]}
	}
	chains := make([][]*slot, len(p.arrows))
	for i, a := range p.arrows {
		from, to := slots[a.from], slots[a.to]
		if *bendsLeft -= to.layer - from.layer - 1; *bendsLeft < 0 {
			return ErrTooTangled
		}
		chain := []*slot{from}
		for l := from.layer + 1; l < to.layer; l++ {
			chain = append(chain, &slot{layer: l})
		}
		if lines := a.lines(); len(lines) > 0 {
			chain[1].size = labelSize(lines)
		}
		chain = append(chain, to)
		for j, s := range chain[1:] {
			chain[j].down, s.up = append(chain[j].down, s), append(s.up, chain[j])
		}
		chains[i] = chain
	}
	var all layers
	seen := map[*slot]bool{}
	for _, b := range p.boxes {
		all.gather(slots[b], seen)
	}
	all.untangle()
	p.size.x = all.place()
	p.route(all, chains)
	return nil
}

func labelSize(lines []line) point { return measure(lines).plus(point{8, 2}) }

// rank numbers the rows of boxes, so that each arrow leads down. One that closes a circle is reversed.
func (p *part) rank() map[*box]int {
	into, outOf := map[*box][]*arrow{}, map[*box][]*arrow{}
	for _, a := range p.arrows {
		into[a.to] = append(into[a.to], a)
	}
	var sorted []*box
	place := map[*box]int{}
	var visit func(*box)
	visit = func(b *box) {
		if _, seen := place[b]; !seen {
			place[b] = -1
			for _, a := range into[b] {
				visit(a.from)
			}
			place[b], sorted = len(sorted), append(sorted, b)
		}
	}
	for _, b := range p.boxes {
		visit(b)
	}
	clear(into)
	for _, a := range p.arrows {
		if a.reversed = place[a.from] > place[a.to]; a.reversed {
			a.from, a.to, a.tail, a.head = a.to, a.from, a.head, a.tail
		}
		into[a.to], outOf[a.from] = append(into[a.to], a), append(outOf[a.from], a)
	}

	// A wide fan is folded into several rows, so that it fits a screen.
	widest := max(8, int(math.Sqrt(float64(len(sorted)))))
	rank, filled := map[*box]int{}, map[int]int{}
	for _, b := range sorted {
		r := 0
		for _, a := range into[b] {
			r = max(r, rank[a.from]+1)
		}
		for filled[r] >= widest {
			r++
		}
		rank[b] = r
		filled[r]++
	}
	// A box sinks to what it feeds, where that shortens its arrows.
	for _, b := range slices.Backward(sorted) {
		if len(outOf[b]) <= len(into[b]) {
			continue
		}
		r := len(sorted)
		for _, a := range outOf[b] {
			r = min(r, rank[a.to]-1)
		}
		if filled[r] < widest {
			filled[rank[b]]--
			filled[r]++
			rank[b] = r
		}
	}
	return rank
}

// gather adds slots depth first, which draws a tree without crossings and in the order it was given.
func (all *layers) gather(s *slot, seen map[*slot]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	for len(*all) <= s.layer {
		*all = append(*all, nil)
	}
	s.order = len((*all)[s.layer])
	(*all)[s.layer] = append((*all)[s.layer], s)
	for _, next := range s.down {
		all.gather(next, seen)
	}
}

// sweep visits the layers downwards in even rounds and upwards in odd ones, with the side just visited.
func (all layers) sweep(round int, visit func(layer []*slot, side func(*slot) []*slot)) {
	for i := range all {
		if round%2 == 0 {
			visit(all[i], func(s *slot) []*slot { return s.up })
		} else {
			visit(all[len(all)-1-i], func(s *slot) []*slot { return s.down })
		}
	}
}

// untangle sorts each layer by the mean place of each slot's neighbours, and keeps the best round.
func (all layers) untangle() {
	snapshot := func() (copied layers) {
		for _, layer := range all {
			copied = append(copied, slices.Clone(layer))
		}
		return copied
	}
	best, fewest := snapshot(), all.crossings()
	for round := 0; round < 12 && fewest > 0; round++ {
		all.sweep(round, func(layer []*slot, side func(*slot) []*slot) {
			var movable []*slot
			for _, s := range layer {
				if s.x = 0; len(side(s)) > 0 {
					movable = append(movable, s)
				}
				for _, n := range side(s) {
					s.x += float64(n.order) / float64(len(side(s)))
				}
			}
			slices.SortStableFunc(movable, func(a, b *slot) int { return cmp.Compare(a.x, b.x) })
			for i, s := range layer {
				if len(side(s)) > 0 {
					layer[i], movable = movable[0], movable[1:]
				}
				layer[i].order = i
			}
		})
		if count := all.crossings(); count < fewest {
			best, fewest = snapshot(), count
		}
	}
	copy(all, best)
	for _, layer := range all {
		for i, s := range layer {
			s.order = i
		}
	}
}

func (all layers) crossings() (count int) {
	for _, layer := range all {
		var ends []int // sorted
		for _, s := range layer {
			for _, n := range s.down {
				i, _ := slices.BinarySearch(ends, n.order+1)
				count += len(ends) - i
			}
			for _, n := range s.down {
				i, _ := slices.BinarySearch(ends, n.order+1)
				ends = slices.Insert(ends, i, n.order)
			}
		}
	}
	return count
}
