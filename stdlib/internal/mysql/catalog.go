package mysql

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/dbshared"
)

var (
	textType = types.Of(types.String)
	intType  = types.Of(types.Int)
	boolType = types.Of(types.Bool)
)

// show returns some columns of what a SHOW statement gives. Unlike information_schema, it
// knows temporary tables, and finds a name just as a statement would.
func (s *session) show(ctx context.Context, what, table string, from ...int) (found [][]types.Value, err error) {
	quoted, err := s.database.QuoteTable(table)
	if err != nil {
		return nil, err
	}
	if s.InTransaction() && !strings.HasPrefix(table, dbshared.StagePrefix) {
		other, err := s.outside(ctx)
		if err != nil {
			return nil, err
		}
		if found, err = other.show(ctx, what, table, from...); !isError(err, noSuchTable) {
			return found, err
		}
		// It may be a temporary table. SHOW would lock a missing one's name; a query that fails does not.
		if err := s.command(ctx, "select 1 from "+quoted+" limit 0"); err != nil {
			return nil, err
		}
	}
	columns := make([]types.Column, len(from))
	for i := range columns {
		columns[i].Type = types.Of(types.Bytes).OrNull()
	}
	err = s.Run(ctx, "show "+what+" "+quoted, dialect.Listener{Result: func(result dialect.Rows) (err error) {
		found, err = dialect.Collect(result, columns, from, 0)
		return err
	}})
	return found, err
}

// definitionOf returns a table's CREATE statement, which has a line for each column and index.
func (s *session) definitionOf(ctx context.Context, table string) (string, error) {
	found, err := s.show(ctx, "create table", table, 1)
	if len(found) == 0 {
		return "", err
	}
	return found[0][0].Str, err
}

// about runs a query of information_schema in which `(schema, name) = %s` picks a table.
func (s *session) about(ctx context.Context, table, query string) ([][]types.Value, error) {
	parts, err := dialect.SplitName(table, 2)
	if err != nil {
		return nil, err
	}
	schema := types.Typed{Type: textType.OrNull(), Value: types.Value{Str: parts[0], Null: len(parts) == 1}}
	name := types.Typed{Type: textType, Value: types.Value{Str: parts[len(parts)-1]}}
	other, err := s.outside(ctx)
	if err != nil {
		return nil, err
	}
	return other.Values(ctx, fmt.Sprintf(query, "(coalesce(?, database()), ?)"), []types.Type{textType}, schema, name)
}

func (s *session) HasTable(ctx context.Context, name string) (bool, error) {
	columns, err := s.columnsOf(ctx, name)
	return len(columns) > 0, err
}

func (s *session) Tables(ctx context.Context) ([]string, error) {
	found, err := s.Values(ctx, "select table_name from information_schema.tables where table_schema = database()", []types.Type{textType})
	return dbshared.FirstTexts(found), err
}

// column is a real column. Its base, size and scale are those of `base(size,scale)`.
type column struct {
	dialect.Column
	base, collation string
	size, scale     int
	unsigned        bool
}

func (c column) Plain() dialect.Column { return c.Column }

var declaration = regexp.MustCompile(`^(\w*)(?:\((\d+)(?:,(\d+))?\))?( unsigned)?`)

func (s *session) columnsOf(ctx context.Context, table string) ([]column, error) {
	const name, declared, collation, nullable, fallback, extra = 0, 1, 2, 3, 4, 5
	found, err := s.show(ctx, "full columns from", table, 0, 1, 2, 3, 5, 6)
	if isError(err, noSuchTable, unknownDatabase) {
		return nil, nil
	}
	columns := make([]column, len(found))
	for i, row := range found {
		match := declaration.FindStringSubmatch(row[declared].Str)
		c := column{base: match[1], unsigned: match[4] != ""}
		if !row[collation].Null {
			c.collation = row[collation].Str
		}
		c.size, _ = strconv.Atoi(match[2])
		c.scale, _ = strconv.Atoi(match[3])
		c.Name, c.Declared, c.Type = row[name].Str, row[declared].Str, c.nearestType()
		c.Identity = strings.Contains(row[extra].Str, "auto_increment")
		c.Computed = strings.Contains(row[extra].Str, "VIRTUAL GENERATED") || strings.Contains(row[extra].Str, "STORED GENERATED")
		c.Defaulted, c.Type.Nullable = c.Identity || !row[fallback].Null, row[nullable].Str == "YES" && !c.Identity
		columns[i] = c
	}
	return columns, err
}

func (s *session) DescribeTable(ctx context.Context, name string) ([]dialect.Column, error) {
	columns, err := s.columnsOf(ctx, name)
	return dbshared.Plain(columns), err
}

