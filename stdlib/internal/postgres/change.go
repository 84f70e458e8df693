package postgres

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
	return fmt.Sprintf("delete from %s as t using %s as s where %s", join.Table, join.Stage, join.On)
}

// Differs compares as text what may have a collation, or no equality at all, as json has not.
func (d *database) Differs(a, b string, c dialect.Column) string {
	if c.Type.Kind == types.String || c.Type.Kind == types.Invalid && !strings.HasPrefix(c.Declared, "numeric") {
		return fmt.Sprintf(`((%s)::text collate "C" is distinct from (%s)::text collate "C")`, a, b)
	}
	return fmt.Sprintf("(%s is distinct from %s)", a, b)
}

func (s *session) CreateStage(ctx context.Context, table string, like []dialect.Column, extra []types.Column) (string, error) {
	quoted, err := s.database.QuoteTable(table)
	if err != nil {
		return "", err
	}
	var list []string
	for _, c := range like {
		list = append(list, quote(c.Name))
	}
	for _, c := range extra {
		declared, err := s.database.ColumnType(c.Type)
		if err != nil {
			return "", err
		}
		list = append(list, "null::"+declared+" as "+quote(c.Name))
	}
	name := "pg_temp." + dbshared.NewStageName()
	return name, s.command(ctx, fmt.Sprintf("create temporary table %s as select %s from %s with no data", name, strings.Join(list, ", "), quoted))
}

// TuneStage gathers statistics, which autovacuum never does for a temporary table.
func (s *session) TuneStage(ctx context.Context, stage string, key []dialect.Column) error {
	return s.command(ctx, "analyze "+stage+" ("+dbshared.List(key, quote)+")")
}

func (s *session) ClearStage(ctx context.Context, stage string) error {
	return s.command(ctx, "truncate "+stage)
}

func (s *session) DropStage(ctx context.Context, stage string) error {
	return s.command(ctx, "drop table if exists "+stage)
}

func (s *session) InsertFrom(ctx context.Context, table string, columns []dialect.Column, query string, args ...types.Typed) (int64, error) {
	quoted, err := s.database.QuoteTable(table)
	if err != nil {
		return 0, err
	}
	rows, err := s.Exec(ctx, "insert into "+quoted+" ("+dbshared.List(columns, quote)+") overriding system value "+query, args...)
	if err != nil || rows == 0 {
		return rows, err
	}
	return rows, s.advanceSequences(ctx, quoted, columns)
}

// advanceSequences moves an identity past the values that were written to it, as the other
// databases do by themselves. It leaves alone one that counts down, or that we may not change.
func (s *session) advanceSequences(ctx context.Context, table string, written []dialect.Column) error {
	for _, c := range written {
		if !c.Identity {
			continue
		}
		_, err := s.Exec(ctx, `
			select setval(q.seqrelid, m.highest) from pg_sequence q, (select max(`+quote(c.Name)+`)::bigint as highest from `+table+`) m
			where q.seqrelid = pg_get_serial_sequence($1, $2)::regclass and q.seqincrement > 0 and m.highest <= q.seqmax
			and case when has_sequence_privilege(q.seqrelid, 'update') and has_sequence_privilege(q.seqrelid, 'select, usage')
				then m.highest > coalesce(pg_sequence_last_value(q.seqrelid), q.seqstart - 1) end`, text(table), text(c.Name))
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) Truncate(ctx context.Context, table string) error {
	quoted, err := s.database.QuoteTable(table)
	if err != nil {
		return err
	}
	return s.command(ctx, "truncate "+quoted)
}

// The index of a partition belongs to that of its parent, and dropping the parent's loses the
// partitions' names and options, so neither is touched.
const indexesQuery = `
	select c.relname, i.indexrelid::regclass::text, pg_get_indexdef(i.indexrelid), coalesce(t.spcname::text, ''),
		coalesce(obj_description(i.indexrelid, 'pg_class'), '')
	from pg_index i join pg_class c on c.oid = i.indexrelid left join pg_tablespace t on t.oid = c.reltablespace
	where i.indrelid = to_regclass($1) and c.relkind = 'i' and not c.relispartition and i.indisvalid
		and not (i.indisunique or i.indisexclusion or i.indisclustered or i.indisreplident)
	order by c.relname`

func (s *session) Indexes(ctx context.Context, table string) ([]dialect.Index, error) {
	found, err := s.about(ctx, table, indexesQuery, textType, textType, textType, textType, textType)
	indexes := make([]dialect.Index, len(found))
	for i, row := range found {
		name, tablespace, comment := row[1].Str, row[3].Str, row[4].Str
		body := "CREATE INDEX IF NOT EXISTS " + strings.TrimPrefix(row[2].Str, "CREATE INDEX ") + ";"
		if tablespace != "" {
			body += " alter index " + name + " set tablespace " + quote(tablespace) + ";"
		}
		if comment != "" {
			body += " comment on index " + name + " is " + literal(comment) + ";"
		}
		indexes[i] = dialect.Index{Name: row[0].Str, Suspend: "drop index " + name, Restore: "do " + literal("begin "+body+" end")}
	}
	return indexes, err
}
