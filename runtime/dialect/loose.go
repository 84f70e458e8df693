package dialect

import "pkgflow/compiler/types"

// Loose is a Database whose columns may hold one value in several ways, whatever their types.
type Loose interface {
	// Irregular is a condition for the cells of a column that may be read as a value of a kind,
	// or as null, and yet not be equal to that value as an argument.
	Irregular(column string, kind types.Kind) string
}

// Hinter is a Database that must be told which of two bounds on a column to search by.
type Hinter interface {
	// Selective marks a condition as one that few rows meet.
	Selective(condition string) string
}
