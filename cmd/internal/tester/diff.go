package tester

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

const (
	mostDiffLines = 40
	contextRows   = 2
	// mostCompared bounds the table that finds the shortest diff.
	mostCompared = 4_000_000
)

type diffLine struct {
	mark byte
	row  string
}

// diff returns a table of the differences, a line break before each line, or "" if there are none.
func diff(header []string, wantRows, gotRows [][]string, unordered bool) string {
	want, got := joined(wantRows), joined(gotRows)
	lines := anyOrder(want, got)
	differs := func(l diffLine) bool { return l.mark != ' ' }
	sameRows := !slices.ContainsFunc(lines, differs)
	if sameRows && (unordered || slices.Equal(want, got)) {
		return ""
	}
	if !unordered {
		lines = inOrder(want, got)
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n    %s", strings.Join(header, "\t"))
	shown, hidden := 0, 0
	for i, l := range lines {
		if shown < mostDiffLines && slices.ContainsFunc(lines[max(0, i-contextRows):min(len(lines), i+contextRows+1)], differs) {
			fmt.Fprintf(table, "\n  %c %s", l.mark, l.row)
			shown++
		} else {
			hidden++
		}
	}
	_ = table.Flush() // a Builder takes everything
	if hidden > 0 {
		fmt.Fprintf(&text, "\n  (%s not shown)", counted(hidden, "row"))
	}
	if sameRows {
		text.WriteString("\n  only the order differs; `ordered = false` allows any")
	}
	return text.String()
}

// joined relies on spell, which leaves no tab in a cell.
func joined(rows [][]string) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, "\t")
	}
	return lines
}

func anyOrder(want, got []string) (lines []diffLine) {
	spare := map[string]int{}
	for _, row := range got {
		spare[row]++
	}
	for _, row := range want {
		if spare[row] > 0 {
			spare[row]--
			lines = append(lines, diffLine{' ', row})
		} else {
			lines = append(lines, diffLine{'-', row})
		}
	}
	for _, row := range got {
		if spare[row] > 0 {
			spare[row]--
			lines = append(lines, diffLine{'+', row})
		}
	}
	return lines
}

// inOrder keeps the longest common subsequence or, of too many rows, those that agree in place.
func inOrder(want, got []string) (lines []diffLine) {
	dropWanted := func(i, j int) bool { return i <= j }
	if len(want)*len(got) <= mostCompared {
		width := len(got) + 1
		common := make([]int32, (len(want)+1)*width)
		for i := range slices.Backward(want) {
			for j := range slices.Backward(got) {
				if at := i*width + j; want[i] == got[j] {
					common[at] = common[at+width+1] + 1
				} else {
					common[at] = max(common[at+width], common[at+1])
				}
			}
		}
		dropWanted = func(i, j int) bool { return common[(i+1)*width+j] >= common[i*width+j+1] }
	}
	for i, j := 0, 0; i < len(want) || j < len(got); {
		switch {
		case i < len(want) && j < len(got) && want[i] == got[j]:
			lines, i, j = append(lines, diffLine{' ', want[i]}), i+1, j+1
		case j == len(got) || i < len(want) && dropWanted(i, j):
			lines, i = append(lines, diffLine{'-', want[i]}), i+1
		default:
			lines, j = append(lines, diffLine{'+', got[j]}), j+1
		}
	}
	return lines
}
