package fuzzy

import (
	"cmp"
	"fmt"
	"slices"
)

// index finds every text whose similarity to a query reaches a threshold.
//
// A text that may be up to k edits from a match is cut into k+1 pieces. An edit spoils at most one,
// so some piece stands whole in the query, moved by no more than the edits. Looking up those
// substrings therefore misses no match. A hash collision only adds a candidate, and each is verified.
type index struct {
	// edits holds the most edits allowed, by the length of the longer text; pieces is by a text's own.
	edits, pieces [maxLength + 1]int
	blocks        map[string]int32
	entries       []entry
	runes         []rune
	lists         map[uint64]list
	links         []link
}

type entry struct {
	start, end int
	block, row int32
}

// list is a chain of links. The first link is unused, so that 0 ends a chain.
type list struct{ head, count int32 }

type link struct{ entry, next int32 }

// whole stands for a piece's number in the list of all the texts of one length.
const whole = -1

func similarity(edits, longer int) float64 {
	if longer == 0 {
		return 1
	}
	return float64(longer-edits) / float64(longer)
}

func newIndex(least float64) (*index, error) {
	if !validSimilarity(least) {
		return nil, fmt.Errorf("min_similarity is %v; it must be above 0 and at most 1", least)
	}
	x := &index{blocks: map[string]int32{}, lists: map[uint64]list{}, links: make([]link, 1)}
	for n := range x.edits {
		for x.edits[n] < n && similarity(x.edits[n]+1, n) >= least {
			x.edits[n]++
		}
		for m := n - x.edits[n]; m <= n; m++ {
			x.pieces[m] = max(x.pieces[m], x.edits[n]+1)
		}
	}
	return x, nil
}

func hash(block int32, length, piece int, text []rune) uint64 {
	const prime = 0x9E3779B97F4A7C15
	h := (uint64(block)<<32 | uint64(length)<<16 | uint64(piece+1)) * prime
	for _, r := range text {
		h = (h ^ h>>29 ^ uint64(r)) * prime
	}
	return h
}

// cut returns the bounds of a piece. It is empty if the text has fewer characters than pieces.
func (x *index) cut(length, piece int) (from, to int) {
	return piece * length / x.pieces[length], (piece + 1) * length / x.pieces[length]
}

// cost is about the bytes that add takes, with the slack of growing slices and maps.
func (x *index) cost(block []byte, text []rune) int {
	return 48 + len(block) + 6*len(text) + 48*(x.pieces[len(text)]+1)
}

func (x *index) add(block []byte, text []rune, row int32) {
	id, ok := x.blocks[string(block)]
	if !ok {
		id = int32(len(x.blocks))
		x.blocks[string(block)] = id
	}
	x.entries = append(x.entries, entry{len(x.runes), len(x.runes) + len(text), id, row})
	x.runes = append(x.runes, text...)
	x.link(hash(id, len(text), whole, nil))
	for piece := range x.pieces[len(text)] {
		from, to := x.cut(len(text), piece)
		x.link(hash(id, len(text), piece, text[from:to]))
	}
}

func (x *index) link(key uint64) {
	l := x.lists[key]
	x.links = append(x.links, link{int32(len(x.entries) - 1), l.head})
	x.lists[key] = list{int32(len(x.links) - 1), l.count + 1}
}

type match struct {
	row        int32
	similarity float64
}

// searcher is one worker's scratch space.
type searcher struct {
	*index
	candidates []int32
	matches    []match
	costs      []int
}

// search returns the matches, the most similar first, and among equals the earliest row.
func (s *searcher) search(block []byte, text []rune) []match {
	id, ok := s.blocks[string(block)]
	if !ok {
		return nil
	}
	s.candidates, s.matches = s.candidates[:0], s.matches[:0]
	n := len(text)
	for m := n - s.edits[n]; m <= maxLength && m-n <= s.edits[m]; m++ {
		s.collect(id, text, m)
	}
	slices.Sort(s.candidates)
	s.candidates = slices.Compact(s.candidates)
	for _, i := range s.candidates {
		e := s.entries[i]
		longer := max(n, e.end-e.start)
		if d := s.distance(text, s.runes[e.start:e.end], s.edits[longer]); d <= s.edits[longer] && e.block == id {
			s.matches = append(s.matches, match{e.row, similarity(d, longer)})
		}
	}
	slices.SortFunc(s.matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.similarity, a.similarity), cmp.Compare(a.row, b.row))
	})
	return s.matches
}

// collect adds the candidates of length m.
func (s *searcher) collect(block int32, text []rune, m int) {
	n := len(text)
	k := s.edits[max(n, m)]
	all := s.lists[hash(block, m, whole, nil)]
	if int(all.count) <= k+1 || s.pieces[m] > m {
		s.follow(all)
		return
	}
	// Any k+1 pieces will do. A shift costs edits before the piece, and the rest of n-m after it.
	for piece := range k + 1 {
		from, to := s.cut(m, piece)
		for shift := max(-k, -from); shift <= min(k, n-to); shift++ {
			if abs(shift)+abs(n-m-shift) <= k {
				s.follow(s.lists[hash(block, m, piece, text[from+shift:to+shift])])
			}
		}
	}
}

func (s *searcher) follow(l list) {
	for at := l.head; at != 0; at = s.links[at].next {
		s.candidates = append(s.candidates, s.links[at].entry)
	}
}

func abs(n int) int { return max(n, -n) }

// distance returns the Levenshtein distance, or some number above limit if it is more than that.
func (s *searcher) distance(a, b []rune, limit int) int {
	if abs(len(a)-len(b)) > limit {
		return limit + 1
	}
	s.costs = s.costs[:0]
	for j := range len(b) + 1 {
		s.costs = append(s.costs, j)
	}
	costs := s.costs
	for i, r := range a {
		// Only cells within limit of the diagonal can lie on a short enough path.
		first, last := max(0, i-limit), min(len(b), i+limit+1)
		diagonal, least := costs[first], i+1
		costs[first] = i + 1
		for j := first; j < last; j++ {
			if r != b[j] {
				diagonal++
			}
			diagonal, costs[j+1] = costs[j+1], min(diagonal, costs[j]+1, costs[j+1]+1)
			least = min(least, costs[j+1])
		}
		if least > limit {
			return least
		}
	}
	return costs[len(b)]
}
