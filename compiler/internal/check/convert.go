package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
)

// target is a place that takes a value of a fixed type.
type target struct {
	what     string
	property bool
	// readsText lets a string literal stand for a date, a time or a uuid.
	readsText bool
}

func writtenAsText(k types.Kind) bool {
	return k == types.Date || k == types.Time || k == types.DateTime || k == types.DateTimeOffset || k == types.UUID
}

// assign converts a value to a type, as far as no conversion needs to be written.
func (c *checker) assign(v value, t types.Type, to target) value {
	if v.invalid() || t.Kind == types.Invalid {
		return c.muted(v.at)
	}
	isText := to.readsText && v.Op == ir.Literal && v.Type.Kind == types.String && writtenAsText(t.Kind)
	switch {
	case !isText && !widens(v.Type, t):
		return c.fail(typeMismatch, v.at, conversionRemedy(v, t), "%s takes %s, and this is %s", to.what, plain(t), plain(v.Type))
	case v.Type.Secret && !t.Secret:
		remedy := "declare it as a secret, or leave the secret out"
		if to.property {
			remedy = "leave the secret out"
		}
		return c.fail(secretLeak, v.at, remedy, "%s may be printed or stored, so it cannot take a secret", to.what)
	case v.Type.Kind == types.Null && !t.Nullable:
		return c.fail(maybeNull, v.at, "give a value; only a type that ends in ? holds null", "%s cannot be null", to.what)
	case addsNull(v.Type, t):
		return c.fail(maybeNull, v.at, "give a fallback with `??`, or fail on null with required()", "%s takes %s, and this is %s, which may hold null", to.what, plain(t), plain(v.Type))
	}
	return c.convert(v, t)
}

func plain(t types.Type) types.Type {
	t.Secret = false
	return t
}

func widens(from, to types.Type) bool {
	switch {
	case from.Kind == types.List && to.Kind == types.List:
		return widens(*from.Elem, *to.Elem)
	case from.Kind == types.Record && to.Kind == types.Record:
		return types.Convertible(from, to) && !slices.ContainsFunc(from.Fields, func(f types.Column) bool {
			return !widens(f.Type, to.Fields[types.Index(to.Fields, f.Name)].Type)
		})
	}
	return types.Widens(from.Kind, to.Kind)
}

// addsNull reports whether a value that widens to a type could bring it a null that it does not hold.
func addsNull(from, to types.Type) bool {
	if from.Nullable && !to.Nullable {
		return true
	}
	if from.Kind == types.List {
		return addsNull(*from.Elem, *to.Elem)
	}
	return slices.ContainsFunc(from.Fields, func(f types.Column) bool {
		return addsNull(f.Type, to.Fields[types.Index(to.Fields, f.Name)].Type)
	})
}

func conversionRemedy(v value, t types.Type) string {
	const longest = 40
	text := v.at.Text()
	if len(text) > longest {
		text = "…"
	}
	switch {
	case t.Kind == types.List && widens(v.Type, *t.Elem):
		return "make it a list: [" + text + "]"
	case t.Kind == types.DateTimeOffset && v.Type.Kind == types.DateTime, t.Kind == types.DateTime && v.Type.Kind == types.DateTimeOffset:
		return "a datetime has no offset; convert one of them, with datetime() or datetimeoffset()"
	case t.Kind >= types.Path || !types.Convertible(v.Type, t):
		return "give a value of the type " + plain(t).NotNull().String()
	case t.Kind == types.Decimal:
		return fmt.Sprintf("convert it: decimal(%s, %d, %d)", text, t.Precision, t.Scale)
	}
	return fmt.Sprintf("convert it: %s(%s)", t.Kind, text)
}

// convertColumn is the conversion that `column name: type = value` writes out.
func (c *checker) convertColumn(v value, t types.Type) value {
	switch {
	case v.invalid() || t.Kind == types.Invalid:
		return c.muted(v.at)
	case !types.Convertible(v.Type, t):
		return c.fail(typeMismatch, v.at, conversionRemedy(v, t), "%s cannot be converted to %s", v.Type, t)
	case v.Type.Kind == types.Null && !t.Nullable:
		return c.fail(maybeNull, v.at, "write the type as "+t.OrNull().String(), "a column of the type %s cannot be null", t)
	case v.Type.Nullable && !t.Nullable:
		return c.node(v.at, ir.Convert, t, v)
	}
	return c.convert(v, t)
}

// exactly gives a converted value the nullability and the secrecy of its declared type.
func (c *checker) exactly(v value, t types.Type) value {
	if v.invalid() || v.Type.Equal(t) {
		return v
	}
	return c.node(v.at, ir.Convert, t, v)
}

