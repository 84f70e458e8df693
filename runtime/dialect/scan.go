package dialect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pkgflow/compiler/scan"
	"pkgflow/compiler/types"
)

// Scannable is a Database whose tables can be listed.
type Scannable interface{ CatalogQueries() CatalogQueries }

// CatalogQueries ask a database what DescribeTable does not tell. A schema is "" where the
// connection has just one.
type CatalogQueries struct {
	// ExactCase gives a row if the case of a table's name matters.
	ExactCase string
	// Search gives the schemas in which a bare name is looked for, in order. Both may be empty.
	Search string
	// Tables gives the schema and the name of each table, and whether it is a view.
	Tables string
	// Keys gives schema, table, the key's name, a column and whether the key is primary, in the
	// order of each key's columns. A key with a condition or an expression is left out.
	Keys string
}

// Scan describes every table and view but the progress table and its register, and changes nothing.
func Scan(ctx context.Context, kind string, db Database, session Session) (*scan.Database, error) {
	scannable, ok := db.(Scannable)
	if !ok {
		return nil, fmt.Errorf("a %s connection cannot list its tables", kind)
	}
	var failed error
	ask := func(query string, columns ...types.Type) (rows [][]types.Value) {
		if query != "" && failed == nil {
			rows, failed = session.Values(ctx, query, columns)
		}
		return rows
	}
	queries, text, flag := scannable.CatalogQueries(), types.Of(types.String), types.Of(types.Bool)
	found := &scan.Database{Dialect: kind, ExactCase: len(ask(queries.ExactCase, flag)) > 0}
	for _, row := range ask(queries.Search, text) {
		found.Search = append(found.Search, row[0].Str)
	}
	for _, row := range ask(queries.Tables, text, text, flag) {
		found.Tables = append(found.Tables, scan.Table{Schema: row[0].Str, Name: row[1].Str, View: row[2].True()})
	}
	keys := keysByTable(ask(queries.Keys, text, text, text, text, flag))
	if failed != nil {
		return nil, failed
	}
	if progress, err := SplitName(db.Options().ProgressTable, 4); err == nil {
		name := progress[len(progress)-1]
		found.Tables = slices.DeleteFunc(found.Tables, func(t scan.Table) bool { return t.Name == name || t.Name == name+"_indexes" })
	}
	for i := range found.Tables {
		t := &found.Tables[i]
		columns, err := session.DescribeTable(ctx, t.FullName())
		if err != nil {
			return nil, errors.Join(ctx.Err(), fmt.Errorf("%s: %w", t.FullName(), err))
		}
		t.Columns, t.Keys = columns, keys[[2]string{t.Schema, t.Name}]
	}
	return found, nil
}

func keysByTable(rows [][]types.Value) map[[2]string][]scan.Key {
	keys, places := map[[2]string][]scan.Key{}, map[[3]string]int{}
	for _, row := range rows {
		table, name := [2]string{row[0].Str, row[1].Str}, [3]string{row[0].Str, row[1].Str, row[2].Str}
		if _, begun := places[name]; !begun {
			places[name], keys[table] = len(keys[table]), append(keys[table], scan.Key{Primary: row[4].True()})
		}
		key := &keys[table][places[name]]
		key.Columns = append(key.Columns, row[3].Str)
	}
	return keys
}
