package sqlkinds

import (
	"context"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/loading"
)

// selectFrom checks that a table has the wanted columns, and returns the query that reads them.
func selectFrom(ctx context.Context, db dialect.Database, session dialect.Session, table string, want []types.Column) (string, error) {
	matched, _, err := loading.MatchTable(ctx, session, table, want, "check the name and the connection")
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
	places, err := loading.MatchColumns(types.Names(want), result, "the query's result")
	if err != nil {
		return nil, &plugin.Error{Code: codeResult, Err: err}
	}
	return places, nil
}
