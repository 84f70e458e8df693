package convert

import (
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/types"
)

// column is a column of ours that stands for one of SSIS.
type column struct {
	name string
	typ  types.Type
	// original and was are its name and its type in SSIS.
	original, was string
	// stored is set while it has the value that a database gave.
	stored bool
}

// stream is the rows on a path.
type stream struct {
	// from is how a from line names them.
	from string
	// names has every column that they carry, and columns those that SSIS knows there, by lineage id.
	names   []string
	columns map[string]column
}

func newStream(from string) *stream { return &stream{from: from, columns: map[string]column{}} }

// through returns the same columns, as another output gives them.
func (st *stream) through(from string) *stream {
	return &stream{from, slices.Clone(st.names), maps.Clone(st.columns)}
}

// fresh adds a name that no column has.
func (st *stream) fresh(wanted string) string {
	name := namesOf(st.names...).fresh(wanted)
	st.names = append(st.names, name)
	return name
}

func (st *stream) component() string {
	name, _, _ := strings.Cut(st.from, ".")
	return name
}
