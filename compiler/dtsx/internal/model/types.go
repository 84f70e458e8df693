package model

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"pkgflow/compiler/types"
)

// Type is a type of SSIS. Its Name is in lower case and without DT_, and empty if it is unknown.
type Type struct {
	Name                               string
	Length, Precision, Scale, CodePage int
}

// numbered has the codes of variables and of the columns of connections.
var numbered = map[int]string{
	2: "i2", 3: "i4", 4: "r4", 5: "r8", 6: "cy", 7: "date", 8: "wstr", 11: "bool", 13: "object", 14: "decimal",
	16: "i1", 17: "ui1", 18: "ui2", 19: "ui4", 20: "i8", 21: "ui8", 22: "i4", 23: "ui4", 64: "filetime", 72: "guid",
	128: "bytes", 129: "str", 130: "wstr", 131: "numeric", 133: "dbdate", 134: "dbtime", 135: "dbtimestamp",
	145: "dbtime2", 146: "dbtimestampoffset", 301: "image", 302: "text", 303: "ntext", 304: "dbtimestamp2",
}

// typeCodes has .NET's, which a project's parameters use.
var typeCodes = map[int]string{
	3: "bool", 5: "i1", 6: "ui1", 7: "i2", 8: "ui2", 9: "i4", 10: "ui4", 11: "i8", 12: "ui8", 13: "r4", 14: "r8",
	15: "decimal", 16: "date", 18: "wstr",
}

var kinds = map[string]types.Kind{
	"bool": types.Bool, "guid": types.UUID, "r4": types.Float, "r8": types.Float,
	"i1": types.Int, "i2": types.Int, "i4": types.Int, "i8": types.Int, "ui1": types.Int, "ui2": types.Int, "ui4": types.Int, "ui8": types.Int,
	"cy": types.Decimal, "numeric": types.Decimal, "decimal": types.Decimal,
	"str": types.String, "wstr": types.String, "text": types.String, "ntext": types.String, "bytes": types.Bytes, "image": types.Bytes,
	"dbdate": types.Date, "dbtime": types.Time, "dbtime2": types.Time, "dbtimestampoffset": types.DateTimeOffset,
	"date": types.DateTime, "dbtimestamp": types.DateTime, "dbtimestamp2": types.DateTime, "filetime": types.DateTime,
}

// TypeNamed reads a name such as DT_WSTR or wstr.
func TypeNamed(name string) Type {
	return Type{Name: strings.TrimPrefix(strings.ToLower(name), "dt_")}
}

// ColumnType is that of a column of a dataflow, a connection or a lookup's reference.
func ColumnType(column *Node) Type {
	t := TypeNamed(column.Get("dataType"))
	if code, err := strconv.Atoi(t.Name); err == nil {
		t.Name = numbered[code]
	}
	t.Length = cmp.Or(column.Int("length", 0), column.Int("MaximumWidth", 0))
	t.Precision = cmp.Or(column.Int("precision", 0), column.Int("DataPrecision", 0))
	t.Scale = cmp.Or(column.Int("scale", 0), column.Int("DataScale", 0))
	t.CodePage = column.Int("codePage", 0)
	return t
}

// ValueType is that of a variable, a parameter or a value that an enumerator lists.
func ValueType(code int, ofProject bool) Type {
	t := Type{Name: numbered[code]}
	if ofProject {
		t.Name = typeCodes[code]
	}
	if t.Name == "decimal" { // its scale floats
		t = Type{Name: "numeric", Precision: types.MaxDigits, Scale: 10}
	}
	return t
}

// Ours is the nearest of our types, which is Invalid if there is none.
func (t Type) Ours() types.Type {
	ours := types.Of(kinds[t.Name])
	switch t.Name {
	case "cy":
		return types.DecimalOf(19, 4)
	case "decimal":
		return types.DecimalOf(29, t.Scale)
	case "numeric":
		return types.DecimalOf(cmp.Or(t.Precision, types.MaxDigits), t.Scale)
	case "str", "wstr":
		ours.Length = max(t.Length, 0)
	}
	return ours
}

// Encoding names a code page, or is empty for one that has no name here.
func Encoding(codePage int) string {
	number := strconv.Itoa(codePage)
	switch {
	case codePage == 874, codePage >= 1250 && codePage <= 1258:
		return "windows-" + number
	case codePage >= 28591 && codePage <= 28606:
		return "iso-8859-" + strconv.Itoa(codePage-28590)
	case codePage == 437, codePage >= 850 && codePage <= 866:
		return "ibm" + number
	}
	return map[int]string{
		0: "windows-1252", 37: "ibm037", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 1047: "ibm1047", 1140: "ibm01140",
		1200: "utf-16", 1201: "utf-16be", 20127: "us-ascii", 20866: "koi8-r", 54936: "gb18030", 65001: "utf-8",
	}[codePage]
}

// ISOTime respells a date as SSIS stores it: month first, as a count of days, or in ISO form already.
func ISOTime(text string) (string, bool) {
	const iso = "2006-01-02 15:04:05.9999999"
	text = strings.TrimSpace(text)
	for _, layout := range []string{"1/2/2006 3:04:05 PM", "1/2/2006 3:04 PM", "1/2/2006 15:04:05", "1/2/2006 15:04", "1/2/2006", iso, "2006-01-02T15:04:05", "2006-1-2"} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.Format(iso), true
		}
	}
	if days, err := strconv.ParseFloat(text, 64); err == nil && days >= 0 && days < 2_958_466 {
		whole := int(days)
		clock := time.Duration((days - float64(whole)) * float64(24*time.Hour)).Round(time.Millisecond)
		return time.Date(1899, 12, 30+whole, 0, 0, 0, 0, time.UTC).Add(clock).Format(iso), true
	}
	return "", false
}

// Respell gives a stored value as a parameter of our type takes it.
func Respell(text string, kind types.Kind) (string, bool) {
	switch trimmed := strings.TrimSpace(text); kind {
	case types.Bool:
		value, known := map[string]string{"true": "true", "-1": "true", "1": "true", "false": "false", "0": "false", "": "false"}[strings.ToLower(trimmed)]
		return value, known
	case types.Int, types.Float, types.Decimal:
		_, err := strconv.ParseFloat(cmp.Or(trimmed, "0"), 64)
		return cmp.Or(trimmed, "0"), err == nil
	case types.DateTime:
		return ISOTime(cmp.Or(trimmed, "0"))
	}
	return text, true
}
