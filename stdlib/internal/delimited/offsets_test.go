package delimited

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestOffsetsAreThoseOfTheMarks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marks, want := rapid.SliceOf(rapid.Uint64()).Draw(t, "marks"), []int32{-1}
		for at := range len(marks) * blockSize {
			if marks[at/blockSize]>>(at%blockSize)&1 == 1 {
				want = append(want, int32(at))
			}
		}
		few, many := appendOffsets([]int32{-1}, marks), appendManyOffsets([]int32{-1}, marks)
		if !slices.Equal(few, want) || !slices.Equal(many, want) {
			t.Fatalf("got %v and %v, want %v", few, many, want)
		}
	})
}
