package fuzzy

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func plainDistance(a, b []rune) int {
	above := make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := range a {
		row := []int{i + 1}
		for j := range b {
			change := 1
			if a[i] == b[j] {
				change = 0
			}
			row = append(row, min(above[j]+change, above[j+1]+1, row[j]+1))
		}
		above = row
	}
	return above[len(b)]
}

func draw(random *rand.Rand, letters []rune, n int) []rune {
	text := make([]rune, n)
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return text
}

func TestIndexFindsWhatAllPairsDo(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 2)), []rune("abcé漢")
	for _, least := range []float64{0.05, 0.3, 0.5, 2.0 / 3, 0.7, 0.75, 0.8, 0.9, 1} {
		x, err := newIndex(least)
		if err != nil {
			t.Fatal(err)
		}
		texts := make([][]rune, 300)
		for i := range texts {
			texts[i] = draw(random, letters, random.IntN(18))
			if i > 20 {
				texts[i] = slices.Clone(texts[random.IntN(i)])
				for range random.IntN(4) {
					at := random.IntN(len(texts[i]) + 1)
					texts[i] = slices.Replace(texts[i], at, min(at+random.IntN(2), len(texts[i])), draw(random, letters, random.IntN(2))...)
				}
			}
			x.add([]byte{byte(i % 2)}, texts[i], int32(i))
		}
		s := searcher{index: x}
		for _, query := range texts {
			var want []match
			for i := 0; i < len(texts); i += 2 {
				if alike := similarity(plainDistance(query, texts[i]), max(len(query), len(texts[i]))); alike >= least {
					want = append(want, match{int32(i), alike})
				}
			}
			slices.SortStableFunc(want, func(a, b match) int { return cmp.Compare(b.similarity, a.similarity) })
			if got := s.search([]byte{0}, query); !slices.Equal(got, want) {
				t.Fatalf("%q at %v: got %v, want %v", string(query), least, got, want)
			}
		}
	}
}

func TestIndexTriesFewPairs(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(3, 4)), []rune("abcdefghijklmnopqrstuvwxyz")
	x, err := newIndex(0.8)
	if err != nil {
		t.Fatal(err)
	}
	for i := range int32(20_000) {
		x.add(nil, draw(random, letters, 12+random.IntN(10)), i)
	}
	s := searcher{index: x}
	if s.search(nil, draw(random, letters, 16)); len(s.candidates) > 200 {
		t.Errorf("%d of 20,000 texts were tried", len(s.candidates))
	}
}
