package console

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"pkgflow/compiler/types"
	"pkgflow/runtime/run"
)

const (
	nullCell = "null"
	cutMark  = "…"
)

// WriteSample writes a preview's table, its count and its notes. A value is cut to width cells of
// a terminal, unless that is 0.
func WriteSample(w io.Writer, s run.Sample, failed bool, width int) error {
	out := bufio.NewWriter(w)
	notes := s.Notes
	if s.Columns != nil && (!failed || len(s.Rows) > 0) {
		if cut := writeTable(out, s, width); cut {
			notes = append(slices.Clip(notes), cutMark+" ends a value that is cut short; --width 0 shows it whole")
		}
		switch count := Counted(int64(len(s.Rows)), "row"); {
		case failed:
			fmt.Fprintf(out, "(%s before it stopped)\n", count)
		case s.Whole:
			fmt.Fprintf(out, "(%s)\n", count)
		default:
			fmt.Fprintf(out, "(the first %s)\n", strings.TrimPrefix(count, "1 "))
		}
	}
	for _, note := range notes {
		fmt.Fprintln(out, "note:", Escape(note))
	}
	return out.Flush()
}

func writeTable(w io.Writer, s run.Sample, width int) (cut bool) {
	const ruleLine = 2
	// The locale must not decide how wide the table's own marks are.
	cells := runewidth.Condition{StrictEmojiNeutral: true}
	lines := make([][]string, ruleLine+1+len(s.Rows))
	for c, column := range s.Columns {
		texts := []string{unmistakable(column.Name), column.Type.String(), ""}
		numeric := slices.Contains([]types.Kind{types.Int, types.Float, types.Decimal}, column.Type.Kind)
		for _, row := range s.Rows {
			text := nullCell
			if !row[c].Null {
				text = unmistakable(row[c].Text)
			}
			if width > 0 && !numeric && !row[c].Null && cells.StringWidth(text) > width {
				text, cut = cells.Truncate(text, width, cutMark), true
			}
			texts = append(texts, text)
		}
		widest := 0
		for _, text := range texts {
			widest = max(widest, cells.StringWidth(text))
		}
		texts[ruleLine] = strings.Repeat("-", widest)
		fill := cells.FillRight
		if numeric {
			fill = cells.FillLeft
		}
		for i, text := range texts {
			lines[i] = append(lines[i], fill(text, widest))
		}
	}
	for _, line := range lines {
		fmt.Fprintln(w, strings.TrimRight(strings.Join(line, "  "), " "))
	}
	return cut
}

// unmistakable quotes text that could pass for a null, for two cells or for other text, or that
// could steer the terminal.
func unmistakable(text string) string {
	plain := text != "" && text != nullCell && text[0] != '"' && text == strings.TrimSpace(text) && !strings.Contains(text, "  ") &&
		utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
	if plain {
		return text
	}
	return strconv.Quote(text)
}