// convert gives a value the kind and the size of a type. It stays as nullable and as secret as it is.
func (c *checker) convert(v value, t types.Type) value {
	if v.invalid() || t.Kind == types.Invalid {
		return c.muted(v.at)
	}
	from := v.Type
	t.Nullable, t.Secret = from.Nullable, from.Secret
	isLiteral := v.Op == ir.Literal
	switch {
	case from.Equal(t):
		return v
	case isLiteral && v.Value.Null:
		return c.literal(v.at, t, v.Value)
	case v.Op == ir.List && t.Kind == types.List && !addsNull(from, t):
		return c.convertItems(v, t)
	case v.Op == ir.Record && t.Kind == types.Record && !addsNull(from, t):
		return c.convertFields(v, t)
	case isLiteral && (from.Kind == types.Int || from.Kind == types.Decimal) && t.Kind.Numeric():
		return c.retypeNumber(v, t)
	case isLiteral && from.Kind == types.String && t.Kind == types.String:
		if n := utf8.RuneCountInString(v.Value.Str); t.Length > 0 && n > t.Length {
			return c.fail(badLiteral, v.at, "shorten it, or widen the type", "this string has %d characters, and does not fit %s", n, t)
		}
		return c.literal(v.at, t, v.Value)
	case t.Kind == types.Path && !c.checkPathPart(v):
		return c.muted(v.at)
	case isLiteral && t.Kind != types.Path && !from.Secret && c.catalog.TryConversion != nil:
		if c.refuseLiteral(v.at, c.catalog.TryConversion(v.Value, from, t)) {
			return c.muted(v.at)
		}
	}
	converted := c.node(v.at, ir.Convert, t, v)
	if t.Kind == types.Path {
		converted.Pos = v.Pos // a let may be written in another file
	}
	return converted
}

// refuseLiteral reports, outside try(), what a conversion would say of a literal in the run.
func (c *checker) refuseLiteral(at diag.Span, err error) bool {
	if err == nil || c.trying {
		return false
	}
	message, remedy := err.Error(), "correct the value"
	if i := strings.LastIndex(message, "; "); i >= 0 {
		message, remedy = message[:i], message[i+len("; "):]
	}
	c.errorf(badLiteral, at, remedy, "%s", message)
	return true
}

func (c *checker) convertItems(list value, t types.Type) value {
	items := make([]value, len(list.Args))
	for i, item := range list.Args {
		items[i] = c.convert(value{item, list.at}, *t.Elem)
	}
	return c.node(list.at, ir.List, t, items...)
}

func (c *checker) convertFields(record value, t types.Type) value {
	fields := make([]value, len(t.Fields))
	for i, field := range t.Fields {
		if j := types.Index(record.Type.Fields, field.Name); j >= 0 {
			fields[i] = c.convert(value{record.Args[j], record.at}, field.Type)
		} else {
			fields[i] = c.literal(record.at, field.Type, types.Value{Null: true})
		}
	}
	return c.node(record.at, ir.Record, t, fields...)
}

// checkPathPart reports whether a string may become a path, or part of one.
func (c *checker) checkPathPart(v value) bool {
	if v.Type.Secret {
		c.errorf(secretLeak, v.at, "leave the secret out", "paths are logged, so a secret cannot be part of one")
		return false
	}
	switch v.Op {
	case ir.Literal:
		return c.checkPathText(v.Value.Str, v.at)
	case ir.Add, ir.If, ir.Coalesce:
		return !slices.ContainsFunc(v.Args, func(arg *ir.Expr) bool {
			return arg.Type.Kind == types.String && !c.checkPathPart(value{arg, v.at})
		})
	default:
		return true
	}
}

// unify converts values, in place, to the narrowest type that holds them all.
func (c *checker) unify(values []value, what string) types.Type {
	if slices.ContainsFunc(values, value.invalid) {
		return types.Type{}
	}
	decimals := slices.ContainsFunc(values, func(v value) bool { return v.Type.Kind == types.Decimal })
	var t types.Type
	for i, v := range values {
		next := v.Type
		if decimals {
			next = decimalTypeOf(v.Expr)
		}
		if i == 0 {
			t = next
			continue
		}
		both, ok := types.Unify(t, next)
		if !ok {
			c.mismatch(values[i-1], v, t, what)
			return types.Type{}
		}
		t = both
	}
	for i, v := range values {
		values[i] = c.convert(v, t)
	}
	return t
}

// mismatch reports two values that share no type, at the one that is easier to convert.
func (c *checker) mismatch(left, right value, leftType types.Type, what string) value {
	culprit, wanted := right, leftType
	if left.Type.Kind == types.String && (left.Op == ir.Literal || right.Op != ir.Literal) {
		culprit, wanted = left, right.Type
	}
	return c.fail(typeMismatch, culprit.at, conversionRemedy(culprit, wanted), "%s are %s and %s, which share no type", what, plain(leftType), plain(right.Type))
}
