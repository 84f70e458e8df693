package sqlserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/dbshared"
)

// lookUp runs a query of the catalog that holds a table. In it, `sys.` stands for that catalog,
// and @p1 names the table.
func (s *session) lookUp(ctx context.Context, table tableName, query string, columns []types.Type, more ...types.Typed) ([][]types.Value, error) {
	if strings.HasPrefix(table.name, "#") {
		table = tableName{database: "tempdb", name: table.name}
	}
	if table.database != "" {
		query = strings.ReplaceAll(query, " sys.", " "+quote(table.database)+".sys.")
	}
	return s.Values(ctx, query, columns, append([]types.Typed{text(table.quoted())}, more...)...)
}

func (s *session) HasTable(ctx context.Context, name string) (bool, error) {
	columns, err := s.describe(ctx, name)
	return len(columns) > 0, err
}

func (s *session) Tables(ctx context.Context) ([]string, error) {
	found, err := s.Values(ctx, `select name, schema_name(schema_id), schema_name() from sys.objects where type in ('U', 'V') and is_ms_shipped = 0`,
		[]types.Type{textType, textType, textType})
	names := dbshared.FirstTexts(found)
	for i, row := range found {
		if row[1].Str != row[2].Str {
			names[i] = row[1].Str + "." + names[i]
		}
	}
	return names, err
}

// A CLR type has no system type of its own, so it goes by its name.
const columnsQuery = `
	select c.name, coalesce(type_name(c.system_type_id), type_name(c.user_type_id)), c.collation_name,
		c.max_length, c.precision, c.scale, cast(collationproperty(c.collation_name, 'CodePage') as int),
		c.is_nullable, c.is_identity, c.default_object_id, c.is_computed, c.generated_always_type, c.encryption_type,
		cast(collationproperty(cast(databasepropertyex(db_name(), 'Collation') as nvarchar(128)), 'CodePage') as int)
	from sys.columns c where c.object_id = object_id(@p1) order by c.column_id`

var columnsQueryTypes = slices.Concat(slices.Repeat([]types.Type{textType}, 3), slices.Repeat([]types.Type{intType}, 11))

func (s *session) describe(ctx context.Context, name string) ([]column, error) {
	if columns, isStage := s.stages[name]; isStage {
		return columns, nil
	}
	table, err := parseTable(name)
	if err != nil {
		return nil, err
	}
	found, err := s.lookUp(ctx, table, columnsQuery, columnsQueryTypes)
	if err == nil && len(found) == 0 {
		found, err = s.describeSynonym(ctx, table)
	}
	columns := make([]column, len(found))
	for i, row := range found {
		set := func(place int) bool { return !row[place].Null && row[place].Int != 0 }
		columns[i] = column{
			Column: dialect.Column{Name: row[0].Str, Identity: set(8), Defaulted: set(8) || set(9), Computed: set(10) || set(11)},
			base:   row[1].Str, collation: row[2].Str, encrypted: set(12),
			size: int(row[3].Int), precision: int(row[4].Int), scale: int(row[5].Int), codePage: int(row[6].Int), databaseCodePage: int(row[13].Int),
		}
		columns[i].derive(set(7))
	}
	return columns, err
}

func (s *session) describeSynonym(ctx context.Context, synonym tableName) ([][]types.Value, error) {
	found, err := s.lookUp(ctx, synonym, `select base_object_name from sys.synonyms where object_id = object_id(@p1)`, []types.Type{textType})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	table, err := parseTable(found[0][0].Str)
	if err != nil {
		return nil, fmt.Errorf("%s stands for %s on a linked server; connect to that server, or read it with a query", synonym.quoted(), found[0][0].Str)
	}
	table.database = cmp.Or(table.database, synonym.database)
	return s.lookUp(ctx, table, columnsQuery, columnsQueryTypes)
}

func (s *session) DescribeTable(ctx context.Context, name string) ([]dialect.Column, error) {
	found, err := s.describe(ctx, name)
	return dbshared.Plain(found), err
}

// describeSome returns all that is known of some columns of a table.
func (s *session) describeSome(ctx context.Context, table string, wanted []dialect.Column) ([]column, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	all, err := s.describe(ctx, table)
	if err != nil {
		return nil, err
	}
	return dbshared.Pick(all, wanted)
}

func (s *session) CreateTable(ctx context.Context, name string, columns []types.Column) error {
	table, err := parseTable(name)
	if err != nil {
		return err
	}
	lines := make([]string, len(columns))
	for i, column := range columns {
		declared, err := columnType(column.Type)
		if err != nil {
			return fmt.Errorf("column %s: %w", column.Name, err)
		}
		if !column.Type.Nullable {
			declared += " not"
		}
		lines[i] = quote(column.Name) + " " + declared + " null"
	}
	return s.command(ctx, "create table "+table.quoted()+" (\n  "+strings.Join(lines, ",\n  ")+"\n)")
}
