package sqlserver

import (
	"fmt"

	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
)

var (
	textType = types.Of(types.String).OrNull()
	intType  = types.Of(types.Int).OrNull()
)

func text(s string) types.Typed { return types.Typed{Type: textType, Value: types.Value{Str: s}} }

var typeNames = map[types.Kind]string{
	types.Bool: "bit", types.Int: "bigint", types.Float: "float", types.String: "nvarchar(max)", types.Path: "nvarchar(max)",
	types.Bytes: "varbinary(max)", types.Date: "date", types.Time: "time", types.DateTime: "datetime2",
	types.DateTimeOffset: "datetimeoffset", types.UUID: "uniqueidentifier",
}

func (d *database) ColumnType(t types.Type) (string, error) { return columnType(t) }

func columnType(t types.Type) (string, error) {
	const longestNVarChar = 4000
	switch name := typeNames[t.Kind]; {
	case t.Kind == types.Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale), nil
	case t.Kind == types.String && t.Length > 0 && 2*t.Length <= longestNVarChar:
		// nvarchar counts UTF-16 units, of which a character may take two.
		return fmt.Sprintf("nvarchar(%d)", 2*t.Length), nil
	case name != "":
		return name, nil
	}
	return "", fmt.Errorf("SQL Server has no column type for %s; convert the value first", t.NotNull())
}

// column is a column as sys.columns has it.
type column struct {
	dialect.Column
	// base is the system type, also of a column that is declared with an alias.
	base string
	// size is in bytes, and is negative where there is no limit.
	size, precision, scale     int
	collation                  string
	codePage, databaseCodePage int
	encrypted                  bool
}

func (c column) Plain() dialect.Column { return c.Column }

var kinds = map[string]types.Kind{
	"bit": types.Bool, "tinyint": types.Int, "smallint": types.Int, "int": types.Int, "bigint": types.Int,
	"real": types.Float, "float": types.Float,
	"decimal": types.Decimal, "numeric": types.Decimal, "money": types.Decimal, "smallmoney": types.Decimal,
	"char": types.String, "varchar": types.String, "text": types.String,
	"nchar": types.String, "nvarchar": types.String, "ntext": types.String, "xml": types.String,
	"binary": types.Bytes, "varbinary": types.Bytes, "image": types.Bytes, "timestamp": types.Bytes,
	"geography": types.Bytes, "geometry": types.Bytes, "hierarchyid": types.Bytes,
	"date": types.Date, "time": types.Time, "datetime2": types.DateTime, "datetime": types.DateTime, "smalldatetime": types.DateTime,
	"datetimeoffset": types.DateTimeOffset, "uniqueidentifier": types.UUID,
}

// derive works out Declared and Type.
func (c *column) derive(nullable bool) {
	c.Declared, c.Type = c.base, types.Of(kinds[c.base])
	switch c.base {
	case "decimal", "numeric":
		c.Declared = fmt.Sprintf("%s(%d,%d)", c.base, c.precision, c.scale)
		fallthrough
	case "money", "smallmoney":
		c.Type = types.DecimalOf(c.precision, c.scale)
	case "time", "datetime2", "datetimeoffset":
		c.Declared = fmt.Sprintf("%s(%d)", c.base, c.scale)
	case "char", "varchar", "nchar", "nvarchar", "binary", "varbinary":
		c.deriveLength()
	case "text", "ntext", "image", "xml":
		c.size = -1 // the catalog gives that of a pointer
	case "timestamp":
		c.Computed = true
	}
	c.Type.Nullable = nullable
}

func (c *column) deriveLength() {
	if c.size < 0 {
		c.Declared += "(max)"
		return
	}
	length := c.size
	if c.isUTF16() {
		length /= 2
	}
	if c.Declared = fmt.Sprintf("%s(%d)", c.base, length); c.Type.Kind == types.String {
		c.Type.Length = length
	}
}

func (c *column) isUTF16() bool {
	return c.base == "nchar" || c.base == "nvarchar" || c.base == "ntext" || c.base == "xml"
}
