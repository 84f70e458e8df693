package convert

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// EncodeJSON writes a value so that DecodeJSON gives it back exactly. Numbers
// keep all their digits, records are objects, and the other kinds are strings.
// It does not hide a secret.
func EncodeJSON(v vec.Value, t types.Type) json.RawMessage { return appendJSON(nil, v, t) }

func appendJSON(dst []byte, v vec.Value, t types.Type) []byte {
	switch {
	case v.Null || t.Kind == types.Null:
		return append(dst, "null"...)
	case t.Kind == types.Bool || t.Kind.Numeric():
		return append(dst, Format(v, t)...)
	case t.Kind != types.List && t.Kind != types.Record:
		return appendJSONString(dst, Format(v, t))
	}
	brackets := either(t.Kind == types.List, "[]", "{}")
	dst = append(dst, brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if t.Kind == types.List {
			dst = appendJSON(dst, item, *t.Elem)
		} else {
			dst = appendJSON(append(appendJSONString(dst, t.Fields[i].Name), ':'), item, t.Fields[i].Type)
		}
	}
	return append(dst, brackets[1])
}

func appendJSONString(dst []byte, s string) []byte {
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string into memory cannot fail
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// DecodeJSON reads a value of the type. A failure is, or wraps, an *Error.
func DecodeJSON(data []byte, t types.Type) (vec.Value, error) {
	if !utf8.Valid(data) {
		return vec.Value{}, errNotUTF8
	}
	r := jsonReader{json.NewDecoder(bytes.NewReader(data)), t, map[scalarType]*Converter{}}
	r.UseNumber()
	v, err := r.value(t)
	if err != nil {
		return vec.Value{}, err
	}
	if _, err := r.Token(); !errors.Is(err, io.EOF) {
		return vec.Value{}, r.malformed()
	}
	return v, nil
}

type jsonReader struct {
	*json.Decoder
	whole   types.Type
	parsers map[scalarType]*Converter
}

// scalarType is the part of a type that tells parsers apart.
type scalarType struct {
	name   string
	secret bool
}

// malformed gives the place but not the text, which may be a secret.
func (r jsonReader) malformed() error {
	return &Error{vec.CodeConversion, fmt.Sprintf(
		`the text is not JSON for %s, near byte %d; write a list as ["a", "b"] and a record as {"name": 1}`,
		r.whole, r.InputOffset()+1)}
}

func (r jsonReader) value(t types.Type) (vec.Value, error) {
	token, err := r.Token()
	_, bracket := token.(json.Delim)
	switch {
	case err != nil:
		return vec.Value{}, r.malformed()
	case token == nil:
		return missing(t)
	case t.Kind == types.List && token == json.Delim('['):
		return r.list(t)
	case t.Kind == types.Record && token == json.Delim('{'):
		return r.record(t)
	case bracket || t.Kind == types.List || t.Kind == types.Record:
		return vec.Value{}, r.malformed()
	}
	key := scalarType{t.String(), t.Secret}
	if r.parsers[key] == nil {
		if r.parsers[key], err = newWith(types.Of(types.String), t, Options{Place: InParameter}); err != nil {
			return vec.Value{}, err
		}
	}
	return r.parsers[key].Value(vec.Value{Str: fmt.Sprint(token)})
}

func missing(t types.Type) (vec.Value, error) {
	if !t.Nullable && t.Kind != types.Null {
		return vec.Value{}, &Error{vec.CodeNull, newWording(t, t, Options{Place: InParameter}).null}
	}
	return vec.Value{Null: true}, nil
}

func (r jsonReader) list(t types.Type) (v vec.Value, err error) {
	for r.More() {
		item, err := r.value(part(t, *t.Elem))
		if err != nil {
			return v, fmt.Errorf("item %d: %w", len(v.Items)+1, err)
		}
		v.Items = append(v.Items, item)
	}
	return v, r.close()
}

func (r jsonReader) record(t types.Type) (v vec.Value, err error) {
	v.Items = make([]vec.Value, len(t.Fields))
	seen := make([]bool, len(t.Fields))
	for r.More() {
		token, err := r.Token()
		if err != nil {
			return v, r.malformed()
		}
		name, _ := token.(string)
		i := types.Index(t.Fields, name)
		if i < 0 || seen[i] {
			return v, &Error{vec.CodeConversion, fmt.Sprintf("the field %q is unknown or repeated; give each of %s once",
				name, strings.Join(types.Names(t.Fields), ", "))}
		}
		seen[i] = true
		if v.Items[i], err = r.value(part(t, t.Fields[i].Type)); err != nil {
			return v, fmt.Errorf("field %s: %w", name, err)
		}
	}
	for i, field := range t.Fields {
		if seen[i] {
			continue
		}
		if v.Items[i], err = missing(field.Type); err != nil {
			return v, fmt.Errorf("field %s: %w", field.Name, err)
		}
	}
	return v, r.close()
}

func (r jsonReader) close() error {
	if _, err := r.Token(); err != nil {
		return r.malformed()
	}
	return nil
}
