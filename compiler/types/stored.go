package types

import (
	"encoding/json"
	"math"
	"unicode/utf8"
)

// storedValue keeps what plain JSON would lose: bytes that are not UTF-8, and the sign of a zero.
type storedValue struct {
	Null  bool     `json:"null,omitempty"`
	Int   int64    `json:"int,omitempty"`
	High  int64    `json:"high,omitempty"`
	Float *float64 `json:"float,omitempty"`
	Str   string   `json:"str,omitempty"`
	Bytes []byte   `json:"bytes,omitempty"`
	Items []Value  `json:"items,omitempty"`
}

// IsZero reports whether v is the zero Value, which a negative zero is not.
func (v Value) IsZero() bool {
	return !v.Null && v.Int == 0 && v.High == 0 && math.Float64bits(v.Float) == 0 && v.Str == "" && v.Items == nil
}

// MarshalJSON writes v exactly.
func (v Value) MarshalJSON() ([]byte, error) {
	s := storedValue{Null: v.Null, Int: v.Int, High: v.High, Str: v.Str, Items: v.Items}
	if math.Float64bits(v.Float) != 0 {
		s.Float = &v.Float
	}
	if !utf8.ValidString(v.Str) {
		s.Str, s.Bytes = "", []byte(v.Str)
	}
	return json.Marshal(s)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Value) UnmarshalJSON(data []byte) error {
	var s storedValue
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	*v = Value{Null: s.Null, Int: s.Int, High: s.High, Str: s.Str + string(s.Bytes), Items: s.Items}
	if s.Float != nil {
		v.Float = *s.Float
	}
	return nil
}
