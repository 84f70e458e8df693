package postgres

import (
	"context"
	"errors"
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

// SwitchPartition attaches the work table, which thereby becomes the partition. If there is one
// with these bounds already, the work table takes its place and its name.
func (s *session) SwitchPartition(ctx context.Context, p dialect.Partition) error {
	table, tableErr := s.database.QuoteTable(p.Table)
	work, workErr := s.database.QuoteTable(p.WorkTable)
	from, fromErr := parameter(p.From.Value, p.From.Type)
	to, toErr := parameter(p.To.Value, p.To.Type)
	if err := errors.Join(tableErr, workErr, fromErr, toErr); err != nil {
		return err
	}
	old, oldName, err := s.partitionAt(ctx, p.Table, string(from), string(to))
	if err != nil {
		return err
	}
	if old != "" {
		if err := s.dropPartition(ctx, old, work, p.Replace); err != nil {
			return err
		}
	}
	statement := fmt.Sprintf("alter table %s attach partition %s for values from (%s) to (%s)", table, work, literal(string(from)), literal(string(to)))
	if old != "" {
		statement += fmt.Sprintf("; alter table %s rename to %s", work, quote(oldName))
	}
	return s.command(ctx, statement)
}

// partitionAt returns the quoted and the bare name of the partition with these bounds, or "".
func (s *session) partitionAt(ctx context.Context, table, from, to string) (quoted, name string, err error) {
	key, err := s.about(ctx, table, `
		select format_type(a.atttypid, a.atttypmod) from pg_partitioned_table p
		join pg_attribute a on a.attrelid = p.partrelid and a.attnum = p.partattrs[0]
		where p.partrelid = to_regclass($1) and p.partstrat = 'r' and p.partnatts = 1`, textType)
	if err != nil {
		return "", "", err
	}
	if len(key) == 0 {
		return "", "", fmt.Errorf("%s is not a table that is partitioned by the range of one column; attach the partition in an sql task", table)
	}
	// The server prints a bound in its type's own form, with quotes or without.
	found, err := s.about(ctx, table, fmt.Sprintf(`
		select c.oid::regclass::text, c.relname from pg_inherits i join pg_class c on c.oid = i.inhrelid
		where i.inhparent = to_regclass($1) and replace(pg_get_expr(c.relpartbound, c.oid), '''', '') =
			replace(format('FOR VALUES FROM (%%s) TO (%%s)', %[1]s::%[3]s, %[2]s::%[3]s), '''', '')`,
		literal(from), literal(to), key[0][0].Str), textType, textType)
	if len(found) == 0 {
		return "", "", err
	}
	return found[0][0].Str, found[0][1].Str, err
}

func (s *session) dropPartition(ctx context.Context, partition, work string, replace bool) error {
	if err := s.command(ctx, "lock table "+partition); err != nil {
		return err
	}
	found, err := s.Values(ctx, "select exists (select from "+partition+"), coalesce(to_regclass($1) = to_regclass($2), false)",
		[]types.Type{boolType, boolType}, text(partition), text(work))
	switch {
	case err != nil:
		return err
	case found[0][1].True():
		return fmt.Errorf("%s is that partition already; load a new work table", work)
	case found[0][0].True() && !replace:
		return fmt.Errorf("the partition %s has rows; set replace = true to throw them away", partition)
	}
	return s.command(ctx, "drop table "+partition)
}
