package types

// Value is one value, whose Type is known apart from it.
//
//	bool            Int, 0 or 1
//	int             Int
//	float           Float, never NaN or infinite
//	decimal         the unscaled number in two's complement: High is the upper word, Int the lower
//	string, path    Str, valid UTF-8
//	bytes           Str
//	date            Int, days since 1970-01-01
//	time            Int, ticks of 100 ns since midnight
//	datetime        Int, ticks since 1970-01-01
//	datetimeoffset  Int, ticks in UTC; High, the offset in minutes
//	uuid            High, the first eight bytes, big-endian; Int, the last eight
//	list, record    Items; a record's are in the order of its type's fields
type Value struct {
	Null  bool
	Int   int64
	High  int64
	Float float64
	Str   string
	Items []Value
}

// BoolValue holds b.
func BoolValue(b bool) Value {
	if b {
		return Value{Int: 1}
	}
	return Value{}
}

// True reports whether a bool is neither false nor null.
func (v Value) True() bool { return !v.Null && v.Int != 0 }

// Typed is a value together with its type.
type Typed struct {
	Type  Type
	Value Value
}
