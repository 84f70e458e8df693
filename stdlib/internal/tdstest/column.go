package tdstest

import (
	"fmt"
	"math"
	"strings"
)

// The data types (MS-TDS 2.2.5.4).
const (
	typeImage, typeText, typeGUID, typeInt, typeNText              = 0x22, 0x23, 0x24, 0x26, 0x63
	typeDate, typeTime, typeDateTime2, typeDateTimeOffset          = 0x28, 0x29, 0x2A, 0x2B
	typeVariant, typeBit, typeDecimal, typeFloat, typeMoney        = 0x62, 0x68, 0x6A, 0x6D, 0x6E
	typeDateTime, typeVarBinary, typeVarChar, typeBinary, typeChar = 0x6F, 0xA5, 0xA7, 0xAD, 0xAF
	typeNVarChar, typeNChar, typeXML                               = 0xE7, 0xEF, 0xF1
)

// unlimited is the size of a (max) type.
const unlimited = 0xFFFF

type wireType struct {
	id byte
	// fixedID is set for the types that have another form, without a length, when they are NOT NULL.
	fixedID byte
	size    int
}

var wireTypes = map[string]wireType{
	"bit": {typeBit, 0x32, 1}, "tinyint": {typeInt, 0x30, 1}, "smallint": {typeInt, 0x34, 2}, "int": {typeInt, 0x38, 4}, "bigint": {typeInt, 0x7F, 8},
	"real": {typeFloat, 0x3B, 4}, "float": {typeFloat, 0x3E, 8}, "smallmoney": {typeMoney, 0x7A, 4}, "money": {typeMoney, 0x3C, 8},
	"smalldatetime": {typeDateTime, 0x3A, 4}, "datetime": {typeDateTime, 0x3D, 8},
	"decimal": {id: typeDecimal, size: 17}, "uniqueidentifier": {id: typeGUID, size: 16},
	"date": {id: typeDate}, "time": {id: typeTime}, "datetime2": {id: typeDateTime2}, "datetimeoffset": {id: typeDateTimeOffset},
	"char": {id: typeChar}, "varchar": {id: typeVarChar}, "nchar": {id: typeNChar}, "nvarchar": {id: typeNVarChar},
	"binary": {id: typeBinary}, "varbinary": {id: typeVarBinary}, "xml": {id: typeXML, size: unlimited},
	"text": {id: typeText, size: math.MaxInt32}, "ntext": {id: typeNText, size: math.MaxInt32 - 1}, "image": {id: typeImage, size: math.MaxInt32},
	"sql_variant": {id: typeVariant, size: 8009},
}

// latin1 is the collation SQL_Latin1_General_CP1_CI_AS.
var latin1 = []byte{0x09, 0x04, 0xD0, 0x00, 0x34}

// Column is a column of a table or a result, or a parameter.
type Column struct {
	wireType
	name, base       string
	precision, scale int
	notNull, fixed   bool
	// CodePage is what the catalog says of it; the default is 1252.
	CodePage int
}

// Columns reads declarations such as "price decimal(10,2) not null".
func Columns(declarations ...string) []Column {
	columns := make([]Column, len(declarations))
	for i, declaration := range declarations {
		words := strings.Fields(declaration)
		base, limits, _ := strings.Cut(words[1], "(")
		c := Column{wireType: wireTypes[base], name: words[0], base: base, notNull: strings.HasSuffix(declaration, " not null"), CodePage: 1252}
		c.fixed = c.notNull && c.fixedID != 0
		first, second := unlimited, 0
		_, _ = fmt.Sscanf(limits, "%d,%d", &first, &second) // either may be absent
		switch c.id {
		case typeDecimal:
			c.precision, c.scale = first, second
		case typeMoney:
			c.precision, c.scale = map[int]int{4: 10, 8: 19}[c.size], 4
		case typeTime, typeDateTime2, typeDateTimeOffset:
			c.scale = min(first, 7)
		case typeNVarChar, typeNChar:
			c.size = min(2*first, unlimited)
		case typeVarChar, typeChar, typeVarBinary, typeBinary:
			c.size = first
		}
		columns[i] = c
	}
	return columns
}