// describeSome returns all that is known of some columns of a table.
func (s *session) describeSome(ctx context.Context, table string, wanted []dialect.Column) ([]column, error) {
	all, err := s.columnsOf(ctx, table)
	if err != nil {
		return nil, err
	}
	return dbshared.Pick(all, wanted)
}

var (
	integerBits = map[string]int{"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
	kindsByBase = map[string]types.Kind{
		"year": types.Int, "bit": types.Int, "float": types.Float, "double": types.Float, "date": types.Date, "time": types.Time,
		"datetime": types.DateTime, "timestamp": types.DateTimeOffset, "uuid": types.UUID, "json": types.String, "enum": types.String,
		"set": types.String, "binary": types.Bytes, "varbinary": types.Bytes,
	}
)

func (c *column) nearestType() types.Type {
	switch {
	case c.size == 1 && (c.base == "tinyint" && !c.unsigned || c.base == "bit"):
		return boolType
	case c.base == "bigint" && c.unsigned:
		return types.DecimalOf(20, 0)
	case integerBits[c.base] > 0:
		return intType
	case c.base == "decimal":
		return types.DecimalOf(c.size, c.scale)
	case c.base == "char", c.base == "varchar", strings.HasSuffix(c.base, "text"):
		return types.Type{Kind: types.String, Length: c.size}
	case strings.HasSuffix(c.base, "blob"):
		return types.Of(types.Bytes)
	}
	return types.Of(kindsByBase[c.base])
}

// exactText holds every character, and tells case and accents apart, whatever the database's default.
const exactText = " character set utf8mb4 collate utf8mb4_bin"

// TIMESTAMP would keep neither an offset nor a year after 2038, so a datetimeoffset is text.
var typeNames = map[types.Kind]string{
	types.Bool: "boolean", types.Int: "bigint", types.Float: "double", types.String: "longtext" + exactText, types.Path: "longtext" + exactText,
	types.Bytes: "longblob", types.Date: "date", types.Time: "time(6)", types.DateTime: "datetime(6)",
	types.DateTimeOffset: "varchar(34)", types.UUID: "char(36)",
}

// longestKey is how many characters an index of InnoDB holds.
const longestKey = 768

func (d *database) ColumnType(t types.Type) (string, error) {
	const mostDecimals = 30
	switch name := typeNames[t.Kind]; {
	case t.Kind == types.Decimal && t.Scale <= mostDecimals:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale), nil
	case t.Kind == types.String && 0 < t.Length && t.Length <= longestKey:
		return fmt.Sprintf("varchar(%d)%s", t.Length, exactText), nil
	case name != "":
		return name, nil
	}
	return "", fmt.Errorf("MySQL has no column type for %s; convert the value first", t.NotNull())
}

func (s *session) CreateTable(ctx context.Context, name string, columns []types.Column) error {
	table, err := s.database.QuoteTable(name)
	if err != nil {
		return err
	}
	lines := make([]string, len(columns))
	for i, c := range columns {
		declared, err := s.database.ColumnType(c.Type)
		if err != nil {
			return fmt.Errorf("column %s: %w", c.Name, err)
		}
		if lines[i] = quote(c.Name) + " " + declared; !c.Type.Nullable {
			lines[i] += " not null"
		}
	}
	other, err := s.outside(ctx)
	if err != nil {
		return err
	}
	return other.command(ctx, "create table if not exists "+table+" ("+strings.Join(lines, ", ")+") engine = InnoDB")
}

var engineClause = regexp.MustCompile(`(?m)^\) .*?\bENGINE=(\w+)`)

// transactionalEngine returns the engine of a table, or "" for a view. It refuses one that
// would keep the rows of a load that failed.
func (s *session) transactionalEngine(ctx context.Context, table string) (string, error) {
	definition, err := s.definitionOf(ctx, table)
	match := engineClause.FindStringSubmatch(definition)
	if isError(err, commandDenied) { // to show a view is a privilege of its own
		return "", nil
	}
	if match == nil {
		return "", err
	}
	engine := match[1]
	if engine == "InnoDB" {
		return engine, nil
	}
	able, err := s.Values(ctx, "select 1 from information_schema.engines where engine = '"+engine+"' and savepoints = 'YES'", []types.Type{intType})
	if err == nil && len(able) == 0 {
		err = fmt.Errorf("its engine, %s, cannot roll back, so a failed load would leave rows behind; run ALTER TABLE %s ENGINE = InnoDB", engine, table)
	}
	return engine, err
}
