package mysql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/dbshared"
)

func (d *database) TransactionalDDL() bool { return false }

var readsTarget = regexp.MustCompile(`\bt\.`)

// UpdateFrom assigns first what reads the target, since MySQL may let one assignment see another.
func (d *database) UpdateFrom(join dialect.Join, sets []dialect.Set) string {
	var first, last []string
	for _, set := range sets {
		if line := "t." + set.Column + " = " + set.Value; readsTarget.MatchString(set.Value) {
			first = append(first, line)
		} else {
			last = append(last, line)
		}
	}
	return fmt.Sprintf("update %s as t join %s as s on %s set %s", join.Table, join.Stage, join.On, strings.Join(slices.Concat(first, last), ", "))
}

func (d *database) DeleteFrom(join dialect.Join) string {
	return fmt.Sprintf("delete t from %s as t join %s as s on %s", join.Table, join.Stage, join.On)
}

func (d *database) Differs(a, b string, c dialect.Column) string {
	if c.Type.Kind == types.String {
		return fmt.Sprintf("(not (cast(convert(%s using utf8mb4) as binary) <=> cast(convert(%s using utf8mb4) as binary)))", a, b)
	}
	return fmt.Sprintf("(not (%s <=> %s))", a, b)
}

func (s *session) CreateStage(ctx context.Context, table string, like []dialect.Column, extra []types.Column) (string, error) {
	if _, err := s.transactionalEngine(ctx, table); err != nil {
		return "", err
	}
	columns, err := s.describeSome(ctx, table, like)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, c := range columns {
		line := quote(c.Name) + " " + c.Declared
		if c.collation != "" {
			line += " collate " + quote(c.collation)
		}
		lines = append(lines, line+" null")
	}
	for _, c := range extra {
		declared, err := s.database.ColumnType(c.Type)
		if err != nil {
			return "", err
		}
		lines = append(lines, quote(c.Name)+" "+declared)
	}
	name := dbshared.NewStageName()
	return name, s.command(ctx, "create temporary table "+name+" ("+strings.Join(lines, ", ")+") engine = InnoDB")
}

// TuneStage indexes a stage by making it again: to alter or rename even a temporary table commits.
func (s *session) TuneStage(ctx context.Context, stage string, key []dialect.Column) error {
	const mostParts = 8
	columns, err := s.describeSome(ctx, stage, key[:min(len(key), mostParts)])
	if err != nil || len(key) == 0 || slices.Contains(s.tunedStages, stage) {
		return err
	}
	parts, share := make([]string, len(columns)), longestKey/len(columns)
	for i, c := range columns {
		parts[i] = quote(c.Name)
		if c.byteLimit() > 0 && c.size == 0 {
			parts[i] += fmt.Sprintf("(%d)", min(share, 60))
		} else if c.size > share {
			parts[i] += fmt.Sprintf("(%d)", share)
		}
	}
	for _, statement := range []string{
		"create temporary table " + stage + "_rows engine = InnoDB select * from " + stage,
		"drop temporary table " + stage,
		"create temporary table " + stage + " (index (" + strings.Join(parts, ", ") + ")) engine = InnoDB select * from " + stage + "_rows",
		"drop temporary table " + stage + "_rows",
	} {
		if err := s.command(ctx, statement); err != nil {
			return err
		}
	}
	s.tunedStages = append(s.tunedStages, stage)
	return nil
}

func (s *session) ClearStage(ctx context.Context, stage string) error {
	return s.command(ctx, "delete from "+stage)
}

func (s *session) DropStage(ctx context.Context, stage string) error {
	return s.command(ctx, "drop temporary table if exists "+stage)
}

func (s *session) InsertFrom(ctx context.Context, table string, columns []dialect.Column, query string, args ...types.Typed) (int64, error) {
	quoted, err := s.database.QuoteTable(table)
	if err != nil {
		return 0, err
	}
	return s.Exec(ctx, "insert into "+quoted+" ("+dbshared.List(columns, quote)+") "+query, args...)
}

// Truncate deletes, because TRUNCATE commits.
func (s *session) Truncate(ctx context.Context, table string) error {
	quoted, err := s.database.QuoteTable(table)
	if err == nil {
		_, err = s.transactionalEngine(ctx, table)
	}
	if err != nil {
		return err
	}
	return s.command(ctx, "delete from "+quoted)
}

// plainIndex matches a line of a table's definition, the index's name and its first column.
var plainIndex = regexp.MustCompile("(?m)^  ((?:SPATIAL )?KEY ((?:`[^`]*`)+|(?:\"[^\"]*\")+) \\((?:[`\"]([^`\"]*))?.*?),?$")

// restoring starts a statement that adds an index, which MySQL cannot do with IF NOT EXISTS.
const restoring = "/* unless it is there */ "

func unlessRestored(statement string, err error) error {
	if strings.HasPrefix(statement, restoring) && isError(err, duplicateKeyName) {
		return nil
	}
	return err
}

// Indexes leaves out those that a foreign key or AUTO_INCREMENT may need.
func (s *session) Indexes(ctx context.Context, table string) ([]dialect.Index, error) {
	definition, err := s.definitionOf(ctx, table)
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	for _, query := range []string{
		"select column_name from information_schema.key_column_usage where (table_schema, table_name) = %s and referenced_table_name is not null",
		"select referenced_column_name from information_schema.key_column_usage where (referenced_table_schema, referenced_table_name) = %s",
		"select column_name from information_schema.columns where (table_schema, table_name) = %s and locate('auto_increment', extra)",
	} {
		found, err := s.about(ctx, table, query)
		if err != nil {
			return nil, err
		}
		for _, row := range found {
			needed[strings.ToLower(row[0].Str)] = true
		}
	}
	quoted, err := s.database.QuoteTable(table)
	var indexes []dialect.Index
	for _, match := range plainIndex.FindAllStringSubmatch(definition, -1) {
		if name := match[2]; !needed[strings.ToLower(match[3])] {
			indexes = append(indexes, dialect.Index{
				Name: name[1 : len(name)-1], Suspend: "alter table " + quoted + " drop index " + name,
				Restore: restoring + "alter table " + quoted + " add " + match[1],
			})
		}
	}
	return indexes, err
}
