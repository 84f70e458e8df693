package sqlserver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/golang-sql/civil"
	mssql "github.com/microsoft/go-mssqldb"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/decimal"
)

// bind returns the driver's arguments, and declarations to put before the statement on its first
// line. They turn the arguments at the places `out`, and those that travel as text, into variables.
func bind(args []types.Typed, out []int) (declarations string, bound []driver.NamedValue) {
	for i, arg := range args {
		value, asText := driverValue(arg)
		name, isOut := placeholder(i+1), slices.Contains(out, i)
		if asText || isOut {
			declarations += fmt.Sprintf("declare %s %s = %s_given; ", name, variableType(holding(arg), isOut), name)
			name += "_given"
		}
		bound = append(bound, driver.NamedValue{Name: name[1:], Ordinal: i + 1, Value: value})
	}
	return declarations, bound
}

// holding widens a decimal's type if its value needs that. A search may ask a column for a number
// beyond its precision, which must find nothing rather than overflow.
func holding(arg types.Typed) types.Type {
	t, v := arg.Type, arg.Value
	if t.Kind == types.Decimal && !v.Null && !(decimal.Int128{Hi: v.High, Lo: uint64(v.Int)}).FitsPrecision(t.Precision) {
		t.Precision = types.MaxDigits
	}
	return t
}

// driverValue gives even a null its type. The driver has no decimals, and garbles a null uuid.
func driverValue(arg types.Typed) (value driver.Value, asText bool) {
	v, valid := arg.Value, !arg.Value.Null
	switch kind := arg.Type.Kind; {
	case kind == types.Bool:
		return sql.NullBool{Bool: v.True(), Valid: valid}, false
	case kind == types.Int:
		return sql.NullInt64{Int64: v.Int, Valid: valid}, false
	case kind == types.Float:
		return sql.NullFloat64{Float64: v.Float, Valid: valid}, false
	case !valid:
		if null, ok := nulls[kind]; ok {
			return null, false
		}
		return sql.NullString{}, kind == types.Decimal || kind == types.UUID
	case kind == types.Bytes:
		return append([]byte{}, v.Str...), false
	case kind == types.Date:
		return civil.DateOf(calendar.DateTime(v.Int)), false
	case kind == types.Time:
		return civil.TimeOf(calendar.Time(v.Int)), false
	case kind == types.DateTime:
		return civil.DateTimeOf(calendar.Time(v.Int)), false
	case kind == types.DateTimeOffset:
		return calendar.OffsetTime(v.Int, int(v.High)), false
	case kind == types.UUID:
		var id mssql.UniqueIdentifier
		binary.BigEndian.PutUint64(id[:], uint64(v.High))
		binary.BigEndian.PutUint64(id[8:], uint64(v.Int))
		return id, false
	default:
		return convert.Format(v, arg.Type), kind == types.Decimal
	}
}

var nulls = map[types.Kind]driver.Value{
	types.Bytes: []byte(nil), types.Date: mssql.NullDate{}, types.Time: mssql.NullTime{},
	types.DateTime: mssql.NullDateTime{}, types.DateTimeOffset: sql.NullTime{},
}

// variableType leaves an output room for more than its type holds, since the server would cut
// or round the excess without a word.
func variableType(t types.Type, isOut bool) string {
	const spareDigits = 10
	if t.Kind == types.Decimal && isOut {
		spare := min(spareDigits, types.MaxDigits-t.Precision)
		t.Precision, t.Scale = t.Precision+spare, t.Scale+spare
	}
	t.Length = 0
	if declared, err := columnType(t); err == nil {
		return declared
	}
	return "nvarchar(max)"
}

// outlastsBatch matches what sp_executesql, in which the driver runs any statement that has
// arguments, would undo or refuse at its end. It errs towards yes.
var outlastsBatch = regexp.MustCompile(`(?i)\b(create\s+table|into)\s+[\["]?#|\bbegin\s+tran|\b(commit|rollback|use)\b`)

// bindThroughTable is bind for a script that must run as a plain batch. The values are still
// bound, to fill a temporary table, from which the batch takes them.
func (s *session) bindThroughTable(ctx context.Context, args []types.Typed, out []int) (declarations string, err error) {
	const table = "#pkg_arguments"
	var columns, names, variables, assignments []string
	for i, arg := range args {
		name := placeholder(i + 1)
		declared := variableType(arg.Type, slices.Contains(out, i))
		columns, names = append(columns, name[1:]+" "+declared+" null"), append(names, name)
		variables, assignments = append(variables, name+" "+declared), append(assignments, name+" = "+name[1:])
	}
	// A batch that did not compile has left the table behind.
	if err := s.command(ctx, "drop table if exists "+table); err != nil {
		return "", err
	}
	if err := s.command(ctx, "create table "+table+" ("+strings.Join(columns, ", ")+")"); err != nil {
		return "", err
	}
	_, err = s.Exec(ctx, "insert into "+table+" values ("+strings.Join(names, ", ")+")", args...)
	return fmt.Sprintf("declare %s; select %s from %s; drop table %[3]s; ", strings.Join(variables, ", "), strings.Join(assignments, ", "), table), err
}
