package delimited

import (
	"math/bits"
	"slices"
	"strings"

	"pkgflow/runtime/vec"
)

// structure marks the bytes of a text that matter, in a word for each block.
type structure struct {
	// separators has each CR and LF outside quotes, and the last byte of each such delimiter.
	separators []uint64
	// recordEnds has the first byte of each line break outside quotes.
	recordEnds []uint64
	// oddities has what makes a record need a closer look: a line break inside quotes, a
	// doubled quote, and text after a closing quote.
	oddities   []uint64
	nonASCII   []uint64
	lineBreaks int64
}

// carry is what a block must know of the text before it.
type carry struct {
	inQuotes uint64 // all ones or all zeros
	// These are 1 if the last byte was a separator or a quote; a closing quote; a CR.
	mayOpen, closed, cr uint64
}

// scan marks a text that starts with a record. It overwrites the rest of the last block,
// for which data must have the capacity.
func (s *structure) scan(data []byte, d dialect) {
	blocks := blocksFor(len(data))
	padded := data[:blocks*blockSize]
	clear(padded[len(data):])
	s.resize(blocks)
	s.lineBreaks = 0

	quote := byte('\n') // without a quote, any byte will do that is masked out below
	var useQuotes uint64
	if d.quote != "" {
		quote, useQuotes = d.quote[0], ^uint64(0)
	}
	var tile [64]classes
	before, delimiterEnd := carry{mayOpen: 1}, 0
	for first := 0; first < blocks; first += len(tile) {
		found := tile[:min(len(tile), blocks-first)]
		classify(found, padded[first*blockSize:], quote, d.delimiter[len(d.delimiter)-1])
		if len(d.delimiter) > 1 {
			delimiterEnd = keepWholeDelimiters(found, vec.View(data), first*blockSize, d.delimiter, delimiterEnd)
		}
		before = s.resolve(first, found, useQuotes, before)
	}
}

func blocksFor(bytes int) int { return (bytes + blockSize - 1) / blockSize }

func (s *structure) resize(blocks int) {
	for _, marks := range [...]*[]uint64{&s.separators, &s.recordEnds, &s.oddities, &s.nonASCII} {
		*marks = resized(*marks, blocks)
	}
}

func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, n-len(s))
	}
	return s[:n]
}

// keepWholeDelimiters unmarks each byte that only looks like the end of a delimiter of
// several bytes. It takes and returns the offset after the latest real one.
func keepWholeDelimiters(found []classes, text string, offset int, delimiter string, latest int) int {
	for i := range found {
		for m := found[i].delimiter; m != 0; m &= m - 1 {
			end := offset + i*blockSize + bits.TrailingZeros64(m) + 1
			if strings.HasSuffix(text[latest:end], delimiter) {
				latest = end
			} else {
				found[i].delimiter &^= m & -m
			}
		}
	}
	return latest
}

// resolve tells what is inside quotes from what is not. Quotes open and close in turn, so
// their running parity says so, but for strays as in `5" pipe`. The first of those shows
// as an opening quote in the middle of a field; it is dropped, and the parity taken again.
func (s *structure) resolve(first int, found []classes, useQuotes uint64, c carry) carry {
	separators, recordEnds := s.separators[first:][:len(found)], s.recordEnds[first:][:len(found)]
	oddities, nonASCII := s.oddities[first:][:len(found)], s.nonASCII[first:][:len(found)]
	lineBreaks := 0
	for i := range found {
		b := &found[i]
		quotes, marks := b.quote&useQuotes, b.delimiter|b.lf|b.cr
		var inside uint64
		for {
			inside = runningParity(quotes) ^ c.inQuotes
			strays := quotes & inside &^ ((marks|quotes)<<1 | c.mayOpen)
			if strays == 0 {
				break
			}
			quotes &^= strays & -strays
		}
		closing, breaks := quotes&^inside, b.cr|b.lf&^(b.cr<<1|c.cr)
		separators[i] = marks &^ inside
		recordEnds[i] = breaks &^ inside
		oddities[i] = breaks&inside | (closing<<1|c.closed)&^marks
		nonASCII[i] = b.nonASCII
		lineBreaks += bits.OnesCount64(breaks)
		c = carry{uint64(int64(inside) >> 63), (marks | quotes) >> 63, closing >> 63, b.cr >> 63}
	}
	s.lineBreaks += int64(lineBreaks)
	return c
}

// runningParity sets each bit to the parity of those up to it.
func runningParity(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// lastRecordEnd returns the offset of the last record's line break, or -1.
func (s *structure) lastRecordEnd() int {
	for i, m := range slices.Backward(s.recordEnds) {
		if m != 0 {
			return i*blockSize + bits.Len64(m) - 1
		}
	}
	return -1
}

// truncate forgets the marks from an offset on.
func (s *structure) truncate(length int) {
	s.resize(blocksFor(length))
	if used := length % blockSize; used > 0 {
		for _, marks := range [...][]uint64{s.separators, s.recordEnds, s.oddities, s.nonASCII} {
			marks[len(marks)-1] &= 1<<used - 1
		}
	}
}

// validUTF8 checks the scanned text, passing over what is ASCII.
func (s *structure) validUTF8(text string) bool {
	marks := s.nonASCII
	for i := 0; i < len(marks); i++ {
		if marks[i] == 0 {
			continue
		}
		start := i*blockSize + bits.TrailingZeros64(marks[i])
		for i+1 < len(marks) && marks[i+1] != 0 {
			i++
		}
		if !validText(text[start : i*blockSize+bits.Len64(marks[i])]) {
			return false
		}
	}
	return true
}
