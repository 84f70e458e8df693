package textrows

import (
	"context"
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

// Values reads a whole result, for dialect.Session's method of that name.
func Values(rows dialect.Rows, columns []types.Type) ([][]types.Value, error) {
	if len(rows.Columns()) != len(columns) {
		return nil, fmt.Errorf("the query gives %d columns, but %d are needed", len(rows.Columns()), len(columns))
	}
	wanted, from := make([]types.Column, len(columns)), make([]int, len(columns))
	for i, t := range columns {
		wanted[i].Type, from[i] = t, i
	}
	return dialect.Collect(rows, wanted, from, 0)
}

// ValuesByRun is Values for a session whose Run gives a query's result.
func ValuesByRun(ctx context.Context, s dialect.Session, query string, columns []types.Type, args []types.Typed) (values [][]types.Value, err error) {
	err = s.Run(ctx, query, dialect.Listener{Result: func(result dialect.Rows) (err error) {
		values, err = Values(result, columns)
		return err
	}}, args...)
	return values, err
}
