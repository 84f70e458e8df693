package console

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Counted writes "1 row" or "1,234 rows".
func Counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// Grouped writes a count as 1,234,567.
func Grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Brief rounds a duration to what a reader cares for.
func Brief(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1ms"
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(10 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// singulars has the nouns that the notes of the built-in kinds count.
var singulars = map[string]string{
	"bytes": "byte", "files": "file", "indexes": "index", "keys": "key", "lines": "line", "members": "member",
	"ranges": "range", "rows": "row", "searches": "search", "versions": "version",
}

// Noted words a component's note, whose name is in the plural: "2 files read", but "1 file read".
func Noted(n int64, name string) string {
	words := strings.Split(name, " ")
	if i := slices.IndexFunc(words, func(word string) bool { return singulars[word] != "" }); n == 1 && i >= 0 {
		words[i] = singulars[words[i]]
	}
	return Grouped(n) + " " + strings.Join(words, " ")
}
