package excel

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// area is a block of cells. Rows and columns count from 1, and both ends belong to it.
type area struct{ left, top, right, bottom int }

const rangeRemedy = `write it as "B3:F200", as "B3:F" for all the rows below, or as "B3" for all from there`

func parseArea(text *string) (area, error) {
	if text == nil {
		return area{1, 1, maxColumns, maxRows}, nil
	}
	first, last, bounded := strings.Cut(strings.ToUpper(strings.ReplaceAll(*text, "$", "")), ":")
	left, top, ok := parseReference(first)
	right, bottom, lastOK := parseReference(last)
	a := area{max(left, 1), max(top, 1), cmp.Or(right, maxColumns), cmp.Or(bottom, maxRows)}
	if !ok || bounded && !lastOK || !bounded && (left == 0 || top == 0) || a.left > a.right || a.top > a.bottom {
		return a, fmt.Errorf("%q is not a range of cells", *text)
	}
	return a, nil
}

// parseReference reads B3, B or 3. What is left out is 0.
func parseReference(text string) (column, row int, ok bool) {
	for ; text != "" && text[0] >= 'A' && text[0] <= 'Z' && column <= maxColumns; text = text[1:] {
		column = column*26 + int(text[0]-'A') + 1
	}
	if text == "" {
		return column, 0, column > 0 && column <= maxColumns
	}
	row, err := strconv.Atoi(text)
	return column, row, err == nil && column <= maxColumns && row > 0 && row <= maxRows
}

func columnName(column int) string {
	if column == 0 {
		return ""
	}
	return columnName((column-1)/26) + string(rune('A'+(column-1)%26))
}
