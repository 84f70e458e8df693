package sqlserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/dialect"
)

const partitioningQuery = `
	select c.name, type_name(c.system_type_id), f.function_id, f.boundary_value_on_right
	from sys.indexes i
	join sys.partition_schemes s on s.data_space_id = i.data_space_id
	join sys.partition_functions f on f.function_id = s.function_id
	join sys.index_columns k on k.object_id = i.object_id and k.index_id = i.index_id and k.partition_ordinal = 1
	join sys.columns c on c.object_id = k.object_id and c.column_id = k.column_id
	where i.object_id = object_id(@p1) and i.index_id <= 1`

const boundariesQuery = `select cast(value as %s) from sys.partition_range_values where function_id = @p2 order by boundary_id`

func (s *session) SwitchPartition(ctx context.Context, p dialect.Partition) error {
	table, tableErr := parseTable(p.Table)
	work, workErr := parseTable(p.WorkTable)
	if err := cmp.Or(tableErr, workErr); err != nil {
		return err
	}
	number, condition, err := s.findPartition(ctx, table, p)
	if err != nil {
		return err
	}
	// The server switches only a table whose trusted constraint keeps its rows inside the partition.
	alter, constraint := "alter table "+work.quoted(), "pkg_switch_"+strings.ToLower(rand.Text()[:8])
	statements := []string{fmt.Sprintf("%s with check add constraint %s check (%s)", alter, constraint, condition)}
	if p.Replace {
		statements = append(statements, fmt.Sprintf("truncate table %s with (partitions (%d))", table.quoted(), number))
	}
	for _, statement := range append(statements, fmt.Sprintf("%s switch to %s partition %d", alter, table.quoted(), number), alter+" drop constraint "+constraint) {
		if err := s.command(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// findPartition returns the number of the partition that holds exactly the keys asked for, so
// that replacing it loses no others, and the condition that its rows meet.
func (s *session) findPartition(ctx context.Context, table tableName, p dialect.Partition) (number int, condition string, _ error) {
	found, err := s.lookUp(ctx, table, partitioningQuery, []types.Type{textType, textType, intType, intType})
	if err != nil || len(found) == 0 {
		return 0, "", cmp.Or(err, fmt.Errorf("table %s is not there or is not partitioned; create it on a partition scheme", p.Table))
	}
	key, base, function, right := quote(found[0][0].Str), found[0][1].Str, found[0][2], found[0][3].True()
	keyType := types.Of(kinds[base])
	if keyType.Kind == types.Decimal {
		keyType = types.DecimalOf(types.MaxDigits, max(p.From.Type.Scale, p.To.Type.Scale, 10))
	}
	from, fromErr := convert.Value(p.From.Value, p.From.Type, keyType)
	to, toErr := convert.Value(p.To.Value, p.To.Type, keyType)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return 0, "", fmt.Errorf("table %s is partitioned by the %s column %s: %w", p.Table, base, key, err)
	}
	form := "%[1]s >= %[2]s and %[1]s < %[3]s and %[1]s is not null"
	if !right {
		if keyType.Kind != types.Int && keyType.Kind != types.Date {
			return 0, "", fmt.Errorf("a partition of table %s includes its upper boundary; make its function RANGE RIGHT", p.Table)
		}
		from.Int, to.Int, form = from.Int-1, to.Int-1, "%[1]s > %[2]s and %[1]s <= %[3]s and %[1]s is not null"
	}
	boundaries, err := s.lookUp(ctx, table, fmt.Sprintf(boundariesQuery, variableType(keyType, false)), []types.Type{keyType.OrNull()}, types.Typed{Type: intType, Value: function})
	if err != nil {
		return 0, "", err
	}
	lower, upper := literal(from, keyType), literal(to, keyType)
	for i := 1; i < len(boundaries); i++ {
		if literal(boundaries[i-1][0], keyType) == lower && literal(boundaries[i][0], keyType) == upper {
			return i + 1, fmt.Sprintf(form, key, lower, upper), nil
		}
	}
	return 0, "", fmt.Errorf("no partition of table %s holds exactly the keys from %s up to %s; give two neighbouring boundaries, or add them with ALTER PARTITION FUNCTION … SPLIT RANGE",
		p.Table, convert.Format(p.From.Value, p.From.Type), convert.Format(p.To.Value, p.To.Type))
}

// literal spells a value for a constraint, which takes no parameter. The forms of dates are
// those that no language setting reads otherwise.
func literal(v types.Value, t types.Type) string {
	switch {
	case v.Null:
		return "null"
	case t.Kind == types.Date:
		return calendar.DateTime(v.Int).Format("'20060102'")
	case t.Kind == types.DateTime:
		return calendar.Time(v.Int).Format("'2006-01-02T15:04:05.9999999'")
	case t.Kind == types.Bytes:
		return fmt.Sprintf("0x%x", v.Str)
	case t.Kind.Numeric():
		return convert.Format(v, t)
	}
	return "N'" + strings.ReplaceAll(convert.Format(v, t), "'", "''") + "'"
}
