package convert

import (
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// Value converts a single value. One that does not fit gives an *Error.
func (c *Converter) Value(v vec.Value) (vec.Value, error) {
	out, fault := c.values([]vec.Value{v})
	if fault != nil {
		return vec.Value{}, &Error{fault.Code, fault.Message}
	}
	return out[0], nil
}

// Value converts a single value without keeping a Converter.
func Value(v vec.Value, from, to types.Type) (vec.Value, error) {
	c, err := New(from, to)
	if err != nil {
		return vec.Value{}, err
	}
	return c.Value(v)
}

// Parse reads a value as a person gives it for a parameter. Lists and records
// are JSON. For a nullable type other than string and path, blank text and the
// word null are null.
func Parse(text string, t types.Type) (vec.Value, error) {
	switch trimmed := strings.TrimSpace(text); {
	case t.Nullable && !isText(t) && (trimmed == "" || trimmed == "null"):
		return vec.Value{Null: true}, nil
	case t.Kind == types.List || t.Kind == types.Record:
		return DecodeJSON([]byte(text), t)
	case !utf8.ValidString(text):
		return vec.Value{}, errNotUTF8
	}
	c, err := newWith(types.Of(types.String), t, Options{Place: InParameter})
	if err != nil {
		return vec.Value{}, err
	}
	return c.Value(vec.Value{Str: text})
}

var errNotUTF8 = &Error{vec.CodeEncoding, "the text is not UTF-8; give it in that encoding"}

// Format is the text that Parse reads; null is the word null. It does not hide a secret.
func Format(v vec.Value, t types.Type) string {
	switch {
	case v.Null:
		return "null"
	case isText(t):
		return v.Str
	}
	one := vec.New(t)
	one.Fill(1, v)
	return string(spelling{mark: '.'}.appender(t)(nil, one, 0))
}
