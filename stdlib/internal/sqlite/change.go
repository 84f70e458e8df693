package sqlite

import (
	"context"
	"fmt"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/dbshared"
)

func (d *database) TransactionalDDL() bool { return true }

func (d *database) UpdateFrom(join dialect.Join, sets []dialect.Set) string {
	return fmt.Sprintf("update %s as t set %s from %s as s where %s", join.Table, dbshared.Assignments(sets), join.Stage, join.On)
}

func (d *database) DeleteFrom(join dialect.Join) string {
	statement := fmt.Sprintf("delete from %s as t where exists (select 1 from %s as s where %s)", join.Table, join.Stage, join.On)
	if join.Key != "" { // without this, SQLite reads the whole table
		statement += fmt.Sprintf(" and (%[1]s) in (select %[1]s from %[2]s)", join.Key, join.Stage)
	}
	return statement
}

func (d *database) Differs(a, b string, _ dialect.Column) string {
	return fmt.Sprintf("(%s is not %s collate binary)", a, b)
}

func (s *session) CreateStage(ctx context.Context, table string, like []dialect.Column, extra []types.Column) (string, error) {
	model, err := parseTable(table)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, column := range like {
		line := quote(column.Name) + " " + column.Declared
		// A view's columns have no metadata.
		if _, collation, _, _, _, err := s.conn.TableColumnMetadata(model.schema, model.name, column.Name); err == nil {
			line += " collate " + quote(collation)
		}
		lines = append(lines, line)
	}
	for _, column := range extra {
		declared, err := s.database.ColumnType(column.Type)
		if err != nil {
			return "", err
		}
		lines = append(lines, quote(column.Name)+" "+declared)
	}
	name := "temp." + dbshared.NewStageName()
	return name, s.command(ctx, "create table "+name+" ("+strings.Join(lines, ", ")+")")
}

func (s *session) TuneStage(ctx context.Context, stage string, key []dialect.Column) error {
	return s.command(ctx, fmt.Sprintf("create index if not exists %s_key on %s (%s)", stage, strings.TrimPrefix(stage, "temp."), dbshared.List(key, quote)))
}

func (s *session) ClearStage(ctx context.Context, stage string) error {
	return s.command(ctx, "drop index if exists "+stage+"_key; delete from "+stage)
}

func (s *session) DropStage(ctx context.Context, stage string) error {
	return s.command(ctx, "drop table if exists "+stage)
}

func (s *session) InsertFrom(ctx context.Context, table string, columns []dialect.Column, query string, args ...types.Typed) (int64, error) {
	quoted, err := s.database.QuoteTable(table)
	if err != nil {
		return 0, err
	}
	return s.Exec(ctx, "insert into "+quoted+" ("+dbshared.List(columns, quote)+") "+query, args...)
}

// Truncate relies on SQLite, which frees the pages wholesale when a delete has no condition.
func (s *session) Truncate(ctx context.Context, table string) error {
	quoted, err := s.database.QuoteTable(table)
	if err != nil {
		return err
	}
	return s.command(ctx, "delete from "+quoted)
}

func (s *session) Indexes(ctx context.Context, name string) ([]dialect.Index, error) {
	table, err := parseTable(name)
	if err != nil {
		return nil, err
	}
	schema := ""
	if table.schema != "" {
		schema = quote(table.schema) + "."
	}
	found, err := s.Values(ctx, `select i.name, m.sql from pragma_index_list(?1, ?2) i join `+schema+`sqlite_schema m on m.name = i.name
		where i.origin = 'c' and not i."unique" order by i.name`, []types.Type{textType, textType}, table.args()...)
	indexes := make([]dialect.Index, len(found))
	for i, row := range found {
		// SQLite keeps the statement with its first words in this form, and without the schema.
		definition := strings.TrimPrefix(row[1].Str, "CREATE INDEX ")
		indexes[i] = dialect.Index{
			Name: row[0].Str, Suspend: "drop index " + schema + quote(row[0].Str), Restore: "create index if not exists " + schema + definition,
		}
	}
	return indexes, err
}
