package picture

import (
	"cmp"
	"math"
	"slices"
)

// distance is the least between the centres of two neighbours in a layer.
func distance(a, b *slot) float64 {
	gap := spacing
	switch {
	case a.box == nil && b.box == nil:
		gap = 9
	case a.box == nil || b.box == nil:
		gap = 16
	}
	return (a.size.x+b.size.x)/2 + gap
}

// pull is how hard two joined slots try to line up: most along a long arrow, which should be straight.
func pull(a, b *slot) float64 {
	switch {
	case a.box == nil && b.box == nil:
		return 8
	case len(a.down) == 1 && len(b.up) == 1 && a.layer < b.layer, len(b.down) == 1 && len(a.up) == 1 && b.layer < a.layer:
		return 4
	}
	return 1
}

// place gives each slot its x, and returns the width of them all.
func (all layers) place() float64 {
	for _, layer := range all {
		for _, s := range layer {
			s.x = 0
		}
		settle(layer, func(*slot) []*slot { return nil })
	}
	for round := range 4 {
		all.sweep(round, settle)
	}
	for round := range 40 {
		all.sweep(round, func(layer []*slot, _ func(*slot) []*slot) {
			settle(layer, func(s *slot) []*slot { return slices.Concat(s.up, s.down) })
		})
	}
	all.straighten()
	left, right := math.Inf(1), math.Inf(-1)
	for _, s := range slices.Concat(all...) {
		left, right = min(left, s.x-s.size.x/2), max(right, s.x+s.size.x/2)
	}
	for _, s := range slices.Concat(all...) {
		s.x -= left
	}
	return right - left
}

// settle moves a layer's slots as near to their neighbours as their order allows. Slots that
// would overlap are pooled, and move as one.
func settle(layer []*slot, neighbours func(*slot) []*slot) {
	type pool struct {
		first       int
		sum, weight float64
	}
	var pools []pool
	offsets := make([]float64, len(layer))
	for i, s := range layer {
		if i > 0 {
			offsets[i] = offsets[i-1] + distance(layer[i-1], s)
		}
		const inertia = 0.001
		p := pool{i, inertia * (s.x - offsets[i]), inertia}
		for _, n := range neighbours(s) {
			p.sum, p.weight = p.sum+pull(s, n)*(n.x-offsets[i]), p.weight+pull(s, n)
		}
		for n := len(pools) - 1; n >= 0 && pools[n].sum/pools[n].weight > p.sum/p.weight; n-- {
			p, pools = pool{pools[n].first, pools[n].sum + p.sum, pools[n].weight + p.weight}, pools[:n]
		}
		pools = append(pools, p)
	}
	end := len(layer)
	for _, p := range slices.Backward(pools) {
		for i := p.first; i < end; i++ {
			layer[i].x = p.sum/p.weight + offsets[i]
		}
		end = p.first
	}
}

// straighten stands runs of slots on one vertical line, for as far down as their neighbours leave room.
func (all layers) straighten() {
	done := map[*slot]bool{}
	for _, s := range slices.Concat(all...) {
		if done[s] {
			continue
		}
		low, high := all.room(s)
		run, sum := []*slot{s}, s.x
		for len(s.down) == 1 && len(s.down[0].up) == 1 {
			s = s.down[0]
			l, h := all.room(s)
			if max(low, l) > min(high, h) {
				break
			}
			low, high, run, sum = max(low, l), min(high, h), append(run, s), sum+s.x
		}
		x := sum / float64(len(run))
		if first := run[0]; len(first.up) == 1 && math.Abs(first.up[0].x-x) < spacing {
			x = first.up[0].x
		}
		for _, member := range run {
			member.x, done[member] = max(low, min(x, high)), true
		}
	}
}

func (all layers) room(s *slot) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	layer := all[s.layer]
	if s.order > 0 {
		low = layer[s.order-1].x + distance(layer[s.order-1], s)
	}
	if s.order+1 < len(layer) {
		high = layer[s.order+1].x - distance(s, layer[s.order+1])
	}
	return low, high
}

// route stacks the layers, and gives each arrow its course. An arrow runs straight down within
// a layer and bends only between two, so it never passes through a box of its own group.
func (p *part) route(all layers, chains [][]*slot) {
	tops, bottoms := make([]float64, len(all)), make([]float64, len(all))
	isLabels := func(l int) bool { return !slices.ContainsFunc(all[l], func(s *slot) bool { return s.box != nil }) }
	for l, layer := range all {
		if l > 0 {
			reach, gap := 0.0, 30.0
			for _, s := range layer {
				for _, n := range s.up {
					reach = max(reach, math.Abs(s.x-n.x))
				}
			}
			if isLabels(l) || isLabels(l-1) {
				gap = 18
			}
			tops[l] = bottoms[l-1] + math.Round(gap+min(reach/7, 80))
		}
		for _, s := range layer {
			bottoms[l] = max(bottoms[l], tops[l]+s.size.y)
			if s.box != nil {
				s.box.at = point{s.x - s.size.x/2, tops[l]}
			}
		}
		p.size.y = bottoms[l]
	}
	leaving, arriving := map[*box][]port{}, map[*box][]port{}
	for i, a := range p.arrows {
		chain := chains[i]
		first, last := chain[0], chain[len(chain)-1]
		tail, tailAt := endOf(a.from, a.tail)
		head, headAt := endOf(a.to, a.head)
		a.course = []point{tailAt.plus(point{tail.size.x / 2, tail.size.y}), {y: bottoms[first.layer]}}
		for _, s := range chain[1 : len(chain)-1] {
			a.course = append(a.course, point{s.x, tops[s.layer]}, point{s.x, bottoms[s.layer]})
		}
		a.course = append(a.course, point{y: tops[last.layer]}, headAt.plus(point{x: head.size.x / 2}))
		a.labelAt = point{chain[1].x, (tops[chain[1].layer] + bottoms[chain[1].layer]) / 2}
		leaving[tail] = append(leaving[tail], port{a.course[:2], a.course[0].x, chain[1].x})
		arriving[head] = append(arriving[head], port{a.course[len(a.course)-2:], headAt.x + head.size.x/2, chain[len(chain)-2].x})
	}
	for _, side := range []map[*box][]port{leaving, arriving} {
		for b, ports := range side {
			spread(ports, b.size.x-2*padding)
		}
	}
}

// endOf returns the innermost of some nested boxes, with its corner as the outermost one's is measured.
func endOf(b *box, inner []*box) (*box, point) {
	at := b.at
	for _, b = range inner {
		at = at.plus(b.at)
	}
	return b, at
}

// port is where an arrow meets a box.
type port struct {
	points         []point
	centre, toward float64
}

// spread gives the arrows on one side of a box a place each, in the order in which they part.
func spread(ports []port, width float64) {
	slices.SortStableFunc(ports, func(a, b port) int { return cmp.Compare(a.toward, b.toward) })
	step := min(width/float64(len(ports)), 28)
	for i, p := range ports {
		x := p.centre + step*(float64(i)-float64(len(ports)-1)/2)
		if math.Abs(p.toward-x) < min(step/2, width/2) { // a slight bend looks like a mistake
			x = p.toward
		}
		p.points[0].x, p.points[1].x = x, x
	}
}
