// Package types describes the values of the package language: their types, the rules
// for passing from one type to another, and how one value is held.
package types

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a type without its size, nullability and secrecy.
type Kind uint8

// The kinds. Invalid marks an expression whose mistake is already reported, Null is the
// type of the literal null, and Connection is only ever a function's argument.
const (
	Invalid Kind = iota
	Null
	Bool
	Int
	Float
	Decimal
	String
	Bytes
	Date
	Time
	DateTime
	DateTimeOffset
	UUID
	Path
	List
	Record
	Connection
)

var kindNames = [...]string{
	"invalid", "null", "bool", "int", "float", "decimal", "string", "bytes", "date", "time",
	"datetime", "datetimeoffset", "uuid", "path", "list", "record", "connection",
}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return kindNames[Invalid]
	}
	return kindNames[k]
}

// MarshalText stores a kind by name, so that stored IR outlives any renumbering.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(kindNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown type %q", text)
	}
	*k = Kind(i)
	return nil
}

// Numeric reports whether arithmetic applies.
func (k Kind) Numeric() bool { return k == Int || k == Float || k == Decimal }

// MaxDigits is the precision of the widest decimal.
const MaxDigits = 38

// IntDigits is the precision of the decimal that holds every int.
const IntDigits = 19

// Type is the static type of a value. The language's `secret` is a String with Secret
// set; whatever is computed from one has it set too.
type Type struct {
	Kind      Kind     `json:"kind"`
	Nullable  bool     `json:"nullable,omitempty"`
	Secret    bool     `json:"secret,omitempty"`
	Precision int      `json:"precision,omitempty"`
	Scale     int      `json:"scale,omitempty"`
	Length    int      `json:"length,omitempty"` // of string(n), in characters; 0 is no limit
	Elem      *Type    `json:"elem,omitempty"`
	Fields    []Column `json:"fields,omitempty"`
}

// Column is a named, typed part of a row or a record.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Of returns the non-null type of a kind that takes no arguments.
func Of(k Kind) Type { return Type{Kind: k} }

// DecimalOf returns decimal(precision,scale), with the precision held to MaxDigits.
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: min(max(precision, scale, 1), MaxDigits), Scale: scale}
}

// ListOf returns list<elem>.
func ListOf(elem Type) Type { return Type{Kind: List, Elem: &elem} }

// RecordOf returns the type of one row of a recordset.
func RecordOf(fields []Column) Type { return Type{Kind: Record, Fields: fields} }

// OrNull returns T?.
func (t Type) OrNull() Type {
	t.Nullable = true
	return t
}

// NotNull returns T for T?.
func (t Type) NotNull() Type {
	t.Nullable = false
	return t
}

// Equal reports whether two types are the same in every part.
func (t Type) Equal(u Type) bool {
	if t.Kind != u.Kind || t.Nullable != u.Nullable || t.Secret != u.Secret ||
		t.Precision != u.Precision || t.Scale != u.Scale || t.Length != u.Length {
		return false
	}
	if t.Kind == List {
		return t.Elem.Equal(*u.Elem)
	}
	return slices.EqualFunc(t.Fields, u.Fields, func(a, b Column) bool {
		return a.Name == b.Name && a.Type.Equal(b.Type)
	})
}

// String spells the type as a package does.
func (t Type) String() string {
	name := t.Kind.String()
	switch {
	case t.Kind == Null:
		return name
	case t.Kind == String && t.Secret:
		name = "secret"
	case t.Kind == String && t.Length > 0:
		name = fmt.Sprintf("string(%d)", t.Length)
	case t.Kind == Decimal:
		name = fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == List:
		name = "list<" + t.Elem.String() + ">"
	case t.Kind == Record:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + ": " + f.Type.String()
		}
		name = "{" + strings.Join(fields, ", ") + "}"
	}
	if t.Nullable {
		name += "?"
	}
	return name
}

// Index returns the place of the named column, or -1.
func Index(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}

// Names returns the columns' names in order.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}
