package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/dbshared"
)

var (
	textType = types.Of(types.String)
	boolType = types.Of(types.Bool)
)

// args returns the table's name and its schema or null, for the pragma functions.
func (t tableName) args() []types.Typed {
	return []types.Typed{
		{Type: textType, Value: types.Value{Str: t.name}},
		{Type: textType.OrNull(), Value: types.Value{Str: t.schema, Null: t.schema == ""}},
	}
}

func (s *session) HasTable(ctx context.Context, name string) (bool, error) {
	columns, err := s.DescribeTable(ctx, name)
	return len(columns) > 0, err
}

func (s *session) Tables(ctx context.Context) ([]string, error) {
	found, err := s.Values(ctx, `select name from pragma_table_list where name not glob 'sqlite_*'`, []types.Type{textType})
	return dbshared.FirstTexts(found), err
}

// A primary key that has no index of its own is the rowid. SQLite numbers a row that leaves
// it out, and would do the same for a null.
const columnsQuery = `
	select name, type, "notnull", dflt_value is not null, hidden > 1,
		pk = 1 and not exists (select 1 from pragma_index_list(?1, ?2) where origin = 'pk')
	from pragma_table_xinfo(?1, ?2) where hidden <> 1 order by cid`

func (s *session) DescribeTable(ctx context.Context, name string) ([]dialect.Column, error) {
	table, err := parseTable(name)
	if err != nil {
		return nil, err
	}
	found, err := s.Values(ctx, columnsQuery, []types.Type{textType, textType, boolType, boolType, boolType, boolType}, table.args()...)
	columns := make([]dialect.Column, len(found))
	for i, row := range found {
		notNull, hasDefault, computed, rowid := row[2].True(), row[3].True(), row[4].True(), row[5].True()
		columns[i] = dialect.Column{Name: row[0].Str, Declared: row[1].Str, Type: promisedType(row[1].Str), Defaulted: hasDefault || rowid, Computed: computed}
		columns[i].Type.Nullable = !notNull && !rowid
	}
	return columns, err
}

func (s *session) CreateTable(ctx context.Context, name string, columns []types.Column) error {
	table, err := parseTable(name)
	if err != nil {
		return err
	}
	lines := make([]string, len(columns))
	for i, column := range columns {
		declared, err := s.database.ColumnType(column.Type)
		if err != nil {
			return fmt.Errorf("column %s: %w", column.Name, err)
		}
		if lines[i] = quote(column.Name) + " " + declared; !column.Type.Nullable {
			lines[i] += " NOT NULL"
		}
	}
	_, err = s.Exec(ctx, "CREATE TABLE "+table.quoted()+" (\n  "+strings.Join(lines, ",\n  ")+"\n)")
	return err
}

// habits is what a load must know of a table besides its columns.
type habits struct {
	view, strict bool
	// delicate is set where a statement of many rows does not act as that many statements
	// would, or leaves something behind when it fails: with triggers, ON CONFLICT clauses and
	// keys that refer to the table itself.
	delicate bool
}

func (s *session) habitsOf(ctx context.Context, table tableName) (habits, error) {
	found, err := s.Values(ctx, `
		select schema, type = 'view', strict, type <> 'table' or exists
			(select 1 from pragma_foreign_key_list(?1, t.schema) where "table" = ?1 collate nocase)
		from pragma_table_list(?1) t where schema = coalesce(?2, schema) collate nocase order by schema <> 'temp', schema <> 'main'`,
		[]types.Type{textType, boolType, boolType, boolType}, table.args()...)
	if err != nil || len(found) == 0 {
		return habits{}, err
	}
	h := habits{view: found[0][1].True(), strict: found[0][2].True(), delicate: found[0][3].True()}
	for _, schema := range slices.Compact([]string{found[0][0].Str, "temp"}) {
		rules, err := s.Values(ctx, `select 1 from `+quote(schema)+`.sqlite_schema
			where tbl_name = ?1 collate nocase and (type = 'trigger' or sql like '%conflict%')`, []types.Type{boolType}, table.args()[0])
		if err != nil {
			return h, err
		}
		h.delicate = h.delicate || len(rules) > 0
	}
	return h, nil
}
