package delimited

// parseShortNumbers sets out for each of rows whose cell has the form, lists the others in
// left, and counts those. It checks no bounds, and loads up to a word past a cell's start.
// Written in Go, the loop runs out of registers and is no faster than the parser.
//
//go:noescape
func parseShortNumbers(form *shortNumbers, out []int64, left, rows, firsts, separators []int32, data []byte, overhang int32) int
