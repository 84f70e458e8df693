package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/dbshared"
)

var (
	textType = types.Of(types.String)
	intType  = types.Of(types.Int)
	boolType = types.Of(types.Bool)
)

func text(s string) types.Typed { return types.Typed{Type: textType, Value: types.Value{Str: s}} }

// about runs a query whose $1 is a table's quoted name.
func (s *session) about(ctx context.Context, table, query string, columns ...types.Type) ([][]types.Value, error) {
	quoted, err := s.database.QuoteTable(table)
	if err != nil {
		return nil, err
	}
	return s.Values(ctx, query, columns, text(quoted))
}

func (s *session) HasTable(ctx context.Context, name string) (bool, error) {
	found, err := s.about(ctx, name, `select 1 from pg_class where oid = to_regclass($1) and relkind in ('r', 'p', 'v', 'm', 'f')`, intType)
	return len(found) > 0, err
}

func (s *session) Tables(ctx context.Context) ([]string, error) {
	found, err := s.Values(ctx, `
		select case when pg_table_is_visible(c.oid) then c.relname::text else n.nspname || '.' || c.relname end
		from pg_class c join pg_namespace n on n.oid = c.relnamespace
		where c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname not in ('pg_catalog', 'information_schema')`, []types.Type{textType})
	return dbshared.FirstTexts(found), err
}

// column is a real column, with the base type of a domain.
type column struct {
	dialect.Column
	oid      uint32
	modifier int64
	// textual is set for a type whose binary form is its text, such as an enum.
	textual bool
}

func (c column) Plain() dialect.Column { return c.Column }

const columnsQuery = `
	with recursive based (number, type, modifier, required, defaulted) as (
		select attnum, atttypid, atttypmod, attnotnull, atthasdef
		from pg_attribute where attrelid = to_regclass($1) and attnum > 0 and not attisdropped
		union all
		select b.number, t.typbasetype, greatest(b.modifier, t.typtypmod), b.required or t.typnotnull, b.defaulted or t.typdefault is not null
		from based b join pg_type t on t.oid = b.type where t.typtype = 'd')
	select a.attname, format_type(a.atttypid, a.atttypmod), b.type, b.modifier, t.typtype = 'e', b.required, b.defaulted, a.attgenerated <> '',
		a.attidentity <> '' or coalesce(pg_get_expr(d.adbin, d.adrelid) like 'nextval(%', false)
	from based b join pg_type t on t.oid = b.type and t.typtype <> 'd'
	join pg_attribute a on a.attrelid = to_regclass($1) and a.attnum = b.number
	left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
	order by b.number`

func (s *session) columnsOf(ctx context.Context, table string) ([]column, error) {
	found, err := s.about(ctx, table, columnsQuery, textType, textType, intType, intType, boolType, boolType, boolType, boolType, boolType)
	columns := make([]column, len(found))
	for i, row := range found {
		c := column{oid: uint32(row[2].Int), modifier: row[3].Int, textual: row[4].True()}
		c.Column = dialect.Column{
			Name: row[0].Str, Declared: row[1].Str, Type: nearestType(c.oid, c.modifier),
			Defaulted: row[6].True() || row[8].True(), Computed: row[7].True(), Identity: row[8].True(),
		}
		c.Type.Nullable = !row[5].True()
		columns[i] = c
	}
	return columns, err
}

func (s *session) DescribeTable(ctx context.Context, name string) ([]dialect.Column, error) {
	columns, err := s.columnsOf(ctx, name)
	return dbshared.Plain(columns), err
}

var kindsByOID = map[uint32]types.Kind{
	pgtype.BoolOID: types.Bool, pgtype.Int2OID: types.Int, pgtype.Int4OID: types.Int, pgtype.Int8OID: types.Int,
	pgtype.Float4OID: types.Float, pgtype.Float8OID: types.Float, pgtype.TextOID: types.String, pgtype.VarcharOID: types.String,
	pgtype.BPCharOID: types.String, pgtype.JSONOID: types.String, pgtype.JSONBOID: types.String, pgtype.ByteaOID: types.Bytes,
	pgtype.DateOID: types.Date, pgtype.TimeOID: types.Time, pgtype.TimestampOID: types.DateTime,
	pgtype.TimestamptzOID: types.DateTimeOffset, pgtype.UUIDOID: types.UUID,
}

// modifierBase is added to the length, or the precision and scale, in a type's modifier.
const modifierBase = 4

// numericScale may be negative, or more than the precision, from PostgreSQL 15 on.
func numericScale(modifier int64) int { return int((modifier-modifierBase)&0x7ff^0x400) - 0x400 }

func nearestType(oid uint32, modifier int64) types.Type {
	switch sized := modifier >= modifierBase; {
	case sized && (oid == pgtype.VarcharOID || oid == pgtype.BPCharOID):
		return types.Type{Kind: types.String, Length: int(modifier - modifierBase)}
	case sized && oid == pgtype.NumericOID && 0 <= numericScale(modifier) && numericScale(modifier) <= types.MaxDigits:
		return types.DecimalOf(int((modifier-modifierBase)>>16), numericScale(modifier))
	}
	return types.Of(kindsByOID[oid])
}

var typeNames = map[types.Kind]string{
	types.Bool: "boolean", types.Int: "bigint", types.Float: "double precision", types.String: "text", types.Path: "text",
	types.Bytes: "bytea", types.Date: "date", types.Time: "time", types.DateTime: "timestamp",
	types.DateTimeOffset: "timestamptz", types.UUID: "uuid",
}

func (d *database) ColumnType(t types.Type) (string, error) {
	const longestVarchar = 10 << 20
	switch name := typeNames[t.Kind]; {
	case t.Kind == types.Decimal:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale), nil
	case t.Kind == types.String && 0 < t.Length && t.Length <= longestVarchar:
		return fmt.Sprintf("varchar(%d)", t.Length), nil
	case name != "":
		return name, nil
	}
	return "", fmt.Errorf("PostgreSQL has no column type for %s; convert the value first", t.NotNull())
}

func (s *session) CreateTable(ctx context.Context, name string, columns []types.Column) error {
	table, err := s.database.QuoteTable(name)
	if err != nil {
		return err
	}
	lines := make([]string, len(columns))
	for i, c := range columns {
		declared, err := s.database.ColumnType(c.Type)
		if err == nil {
			err = checkName(c.Name)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", c.Name, err)
		}
		if lines[i] = quote(c.Name) + " " + declared; !c.Type.Nullable {
			lines[i] += " not null"
		}
	}
	// Two loads that both find the table missing would otherwise collide in the catalog.
	return s.command(ctx, fmt.Sprintf("select pg_advisory_xact_lock(hashtext(%s)); create table if not exists %s (%s)",
		literal("pkgflow creates "+table), table, strings.Join(lines, ", ")))
}