func (c *Column) hasCollation() bool {
	return c.id == typeChar || c.id == typeVarChar || c.id == typeText || c.isUnicode() && c.id != typeXML
}

func (c *Column) isUnicode() bool {
	return c.id == typeNChar || c.id == typeNVarChar || c.id == typeNText || c.id == typeXML
}

func (c *Column) isLegacy() bool { return c.id == typeText || c.id == typeNText || c.id == typeImage }
func (c *Column) hasScale() bool { return typeTime <= c.id && c.id <= typeDateTimeOffset }

// lengthSize is how many bytes hold the length of a value.
func (c *Column) lengthSize() int {
	switch {
	case c.isLegacy(), c.id == typeVariant:
		return 4
	case c.id >= typeVarBinary:
		return 2
	}
	return 1
}

// appendTypeInfo and readTypeInfo follow the rule TYPE_INFO.
func (c *Column) appendTypeInfo(dst []byte) []byte {
	switch {
	case c.fixed:
		return append(dst, c.fixedID)
	case c.id == typeDate:
		return append(dst, c.id)
	case c.id == typeXML:
		return append(dst, c.id, 0)
	case c.hasScale():
		return append(dst, c.id, byte(c.scale))
	}
	dst = appendNumber(append(dst, c.id), c.size, c.lengthSize())
	if c.id == typeDecimal {
		dst = append(dst, byte(c.precision), byte(c.scale))
	}
	if c.hasCollation() {
		dst = append(dst, latin1...)
	}
	return dst
}

func readTypeInfo(in *cursor) (c Column) {
	c.id = byte(in.number(1))
	for _, t := range wireTypes {
		if t.fixedID == c.id {
			return Column{wireType: t, fixed: true}
		}
	}
	switch {
	case c.hasScale():
		c.scale = in.number(1)
	case c.id != typeDate:
		c.size = in.number(c.lengthSize())
	}
	if c.id == typeDecimal {
		c.precision, c.scale = in.number(1), in.number(1)
	}
	if c.hasCollation() {
		in.take(len(latin1))
	}
	return c
}

const textPointerSize, timestampSize = 16, 8

// appendValue and readValue follow the rule TYPE_VARBYTE. A nil value is null.
func (c *Column) appendValue(dst, value []byte) []byte {
	switch {
	case c.fixed:
		return append(dst, value...)
	case c.size == unlimited && value == nil:
		return appendNumber(dst, -1, 8)
	case c.size == unlimited:
		if dst = appendNumber(dst, len(value), 8); len(value) > 0 {
			dst = append(appendNumber(dst, len(value), 4), value...)
		}
		return appendNumber(dst, 0, 4)
	case c.isLegacy() && value == nil:
		return append(dst, 0)
	case c.isLegacy():
		dst = append(append(dst, textPointerSize), make([]byte, textPointerSize+timestampSize)...)
	case c.lengthSize() == 2 && value == nil:
		return appendNumber(dst, -1, 2)
	}
	return append(appendNumber(dst, len(value), c.lengthSize()), value...)
}

func (c *Column) readValue(in *cursor) []byte {
	switch {
	case c.fixed:
		return in.take(c.size)
	case c.size == unlimited:
		if in.number(8) == -1 {
			return nil
		}
		value := []byte{}
		for size := in.number(4); size > 0; size = in.number(4) {
			value = append(value, in.take(size)...)
		}
		return value
	case c.isLegacy():
		pointerSize := in.number(1)
		if pointerSize == 0 {
			return nil
		}
		in.take(pointerSize + timestampSize)
		return in.take(in.number(4))
	}
	size := in.number(c.lengthSize())
	if size == unlimited || size == 0 && c.lengthSize() != 2 {
		return nil
	}
	if c.size > 0 && size > c.size {
		panic(fmt.Sprintf("a value of %d bytes in a column of %d", size, c.size))
	}
	return in.take(size)
}
