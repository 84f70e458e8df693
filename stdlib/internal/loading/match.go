package loading

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
)

// Nothing in this file changes the database, so it can run on a read-only session.

// ErrNoColumn and ErrUnfilled are in the errors for those mismatches, so that a kind can add its own remedy.
var (
	ErrNoColumn = errors.New("has no column")
	ErrUnfilled = errors.New("nothing fills it")
)

// LeaveOut is the remedy for a written column that the table lacks.
const LeaveOut = "to write only some columns, list them in `column` lines, or drop the others in a select"

// MatchColumns returns the place of each wanted name. Case matters only among names that
// differ in nothing else.
func MatchColumns(want, have []string, owner string) ([]int, error) {
	places, errs := make([]int, len(want)), make([]error, len(want))
	for i, name := range want {
		found := placesOf(have, func(other string) bool { return other == name })
		if len(found) == 0 {
			found = placesOf(have, func(other string) bool { return strings.EqualFold(other, name) })
		}
		switch len(found) {
		case 0:
			errs[i] = fmt.Errorf("%s %w %s; %s", owner, ErrNoColumn, name, suggest(name, have, "its columns are "+strings.Join(have, ", ")))
		case 1:
			places[i] = found[0]
		default:
			errs[i] = fmt.Errorf("%s has %d columns named %s; give each a name of its own", owner, len(found), name)
		}
	}
	return places, errors.Join(errs...)
}

func placesOf(names []string, matches func(string) bool) (places []int) {
	for i, name := range names {
		if matches(name) {
			places = append(places, i)
		}
	}
	return places
}

func suggest(name string, candidates []string, otherwise string) string {
	if nearest := spec.Nearest(name, candidates); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return otherwise
}

// The remedies for a missing table, as MatchTable takes them.
const (
	NameRemedy   = "check the name and the connection"
	CreateRemedy = "make it first, or set create = true"
)

// MatchTable returns the real column of each wanted one, and all the table's columns.
func MatchTable(ctx context.Context, session dialect.Session, table string, want []types.Column, ifMissing string) (matched, all []dialect.Column, err error) {
	if all, err = session.DescribeTable(ctx, table); err != nil {
		return nil, nil, plugin.Errorf(CodeSQL, "table %s: %w", table, err)
	}
	if len(all) == 0 {
		tables, _ := session.Tables(ctx) // they only improve the message
		return nil, nil, plugin.Errorf(CodeTable, "there is no table %s; %s", table, suggest(table, tables, ifMissing))
	}
	places, err := MatchColumns(types.Names(want), dialect.Names(all), "table "+table)
	if err != nil {
		return nil, nil, &plugin.Error{Code: CodeTable, Err: err}
	}
	for _, place := range places {
		matched = append(matched, all[place])
	}
	return matched, all, nil
}

// MatchTarget checks that a table takes new rows of the written columns, and returns the real ones.
func MatchTarget(ctx context.Context, session dialect.Session, table string, written []types.Column) ([]dialect.Column, error) {
	matched, all, err := MatchTable(ctx, session, table, written, CreateRemedy)
	if err != nil {
		return nil, err
	}
	return matched, errors.Join(CheckFilled(table, matched, all), CheckWritable(table, matched))
}

// CheckFilled fails if a new row needs more of all a table's columns than the written ones.
func CheckFilled(table string, written, all []dialect.Column) error {
	var errs []error
	for _, column := range all {
		if !has(written, column) && !column.Type.Nullable && !column.Defaulted && !column.Computed {
			errs = append(errs, plugin.Errorf(CodeTable, "column %s of table %s is NOT NULL and has no default, but %w; add a column of that name", column.Name, table, ErrUnfilled))
		}
	}
	return errors.Join(errs...)
}

// CheckWritable fails if one of a table's columns is computed, or is written twice.
func CheckWritable(table string, written []dialect.Column) error {
	var errs []error
	for i, column := range written {
		if column.Computed {
			errs = append(errs, plugin.Errorf(CodeTable, "the database computes column %s of table %s; leave it out", column.Name, table))
		} else if has(written[i+1:], column) {
			errs = append(errs, plugin.Errorf(CodeTable, "two columns whose names differ only in case would fill column %s of table %s; leave one out", column.Name, table))
		}
	}
	return errors.Join(errs...)
}

func has(columns []dialect.Column, column dialect.Column) bool {
	return slices.ContainsFunc(columns, func(other dialect.Column) bool { return other.Name == column.Name })
}
