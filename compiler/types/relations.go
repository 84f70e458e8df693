package types

// AsDecimal returns the decimal type that holds every value of an int or a decimal.
func AsDecimal(t Type) Type {
	if t.Kind == Int {
		t.Kind, t.Precision = Decimal, IntDigits
	}
	return t
}

// Widens reports whether a value passes from one kind to another with no conversion
// written out.
func Widens(from, to Kind) bool {
	switch {
	case from == to, from == Null:
		return true
	case to == Decimal:
		return from == Int
	case to == Float:
		return from == Int || from == Decimal
	case to == DateTime:
		return from == Date
	case to == Path:
		return from == String
	case to == String:
		return from == Path
	}
	return false
}

// Convertible reports whether a written conversion exists. It looks at kinds alone: a
// value that does not fit the target is an error when it is met.
func Convertible(from, to Type) bool {
	f, t := from.Kind, to.Kind
	switch {
	case f == List && t == List:
		return Convertible(*from.Elem, *to.Elem)
	case f == Record && t == Record:
		return fieldsConvertible(from.Fields, to.Fields)
	case Widens(f, t):
		return true
	case f >= List || t >= List:
		return false
	case f == String || t == String:
		return true
	case f.Numeric():
		return t.Numeric() || f == Int && t == Bool
	case f == Bool:
		return t == Int
	case f == DateTime:
		return t == Date
	}
	return false
}

// Records convert by name; a field that the value lacks must be nullable.
func fieldsConvertible(from, to []Column) bool {
	found := 0
	for _, field := range to {
		i := Index(from, field.Name)
		if i < 0 && !field.Type.Nullable || i >= 0 && !Convertible(from[i].Type, field.Type) {
			return false
		}
		if i >= 0 {
			found++
		}
	}
	return found == len(from)
}

// Unify returns the narrowest type that both widen to, as for the branches of a
// condition or the inputs of a union.
func Unify(a, b Type) (Type, bool) {
	t, ok := unifyKinds(a, b)
	t.Nullable = a.Nullable || b.Nullable || a.Kind == Null || b.Kind == Null
	t.Secret = a.Secret || b.Secret
	return t, ok
}

func unifyKinds(a, b Type) (Type, bool) {
	exact := func(t Type) bool { return t.Kind == Int || t.Kind == Decimal }
	switch {
	case a.Kind == Null:
		return b, true
	case b.Kind == Null:
		return a, true
	case exact(a) && exact(b) && (a.Kind == Decimal || b.Kind == Decimal):
		a, b = AsDecimal(a), AsDecimal(b)
		scale := max(a.Scale, b.Scale)
		return DecimalOf(max(a.Precision-a.Scale, b.Precision-b.Scale)+scale, scale), true
	case a.Kind == List && b.Kind == List:
		return unifyLists(*a.Elem, *b.Elem)
	case a.Kind == Record && b.Kind == Record:
		return unifyRecords(a.Fields, b.Fields)
	case a.Kind == String && b.Kind == String:
		if a.Length == 0 || b.Length == 0 {
			return Of(String), true
		}
		return Type{Kind: String, Length: max(a.Length, b.Length)}, true
	case a.Kind == Path && b.Kind == String:
		return a, true
	case Widens(a.Kind, b.Kind):
		return b, true
	}
	return a, Widens(b.Kind, a.Kind)
}

// The items of the empty list `[]` have the type Null that is not Nullable, and so add
// no null to the other side.
func unifyLists(a, b Type) (Type, bool) {
	switch {
	case a.Kind == Null && !a.Nullable:
		return ListOf(b), true
	case b.Kind == Null && !b.Nullable:
		return ListOf(a), true
	}
	elem, ok := Unify(a, b)
	return ListOf(elem), ok
}

func unifyRecords(a, b []Column) (Type, bool) {
	fields := make([]Column, len(a))
	for i, field := range a {
		j := Index(b, field.Name)
		if j < 0 {
			return Type{}, false
		}
		t, ok := Unify(field.Type, b[j].Type)
		if !ok {
			return Type{}, false
		}
		fields[i] = Column{Name: field.Name, Type: t}
	}
	return RecordOf(fields), len(a) == len(b)
}
