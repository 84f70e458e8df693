//go:build !amd64

package delimited

import "unicode/utf8"

// classify fills dst from as many whole blocks of data.
func classify(dst []classes, data []byte, quote, delimiter byte) {
	classifyPortable(dst, data, quote, delimiter)
}

// parseShortNumbers leaves every row to the parser.
func parseShortNumbers(_ *shortNumbers, _ []int64, left, rows, _, _ []int32, _ []byte, _ int32) int {
	return copy(left, rows)
}

func appendManyOffsets(dst []int32, marks []uint64) []int32 { return appendOffsets(dst, marks) }

func validText(s string) bool { return utf8.ValidString(s) }
