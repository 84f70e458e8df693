package sqlite

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"pkgflow/compiler/types"
)

// affinity is the storage class that a column nudges its values towards.
type affinity uint8

const (
	noAffinity affinity = iota
	textAffinity
	numericAffinity
	integerAffinity
	realAffinity
)

// affinityOf applies the rules of https://sqlite.org/datatype3.html, in their order.
func affinityOf(declared string, strict bool) affinity {
	upper := strings.ToUpper(declared)
	has := func(part string) bool { return strings.Contains(upper, part) }
	switch {
	case has("INT"):
		return integerAffinity
	case has("CHAR"), has("CLOB"), has("TEXT"):
		return textAffinity
	case has("BLOB"), upper == "", upper == "ANY" && strict:
		return noAffinity
	case has("REAL"), has("FLOA"), has("DOUB"):
		return realAffinity
	}
	return numericAffinity
}

var typeNames = map[types.Kind]string{
	types.Bool: "BOOLEAN", types.Int: "INTEGER", types.Float: "REAL", types.String: "TEXT", types.Path: "TEXT",
	types.Bytes: "BLOB", types.Date: "DATE", types.Time: "TIME", types.DateTime: "DATETIME",
	types.DateTimeOffset: "DATETIMEOFFSET", types.UUID: "UUID",
}

func (d *database) ColumnType(t types.Type) (string, error) {
	switch name := typeNames[t.Kind]; {
	case t.Kind == types.Decimal:
		// TEXT in the name keeps SQLite from storing the digits as a float.
		return fmt.Sprintf("DECIMAL_TEXT(%d,%d)", t.Precision, t.Scale), nil
	case t.Kind == types.String && t.Length > 0:
		return fmt.Sprintf("VARCHAR(%d)", t.Length), nil
	case name != "":
		return name, nil
	}
	return "", fmt.Errorf("SQLite has no column type for %s; convert the value first", t.NotNull())
}

var (
	declaredPattern = regexp.MustCompile(`^([A-Z_ ]*?)\s*(?:\(\s*(\d{1,9})\s*(?:,\s*(\d{1,9})\s*)?\))?$`)
	kindsByName     = map[string]types.Kind{
		"BOOL": types.Bool, "BOOLEAN": types.Bool, "DATE": types.Date, "TIME": types.Time, "DATETIME": types.DateTime,
		"TIMESTAMP": types.DateTime, "DATETIMEOFFSET": types.DateTimeOffset, "UUID": types.UUID, "BLOB": types.Bytes,
	}
)

// promisedType returns what a declaration promises of a column's values, which SQLite itself
// does not enforce. It is Invalid where only the affinity matters.
func promisedType(declared string) types.Type {
	leaning := affinityOf(declared, false)
	if leaning == integerAffinity {
		return types.Of(types.Int)
	}
	match := declaredPattern.FindStringSubmatch(strings.ToUpper(declared))
	if match == nil {
		return types.Type{}
	}
	size, _ := strconv.Atoi(match[2])
	scale, _ := strconv.Atoi(match[3])
	switch name := match[1]; {
	case size > 0 && scale <= types.MaxDigits && (name == "DECIMAL" || name == "NUMERIC" || name == "DECIMAL_TEXT"):
		return types.DecimalOf(size, scale)
	case size > 0 && leaning == textAffinity:
		return types.Type{Kind: types.String, Length: size}
	default:
		return types.Of(kindsByName[name])
	}
}

func exactAsFloat(n int64) bool {
	f := float64(n)
	return f < 1<<63 && int64(f) == n
}
