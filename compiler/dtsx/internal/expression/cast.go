package expression

import (
	"fmt"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

var timestamp = model.TypeNamed("dbtimestamp")

// Cast converts as SSIS does. It does not cut a string: whoever stores that checks its length.
func Cast(v Value, to model.Type, s Scope) (Value, error) {
	t := &translator{Scope: s}
	return t.cast(v, to), t.err
}

// Null is the null of a type.
func Null(to model.Type) Value {
	t := to.Ours()
	text := t.Kind.String() + "(null)"
	if t.Kind == types.Decimal {
		text = fmt.Sprintf("decimal(null, %d, %d)", t.Precision, t.Scale)
	}
	return Value{Text: text, Type: t.OrNull(), Was: to.Name}
}

// typeOf is a type of SSIS that holds a value.
func typeOf(v Value) model.Type {
	names := map[types.Kind]string{
		types.Bool: "bool", types.Int: "i8", types.Float: "r8", types.Decimal: "numeric", types.String: "ntext", types.Bytes: "image", types.UUID: "guid",
		types.Date: "dbdate", types.Time: "dbtime2", types.DateTime: "dbtimestamp2", types.DateTimeOffset: "dbtimestampoffset",
	}
	return model.Type{Name: names[v.Type.Kind], Precision: v.Type.Precision, Scale: v.Type.Scale}
}

func (t *translator) cast(v Value, to model.Type) Value {
	if t.err != nil {
		return Value{}
	}
	result, ok := v, true
	switch target := to.Ours(); target.Kind {
	case types.Invalid:
		ok = false
	case types.Decimal:
		result, ok = t.toDecimal(v, target)
	case v.Type.Kind:
	case types.String:
		result, ok = t.toString(v, to)
	case types.Int, types.Float:
		result, ok = toNumber(v, target)
	case types.Bool:
		if result = Call("bool", boolType, v); isNumber(v) {
			result = infix(v, "!=", Int(0), rankComparison, boolType)
		}
	case types.UUID:
		result = Call("uuid", target, v)
	case types.Bytes:
		encoding := "utf-16le"
		if v.Was == "str" || v.Was == "text" {
			encoding = "windows-1252"
			t.Differs("A DT_STR or a DT_TEXT that is cast to bytes is taken to be in code page 1252.")
		}
		result, ok = Call("encode", target, v, String(encoding)), isText(v)
	default:
		result, ok = t.toMoment(v, target)
	}
	if !ok {
		return t.failf("a %s cannot be converted to DT_%s", v.Type.Kind, strings.ToUpper(to.Name))
	}
	result.Was = to.Name
	return result
}

// trimmed takes off the spaces that SSIS allows around a number.
func trimmed(v Value) Value {
	if text, ok := v.Literal(); ok {
		return String(strings.TrimSpace(text))
	}
	return Call("trim", stringType, v)
}

func toNumber(v Value, target types.Type) (Value, bool) {
	name := target.Kind.String()
	switch {
	case v.Type.Kind == types.Bool: // true is -1
		n := Call(name, target, Call("int", intType, v))
		if target.Kind == types.Int {
			n = Call(name, target, v)
		}
		return Value{Text: "-" + n.Text, Type: n.Type, rank: rankUnary}, true
	case isText(v):
		return Call(name, target, trimmed(v)), true
	case target.Kind == types.Int && (v.Type.Kind == types.Float || v.Type.Scale > 0):
		return Call(name, target, Call("round", v.Type, v)), true
	}
	return Call(name, target, v), isNumber(v)
}

func (t *translator) toDecimal(v Value, target types.Type) (Value, bool) {
	scale := Int(int64(target.Scale))
	switch {
	case v.Type.Kind == types.Decimal && v.Type.Scale == target.Scale && v.Type.Precision <= target.Precision:
		return v, true
	case v.Type.Kind == types.Bool:
		v, _ = toNumber(v, intType)
	case isText(v):
		v = trimmed(v)
	case v.Type.Kind == types.Float || v.Type.Scale > target.Scale:
		t.Differs("Surplus decimals are cut off with trunc, as SSIS is reported to do; write round if that is what was meant.")
		v = Call("trunc", v.Type, v, scale)
	case !isNumber(v):
		return v, false
	}
	return Call("decimal", target, v, Int(int64(target.Precision)), scale), true
}

func (t *translator) toString(v Value, to model.Type) (Value, bool) {
	of := func(length int) types.Type { return types.Type{Kind: types.String, Length: length} }
	switch v.Type.Kind {
	case types.Path:
		return v, true
	case types.Bool:
		return choose(v, String("True"), String("False")), true
	case types.UUID:
		return Join(Join(String("{"), Call("upper", of(36), Call("string", of(36), v))), String("}")), true
	case types.Date:
		return Call("string", of(10), v), true
	case types.Bytes:
		if v.Was == "image" && to.Name == "ntext" {
			return Call("decode", stringType, v, String("utf-16le")), true
		} else if v.Was == "image" && to.Name == "text" {
			return Call("decode", stringType, v, String(model.Encoding(to.CodePage))), true
		}
		t.Differs("Bytes that are cast to a string become hexadecimal digits.")
		return Call("upper", stringType, Call("toHex", stringType, v)), true
	case types.DateTime:
		if v.Was != "date" {
			return t.keep(Call(timestampText.Name, stringType, v), t.Declare(timestampText)), true
		}
		if !t.MonthFirst() {
			t.Differs("A DateTime variable becomes text as in the United States; SSIS used the package's locale.")
		}
		return Call("string", stringType, v, String("M/d/yyyy h:mm:ss tt")), true
	}
	return Call("string", stringType, v), v.Type.Kind != types.List
}

func (t *translator) toMoment(v Value, target types.Type) (Value, bool) {
	datetime := timestamp.Ours()
	switch text, isLiteral := v.Literal(); {
	case isLiteral && target.Kind != types.Time && strings.ContainsAny(text, "/-"):
		if iso, ok := model.ISOTime(text); ok && (t.MonthFirst() || !strings.Contains(text, "/")) {
			if v = Call("datetime", datetime, String(iso)); target.Kind == types.Date {
				return Call("date", target, String(iso[:len("2006-01-02")])), true
			}
		}
	case isText(v) && !isLiteral:
		t.Differs("Text becomes a date or a time only in ISO form, and is otherwise an error; give the call a pattern for another.")
	case isNumber(v): // days since the end of 1899
		milliseconds, _ := toNumber(t.arithmetic(v, "*", Int(86_400_000)), intType)
		v = Call("dateAdd", datetime, String("millisecond"), milliseconds, Call("datetime", datetime, String("1899-12-30")))
	case v.Type.Kind == types.DateTimeOffset:
		v = Call("toUtc", datetime, v)
	}
	switch kind := v.Type.Kind; {
	case kind == target.Kind:
		return v, true
	case target.Kind == types.DateTimeOffset && !isText(v):
		return Call("withZone", target, v, String("UTC")), kind == types.Date || kind == types.DateTime
	}
	return Call(target.Kind.String(), target, v), isText(v) || v.Type.Kind == types.Date || v.Type.Kind == types.DateTime
}
