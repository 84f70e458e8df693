package plugin

import (
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// Searchable is a Source whose spec has a Search. It may share its session with a destination,
// so it is searched only in a turn.
type Searchable interface {
	// PrepareSearch is called when the component that will search is opened.
	PrepareSearch() error
	// Search gives every row that has one of each column's wanted values, in the source's order.
	// It may give other rows as well. A batch lasts for the call.
	Search(wanted []Wanted, take func(*vec.Batch) error) error
}

// Wanted is some values of a source's column, in its type. Null is one like any other.
type Wanted struct {
	Column int
	Values []types.Value
}

// MostWanted is the most values, other than ints, that one Search takes.
const MostWanted = 2000
