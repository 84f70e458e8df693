package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"pkgflow/compiler/types"
)

// Form says how a property is written, and so how the compiler reads it.
type Form uint8

// The forms, one for each type of field. From FormDeclared on they are lines of the body
// and not `name = …`.
const (
	FormValue Form = iota
	// FormMap is a map literal whose values are strings.
	FormMap
	FormConnection
	FormVariable
	FormVariables
	FormExpr
	FormRowExpr
	FormCondition
	FormInput
	FormKeys
	FormDeclared
	FormComputed
	FormCases
	FormAssignments
	FormArguments
)

// Property describes one field of a kind's struct.
type Property struct {
	Name, Doc string
	Form      Form
	// Type is what a FormValue is converted to. Durations and sizes are strings.
	Type             types.Type
	Default, Min     string
	Choices, On      []string
	Accepts          string
	Required         bool
	Literal, Secret  bool
	Writes, Ordered  bool
	Chained, Written bool
	Aggregates, Rows bool
	SQL, Table       bool
	Target, Password bool
	ColumnProperties []Property // of a FormDeclared
	CaseProperties   []Property // of a FormCases

	index []int
}

// Find returns the property that is written `name = …`, or nil.
func Find(properties []Property, name string) *Property {
	for i, p := range properties {
		if p.Name == name && p.Form < FormDeclared {
			return &properties[i]
		}
	}
	return nil
}

var forms = map[reflect.Type]Form{
	reflect.TypeFor[map[string]string](): FormMap,
	reflect.TypeFor[Connection]():        FormConnection,
	reflect.TypeFor[Variable]():          FormVariable,
	reflect.TypeFor[Variables]():         FormVariables,
	reflect.TypeFor[Expr]():              FormExpr,
	reflect.TypeFor[RowExpr]():           FormRowExpr,
	reflect.TypeFor[Condition]():         FormCondition,
	reflect.TypeFor[Input]():             FormInput,
	reflect.TypeFor[Keys]():              FormKeys,
	reflect.TypeFor[Computed]():          FormComputed,
	reflect.TypeFor[Cases]():             FormCases,
	reflect.TypeFor[Assignments]():       FormAssignments,
	reflect.TypeFor[Arguments]():         FormArguments,
}

var valueKinds = map[reflect.Type]types.Kind{
	reflect.TypeFor[string]():        types.String,
	reflect.TypeFor[bool]():          types.Bool,
	reflect.TypeFor[int64]():         types.Int,
	reflect.TypeFor[float64]():       types.Float,
	reflect.TypeFor[Path]():          types.Path,
	reflect.TypeFor[Size]():          types.String,
	reflect.TypeFor[time.Duration](): types.String,
}

type declared interface{ options() reflect.Type }

func (Declared[C]) options() reflect.Type { return reflect.TypeFor[C]() }

type branched interface{ caseOptions() reflect.Type }

func (Branches[C]) caseOptions() reflect.Type { return reflect.TypeFor[C]() }

var described sync.Map // reflect.Type → []Property

// PropertiesOf describes the fields of the struct P.
func PropertiesOf[P any]() ([]Property, error) { return describeStruct(reflect.TypeFor[P]()) }

func describeStruct(t reflect.Type) ([]Property, error) {
	if known, ok := described.Load(t); ok {
		return known.([]Property), nil
	}
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("properties are the fields of a struct, and %s is not one", t)
	}
	var properties []Property
	for i := range t.NumField() {
		field := t.Field(i)
		found, err := describeField(field)
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", t, field.Name, err)
		}
		for _, p := range found {
			p.index = append([]int{i}, p.index...)
			properties = append(properties, p)
		}
	}
	described.Store(t, properties)
	return properties, nil
}

func describeField(field reflect.StructField) ([]Property, error) {
	if field.Anonymous {
		return describeStruct(field.Type)
	}
	if !field.IsExported() {
		return nil, nil
	}
	tag, flags := field.Tag, splitTag(field.Tag.Get("is"))
	is := func(flag string) bool { return slices.Contains(flags, flag) }
	p := Property{
		Name: tag.Get("name"), Doc: tag.Get("doc"), Default: tag.Get("default"), Min: tag.Get("min"),
		Choices: splitTag(tag.Get("choices")), On: splitTag(tag.Get("on")), Accepts: tag.Get("accepts"),
		Literal: is("literal"), Secret: is("secret"), Writes: is("writes"), Ordered: is("ordered"),
		Chained: is("chained"), Written: is("written"), Aggregates: is("aggregates"), Rows: is("rows"),
		SQL: is("sql"), Table: is("table"), Target: is("target"), Password: is("password"),
	}
	if p.Name == "" {
		p.Name = snakeCase(field.Name)
	}
	_, hasDefault := tag.Lookup("default")
	mayBeNil := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, field.Type.Kind())
	p.Required = is("required") || !hasDefault && !mayBeNil && !is("optional")

	var err error
	if d, ok := reflect.Zero(field.Type).Interface().(declared); ok {
		p.Form = FormDeclared
		p.ColumnProperties, err = describeStruct(d.options())
	} else if b, ok := reflect.Zero(field.Type).Interface().(branched); ok {
		p.Form = FormCases
		p.CaseProperties, err = describeStruct(b.caseOptions())
	} else if p.Form, ok = forms[field.Type]; !ok {
		p.Type, err = valueType(field.Type)
	}
	if err == nil && p.Default != "" {
		err = p.setDefault(reflect.New(field.Type).Elem())
	}
	return []Property{p}, err
}

func valueType(t reflect.Type) (types.Type, error) {
	if kind, ok := valueKinds[t]; ok {
		return types.Of(kind), nil
	}
	if t.Kind() != reflect.Pointer && t.Kind() != reflect.Slice {
		return types.Type{}, fmt.Errorf("a property cannot be a %s", t)
	}
	inner, err := valueType(t.Elem())
	if t.Kind() == reflect.Slice {
		return types.ListOf(inner), err
	}
	return inner.OrNull(), err
}

func splitTag(tag string) []string {
	if tag == "" {
		return nil
	}
	return strings.Split(tag, ",")
}

// snakeCase turns OkCodes into ok_codes, and DSN into dsn.
func snakeCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) && !unicode.IsUpper(rune(name[i-1])) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
