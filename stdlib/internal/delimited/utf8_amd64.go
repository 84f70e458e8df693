package delimited

import (
	"unicode/utf8"

	"golang.org/x/sys/cpu"
)

// pairFaults is the method of Keiser and Lemire. Each bit stands for one way in which two
// neighbouring bytes break UTF-8, and is set in all three tables for just those pairs. The
// tables go by the first byte's upper and lower half, and by the second's upper half.
var pairFaults = func() (tables [3][16]byte) {
	// Each is a set of halves: bit n is set if the half may be n.
	const every, ascii, continuing, leading = 0xffff, 0x00ff, 0x0f00, 0xf000
	for bit, halves := range [8][3]uint16{
		{leading, every, ascii | leading}, // a sequence is cut short
		{ascii, every, continuing},        // it has no start
		{1 << 0xc, 0x0003, continuing},    // C0 and C1 are overlong
		{1 << 0xe, 1 << 0x0, 0x0300},      // so is E0 before 80 to 9F
		{1 << 0xe, 1 << 0xd, 0x0c00},      // ED before A0 to BF is a surrogate
		{1 << 0xf, 0xfff0, 0x0e00},        // F4 and up before 90 to BF is too large
		{1 << 0xf, 0xffe1, 0x0100},        // before 80 to 8F, F0 is overlong and F5 and up too large
		{continuing, every, continuing},   // right only as a third or fourth byte, and then required
	} {
		for table, set := range halves {
			for half := range tables[table] {
				tables[table][half] |= byte(set>>half&1) << bit
			}
		}
	}
	return tables
}()

// validText is utf8.ValidString, which is slow on text that is mostly not ASCII.
func validText(s string) bool {
	const step, behind = 32, utf8.UTFMax - 1
	if len(s) < 2*step || !cpu.X86.HasAVX2 {
		return utf8.ValidString(s)
	}
	end := behind + (len(s)-behind)/step*step
	head, tail := behind, end-1
	for head < 2*behind && !utf8.RuneStart(s[head]) {
		head++
	}
	for tail > end-utf8.UTFMax && !utf8.RuneStart(s[tail]) {
		tail--
	}
	return utf8.ValidString(s[:head]) && utf8.ValidString(s[tail:]) && followsWellAVX2(s[:end], &pairFaults)
}

// followsWellAVX2 holds each byte but the first three against those before it, 32 at a time.
//
//go:noescape
func followsWellAVX2(s string, faults *[3][16]byte) bool
