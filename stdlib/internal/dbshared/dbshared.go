// Package dbshared holds what the connection kinds of the four databases do alike.
package dbshared

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/vec"
)

// The refusals that do not depend on the database.
var (
	ErrLeftOpen = errors.New("an earlier script left a transaction open on this connection; commit it before this step")
	ErrNoResult = errors.New("a source only reads; run this statement in an sql task")
)

// StagePrefix starts the name of every stage.
const StagePrefix = "pkg_stage_"

// NewStageName returns one that no other stage has, and that needs no quotes.
func NewStageName() string { return StagePrefix + strings.ToLower(rand.Text()[:8]) }

// List spells the names of columns, with commas between them.
func List(columns []dialect.Column, quote func(string) string) string {
	names := dialect.Names(columns)
	for i, name := range names {
		names[i] = quote(name)
	}
	return strings.Join(names, ", ")
}

// Assignments spells what follows SET in an update.
func Assignments(sets []dialect.Set) string {
	lines := make([]string, len(sets))
	for i, set := range sets {
		lines[i] = set.Column + " = " + set.Value
	}
	return strings.Join(lines, ", ")
}

// HasTicks reports whether values of a kind have fractions of a second, which a column may round.
func HasTicks(k types.Kind) bool {
	return k == types.Time || k == types.DateTime || k == types.DateTimeOffset
}

// Check says why a column would not hold a cell that is not null exactly. Its code is empty if it would.
type Check func(v *vec.Vector, i int32) (code, problem string)

// Apply adds a fault for each cell that fails. A nil Check passes them all.
func (check Check) Apply(column *dialect.Column, v *vec.Vector, rows []int32, faults *vec.Faults) {
	if check == nil {
		return
	}
	for _, i := range rows {
		if v.IsNull(i) {
			continue
		}
		if code, problem := check(v, i); code != "" {
			message := fmt.Sprintf("cannot store %.80q in a column of type %.80s: %s", convert.Format(v.Value(i), v.Type), column.Declared, problem)
			*faults = append(*faults, vec.Fault{Row: i, Column: column.Name, Code: code, Message: message})
		}
	}
}
