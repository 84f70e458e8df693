package diag

import "strings"

// longestComparedName keeps the quadratic distance cheap.
const longestComparedName = 128

// Nearest returns the candidate that name most likely misspells, or "" if none
// is near. Case counts for nothing, and a tie goes to the first in byte order.
func Nearest(name string, candidates []string) string {
	typed := []rune(strings.ToLower(name))
	if len(typed) > longestComparedName {
		return ""
	}
	best, least := "", min((len(typed)+1)/3, 3)
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if max(len(other)-len(typed), len(typed)-len(other)) > least {
			continue
		}
		d := distance(typed, other)
		if d < least || d == least && (best == "" || candidate < best) {
			best, least = candidate, d
		}
	}
	return best
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := above[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
