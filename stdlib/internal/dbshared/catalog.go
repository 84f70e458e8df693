package dbshared

import (
	"fmt"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

// Described is a dialect's own column, which knows more than the dialect.Column in it.
type Described interface{ Plain() dialect.Column }

// Plain returns what dialect.Session's DescribeTable does.
func Plain[C Described](columns []C) []dialect.Column {
	plain := make([]dialect.Column, len(columns))
	for i, c := range columns {
		plain[i] = c.Plain()
	}
	return plain
}

// Pick returns those of a table's columns that have the names of the wanted ones, in their order.
func Pick[C Described](all []C, wanted []dialect.Column) ([]C, error) {
	picked := make([]C, len(wanted))
	for i, w := range wanted {
		at := slices.IndexFunc(all, func(c C) bool { return c.Plain().Name == w.Name })
		if at < 0 {
			return nil, fmt.Errorf("the table has lost its column %s", w.Name)
		}
		picked[i] = all[at]
	}
	return picked, nil
}

// FirstTexts returns the first column of some rows.
func FirstTexts(rows [][]types.Value) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = row[0].Str
	}
	return texts
}
