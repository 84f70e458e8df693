package convert

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
)

var (
	person   = types.RecordOf([]types.Column{{Name: "id", Type: intType}, {Name: "name", Type: stringType}})
	employee = types.RecordOf([]types.Column{{Name: "name", Type: three}, {Name: "hired", Type: dateType.OrNull()}, {Name: "id", Type: money}})
	secret   = types.Type{Kind: types.String, Secret: true}

	everyType = []types.Type{
		types.Of(types.Bool), intType, floatType, money, types.DecimalOf(38, 0), types.DecimalOf(38, 20), stringType, three,
		types.Of(types.Path), types.Of(types.Bytes), dateType, timeType, dateTime, offsetType, types.Of(types.UUID),
		types.ListOf(intType.OrNull()), types.ListOf(stringType), types.ListOf(person), types.ListOf(employee),
	}
)

func TestConversions(t *testing.T) {
	for _, c := range []struct {
		text     string
		from, to types.Type
		want     string
	}{
		{"4.32", money, intType, "truncation~round(x) or trunc(x)"},
		{"4.32", floatType, intType, "truncation~round(x)"},
		{"4.00", money, intType, "4"},
		{"1e19", floatType, intType, "overflow~"},
		{"0.1", floatType, money, "0.10"},
		{"0.125", floatType, money, "truncation~round(x, 2)"},
		{"0.10", money, floatType, "0.1"},
		{"10000000", intType, money, "overflow~"},
		{"-5", intType, types.DecimalOf(38, 20), "-5.00000000000000000000"},
		{"2", intType, types.Of(types.Bool), "conversion~0 and 1"},
		{"1234", intType, three, "truncation~"},
		{"null", intType.OrNull(), intType, "null~??"},
		{"1960-01-02", dateTime, dateType, "1960-01-02"},
		{"1960-01-02 03:04", dateTime, dateType, "truncation~time of day"},
		{"03/04/2025", stringType, dateType, `conversion~date(x, "dd/MM/yyyy")`},
		{"hunter2", secret, intType, "conversion~cannot convert a secret to int"},
		{`["1", "x"]`, types.ListOf(stringType), types.ListOf(intType), `conversion~item 2: cannot convert "x"`},
		{`[{"name": "A<", "id": 7}]`, types.ListOf(person), types.ListOf(employee), `[{"name":"A<","hired":null,"id":7.00}]`},
	} {
		v, err := Parse(c.text, c.from)
		if err != nil {
			t.Fatal(err)
		}
		v, err = Value(v, c.from, c.to)
		got := Format(v, c.to)
		if failure, ok := errors.AsType[*Error](err); ok {
			got = failure.Code + "~" + failure.Message
		}
		if !matches(got, c.want) {
			t.Errorf("%s from %s to %s gives %s, want %s", c.text, c.from, c.to, got, c.want)
		}
	}
}

func TestBadJSON(t *testing.T) {
	for text, want := range map[string]string{
		`a,b`: "not JSON", `[`: "not JSON", `[] []`: "not JSON", `[[]]`: "not JSON", `[null]`: "item 1: the value is missing",
		`[{"id": 1}]`: "field name", `[{"id": 1, "id": 2}]`: "repeated", `[{"id": 1.5}]`: "whole number", "[\"\xff\"]": "UTF-8",
	} {
		if _, err := Parse(text, types.ListOf(person)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}

func drawValue(t *rapid.T, of types.Type) (v vec.Value) {
	between := func(low, high int64) int64 { return rapid.Int64Range(low, high).Draw(t, "int") }
	if of.Nullable && between(0, 3) == 0 {
		return vec.Value{Null: true}
	}
	switch of.Kind {
	case types.Bool:
		v.Int = between(0, 1)
	case types.Int:
		v.Int = rapid.Int64().Draw(t, "int")
	case types.Float:
		v.Float = rapid.Float64().Draw(t, "float")
	case types.Decimal:
		x, _ := decimal.FromInt64(between(-1e9+1, 1e9-1)).Rescale(0, int(between(0, int64(of.Precision-9))))
		v.High, v.Int = x.Hi, int64(x.Lo)
	case types.String, types.Path:
		v.Str = rapid.StringN(0, either(of.Length > 0, of.Length, -1), -1).Draw(t, "string")
	case types.Bytes:
		v.Str = string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
	case types.Date:
		v.Int = between(calendar.MinDays, calendar.MaxDays)
	case types.Time:
		v.Int = between(0, calendar.TicksPerDay-1)
	case types.DateTime:
		v.Int = between(calendar.MinTicks, calendar.MaxTicks)
	case types.DateTimeOffset:
		v.High = between(-calendar.MaxOffset, calendar.MaxOffset)
		v.Int = between(calendar.MinTicks+calendar.TicksPerDay, calendar.MaxTicks-calendar.TicksPerDay)
	case types.UUID:
		v.High, v.Int = rapid.Int64().Draw(t, "high"), rapid.Int64().Draw(t, "low")
	case types.List:
		for range between(0, 3) {
			v.Items = append(v.Items, drawValue(t, *of.Elem))
		}
	case types.Record:
		for _, field := range of.Fields {
			v.Items = append(v.Items, drawValue(t, field.Type))
		}
	}
	return v
}

func TestTextAndJSONAreLossless(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, of := range everyType {
			v := drawValue(t, of)
			if got, err := Parse(Format(v, of), of); err != nil || !reflect.DeepEqual(got, v) {
				t.Fatalf("%s %s reads as %v, %v", of, Format(v, of), got, err)
			}
			if got, err := DecodeJSON(EncodeJSON(v, of), of); err != nil || !reflect.DeepEqual(got, v) {
				t.Fatalf("%s %s decodes as %v, %v", of, EncodeJSON(v, of), got, err)
			}
		}
	})
}

// A column converts as its cells do one by one, and what converts can be converted back.
func TestEveryPairKeepsItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.SampledFrom(everyType).Draw(t, "from").OrNull()
		src, rows := vec.New(from), []int32{0, 2, 3, 5}
		src.Reset(6)
		for i := range int32(6) {
			src.Set(i, drawValue(t, from))
		}
		for _, to := range everyType {
			to.Nullable = rapid.Bool().Draw(t, "nullable")
			c, err := New(from, to)
			if (err == nil) != types.Convertible(from, to) {
				t.Fatalf("New(%s, %s): %v", from, to, err)
			}
			if err == nil {
				checkColumn(t, c, src, rows)
			}
		}
	})
}

func checkColumn(t *rapid.T, c *Converter, src *vec.Vector, rows []int32) {
	var faults vec.Faults
	dst := vec.New(c.to)
	dst.Reset(src.Len())
	c.Convert(dst, src, rows, &faults)
	failed := 0
	for _, i := range rows {
		want, err := c.Value(src.Value(i))
		if err != nil {
			want, failed = vec.Value{Null: true}, failed+1
		}
		if got := dst.Value(i); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s to %s: row %d is %v, want %v", c.from, c.to, i, got, want)
		}
		if err != nil || isText(c.from) || c.to.Kind == types.Float || c.to.Kind == types.Path || c.from.Kind == types.List {
			continue
		}
		if back, err := Value(want, c.to, c.from); err != nil || !reflect.DeepEqual(back, src.Value(i)) {
			t.Fatalf("%s to %s and back turns %v into %v, %v", c.from, c.to, src.Value(i), back, err)
		}
	}
	if len(faults) != failed {
		t.Fatalf("%s to %s: %d rows fail, with the faults %v", c.from, c.to, failed, faults)
	}
}
