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

func (d *database) TransactionalDDL() bool { return true }

func (d *database) UpdateFrom(join dialect.Join, sets []dialect.Set) string {
	return fmt.Sprintf("update t set %s from %s as t join %s as s on %s", dbshared.Assignments(sets), join.Table, join.Stage, join.On)
}

func (d *database) DeleteFrom(join dialect.Join) string {
	return fmt.Sprintf("delete t from %s as t where exists (select 1 from %s as s where %s)", join.Table, join.Stage, join.On)
}

// Differs minds that = ignores trailing spaces, trailing zero bytes and a time's offset, and
// does not take text, image or xml.
func (d *database) Differs(a, b string, column dialect.Column) string {
	same := "%[1]s = %[2]s"
	switch column.Type.Kind {
	case types.String:
		same = "(cast(%[1]s as nvarchar(max)) + N'.') collate Latin1_General_BIN2 = (cast(%[2]s as nvarchar(max)) + N'.') collate Latin1_General_BIN2"
	case types.Bytes:
		same = "cast(%[1]s as varbinary(max)) = cast(%[2]s as varbinary(max)) and datalength(%[1]s) = datalength(%[2]s)"
	case types.DateTimeOffset:
		same += " and datepart(tzoffset, %[1]s) = datepart(tzoffset, %[2]s)"
	}
	return fmt.Sprintf("(case when %[1]s is null and %[2]s is null or "+same+" then 0 else 1 end = 1)", a, b)
}

// CreateStage names each collation, since a temporary table would take that of tempdb.
func (s *session) CreateStage(ctx context.Context, table string, like []dialect.Column, extra []types.Column) (string, error) {
	columns, err := s.describeSome(ctx, table, like)
	if err != nil {
		return "", err
	}
	for i := range columns {
		c := &columns[i]
		if c.Column = (dialect.Column{Name: c.Name}); c.base == "timestamp" {
			c.base = "binary"
		}
		c.derive(true)
	}
	for _, wanted := range extra {
		c, err := stageColumn(wanted)
		if err != nil {
			return "", err
		}
		columns = append(columns, c)
	}
	lines := make([]string, len(columns))
	for i, c := range columns {
		if lines[i] = quote(c.Name) + " " + c.Declared; c.collation != "" {
			lines[i] += " collate " + c.collation
		}
		lines[i] += " null"
	}
	name := "#" + dbshared.NewStageName()
	if err := s.command(ctx, "create table "+name+" ("+strings.Join(lines, ", ")+")"); err != nil {
		return "", err
	}
	s.stages[name] = columns
	return name, nil
}

// stageColumn describes the column that holds every value of a type.
func stageColumn(wanted types.Column) (column, error) {
	const finestScale = 7
	declared, err := columnType(wanted.Type)
	base, length, _ := strings.Cut(declared, "(")
	c := column{Column: dialect.Column{Name: wanted.Name}, base: base, size: -1, scale: finestScale}
	switch base {
	case "decimal":
		c.precision, c.scale = wanted.Type.Precision, wanted.Type.Scale
	case "nvarchar":
		if c.collation = "database_default"; length != "max)" {
			c.size = 4 * wanted.Type.Length
		}
	}
	c.derive(true)
	return c, err
}

// TuneStage only waits for the rows: the server makes statistics of a temporary table when a join needs them.
func (s *session) TuneStage(ctx context.Context, _ string, _ []dialect.Column) error {
	return s.ready(ctx)
}

func (s *session) ClearStage(ctx context.Context, stage string) error {
	return s.command(ctx, "truncate table "+quote(stage))
}

func (s *session) DropStage(ctx context.Context, stage string) error {
	delete(s.stages, stage)
	return s.command(ctx, "drop table if exists "+quote(stage))
}

func (s *session) InsertFrom(ctx context.Context, name string, columns []dialect.Column, query string, args ...types.Typed) (count int64, err error) {
	table, err := s.database.QuoteTable(name)
	if err != nil {
		return 0, err
	}

	if slices.ContainsFunc(columns, func(c dialect.Column) bool { return c.Identity }) {
		if err := s.command(ctx, "set identity_insert "+table+" on"); err != nil {
			return 0, err
		}
		defer func() { err = cmp.Or(err, s.send(context.WithoutCancel(ctx), "set identity_insert "+table+" off")) }()
	}
	return s.Exec(ctx, "insert into "+table+" ("+dbshared.List(columns, quote)+") "+query, args...)
}

// TRUNCATE would restart an identity, so that new rows took the keys of old ones, and would pass
// triggers by. Where the server forbids it, the attempt could end the transaction.
const truncatableQuery = `
	select 1 from sys.tables t
	where t.object_id = object_id(@p1) and t.is_replicated = 0 and t.is_tracked_by_cdc = 0 and t.temporal_type = 0
		and has_perms_by_name(@p1, 'OBJECT', 'ALTER') = 1
		and not exists (select 1 from sys.foreign_keys k where k.referenced_object_id = t.object_id)
		and not exists (select 1 from sys.triggers g where g.parent_id = t.object_id)
		and not exists (select 1 from sys.columns c where c.object_id = t.object_id and c.is_identity = 1)`

func (s *session) Truncate(ctx context.Context, name string) error {
	table, err := parseTable(name)
	if err != nil {
		return err
	}
	found, err := s.lookUp(ctx, table, truncatableQuery, []types.Type{intType})
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return s.command(ctx, "delete from "+table.quoted())
	}
	return s.command(ctx, "truncate table "+table.quoted())
}

// Types 2 and 6 are the nonclustered rowstore and columnstore.
const indexesQuery = `
	select name from sys.indexes
	where object_id = object_id(@p1) and type in (2, 6) and is_unique = 0 and is_disabled = 0 and is_hypothetical = 0 order by name`

func (s *session) Indexes(ctx context.Context, name string) ([]dialect.Index, error) {
	table, err := parseTable(name)
	if err != nil {
		return nil, err
	}
	found, err := s.lookUp(ctx, table, indexesQuery, []types.Type{textType})
	indexes := make([]dialect.Index, len(found))
	for i, index := range dbshared.FirstTexts(found) {
		alter := "alter index " + quote(index) + " on " + table.quoted()
		indexes[i] = dialect.Index{Name: index, Suspend: alter + " disable", Restore: alter + " rebuild"}
	}
	return indexes, err
}
