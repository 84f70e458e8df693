package sqlkinds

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

// matchColumns returns the place of each wanted name. Case matters only among names that
// differ in nothing else.
func matchColumns(want, have []string, owner string) ([]int, error) {
	places, errs := make([]int, len(want)), make([]error, len(want))
	for i, name := range want {
		found := placesOf(have, func(other string) bool { return other == name })
		if len(found) == 0 {
			found = placesOf(have, func(other string) bool { return strings.EqualFold(other, name) })
		}
		switch len(found) {
		case 0:
			errs[i] = fmt.Errorf("%s has no column %s; %s", owner, name, suggest(name, have, "its columns are "+strings.Join(have, ", ")))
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

// matchTable returns the real column of each wanted one, and all the table's columns.
func matchTable(ctx context.Context, session dialect.Session, table string, want []types.Column, ifMissing string) (matched, all []dialect.Column, err error) {
	if all, err = session.DescribeTable(ctx, table); err != nil {
		return nil, nil, plugin.Errorf(codeSQL, "table %s: %w", table, err)
	}
	if len(all) == 0 {
		tables, _ := session.Tables(ctx) // they only improve the message
		return nil, nil, plugin.Errorf(codeTable, "there is no table %s; %s", table, suggest(table, tables, ifMissing))
	}
	names := make([]string, len(all))
	for i, column := range all {
		names[i] = column.Name
	}
	places, err := matchColumns(types.Names(want), names, "table "+table)
	if err != nil {
		return nil, nil, &plugin.Error{Code: codeTable, Err: err}
	}
	for _, place := range places {
		matched = append(matched, all[place])
	}
	return matched, all, nil
}

// matchTarget checks that a table takes rows of the written columns, and returns the real ones.
func matchTarget(ctx context.Context, session dialect.Session, table string, written []types.Column) ([]dialect.Column, error) {
	matched, all, err := matchTable(ctx, session, table, written, "make it first, or set create = true")
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, column := range all {
		isIt := func(other dialect.Column) bool { return other.Name == column.Name }
		switch at := slices.IndexFunc(matched, isIt); {
		case at < 0 && !column.Type.Nullable && !column.Defaulted && !column.Computed:
			errs = append(errs, fmt.Errorf("column %s of table %s is NOT NULL and has no default, but nothing fills it; add a column of that name", column.Name, table))
		case at >= 0 && column.Computed:
			errs = append(errs, fmt.Errorf("the database computes column %s of table %s; leave it out", column.Name, table))
		case at >= 0 && slices.ContainsFunc(matched[at+1:], isIt):
			errs = append(errs, fmt.Errorf("two columns whose names differ only in case would fill column %s of table %s; leave one out", column.Name, table))
		}
	}
	if len(errs) > 0 {
		return nil, &plugin.Error{Code: codeTable, Err: errors.Join(errs...)}
	}
	return matched, nil
}

// selectFrom checks that a table has the wanted columns, and returns the query that reads them.
func selectFrom(ctx context.Context, db dialect.Database, session dialect.Session, table string, want []types.Column) (string, error) {
	matched, _, err := matchTable(ctx, session, table, want, "check the name and the connection")
	if err != nil {
		return "", err
	}
	list := make([]string, len(matched))
	for i, column := range matched {
		list[i] = db.QuoteName(column.Name) + " as " + db.QuoteName(want[i].Name)
	}
	quoted, err := db.QuoteTable(table)
	return "select " + strings.Join(list, ", ") + " from " + quoted, err
}

// matchResult returns the place of each wanted column in a query's result.
func matchResult(want []types.Column, result []string) ([]int, error) {
	places, err := matchColumns(types.Names(want), result, "the query's result")
	if err != nil {
		return nil, &plugin.Error{Code: codeResult, Err: err}
	}
	return places, nil
}
