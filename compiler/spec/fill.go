package spec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Evaluator gives the value of a property. The compiler's knows only literals, and returns
// ErrUnknown for the rest.
type Evaluator func(*ir.Expr) (types.Value, error)

// ErrUnknown leaves a field at its default.
var ErrUnknown = errors.New("the value is not known before the run")

// PropertyError says that a property has a value that it cannot take.
type PropertyError struct {
	Name string
	Pos  ir.Pos
	// Value and Choices are set if the value is none of the choices.
	Value   string
	Choices []string
	cause   error
}

func (e *PropertyError) Error() string { return e.Name + ": " + e.cause.Error() }
func (e *PropertyError) Unwrap() error { return e.cause }

// Fill returns a P that holds an instance's properties. It goes on past a bad one, and
// returns a joined PropertyError for each.
func Fill[P any](instance *ir.Instance, eval Evaluator) (*P, error) {
	p := new(P)
	if s, ok := any(p).(interface{ findSecrets(*ir.Instance) }); ok {
		s.findSecrets(instance)
	}
	return p, fillStruct(reflect.ValueOf(p).Elem(), instance, eval)
}

func fillStruct(target reflect.Value, instance *ir.Instance, eval Evaluator) error {
	properties, err := describeStruct(target.Type())
	if err != nil {
		return err
	}
	var errs []error
	for i := range properties {
		p := &properties[i]
		field := target.FieldByIndex(p.index)
		if p.Form >= FormDeclared {
			errs = append(errs, p.fillLines(field, instance, eval)...)
			continue
		}
		if p.Default != "" {
			errs = append(errs, p.setDefault(field))
		}
		given := ir.Find(instance.Properties, p.Name)
		if given == nil {
			continue
		}
		if err := p.fill(field, given, eval); err != nil && !errors.Is(err, ErrUnknown) {
			bad := &PropertyError{Name: p.Name, Pos: given.Pos, cause: err}
			if choice, ok := errors.AsType[*choiceError](err); ok {
				bad.Value, bad.Choices = choice.value, choice.choices
			}
			errs = append(errs, bad)
		}
	}
	return errors.Join(errs...)
}

func (p *Property) fillLines(field reflect.Value, instance *ir.Instance, eval Evaluator) []error {
	lines := instance.Columns
	switch p.Form {
	case FormCases:
		lines = instance.Cases
	case FormAssignments, FormArguments:
		lines = instance.Sets
	}
	if p.Form != FormDeclared && p.CaseProperties == nil {
		field.Set(reflect.ValueOf(lines))
		return nil
	}
	var errs []error
	field.Set(reflect.MakeSlice(field.Type(), len(lines), len(lines)))
	for i, line := range lines {
		item := field.Index(i)
		item.FieldByName("Name").SetString(line.Name)
		if p.Form == FormDeclared {
			item.FieldByName("Type").Set(reflect.ValueOf(line.Type))
		} else {
			item.FieldByName("Condition").Set(reflect.ValueOf(line.Value))
		}
		errs = append(errs, fillStruct(item.FieldByName("Options"), &ir.Instance{Properties: line.Properties}, eval))
	}
	return errs
}

func (p *Property) fill(field reflect.Value, given *ir.Property, eval Evaluator) error {
	switch target := field.Addr().Interface().(type) {
	case *Connection:
		*target = Connection{Ref: given.Value.Ref, Null: given.Value.Op != ir.Connect}
	case *Variable:
		*target = Variable(given.Targets[0])
	case *Variables:
		*target = given.Targets
	case *Expr:
		target.Expr = given.Value
	case *RowExpr:
		target.Expr = given.Value
	case *Condition:
		target.Expr = given.Value
	case *Input:
		*target = Input(given.Input)
	case *Keys:
		*target = given.Keys
	case *map[string]string:
		value, err := eval(given.Value)
		*target = make(map[string]string, len(value.Items))
		for i, item := range value.Items {
			(*target)[given.Value.Type.Fields[i].Name] = item.Str
		}
		return err
	default:
		value, err := eval(given.Value)
		if err != nil {
			return err
		}
		return p.set(field, value)
	}
	return nil
}

func (p *Property) set(field reflect.Value, value types.Value) error {
	switch target := field.Addr().Interface().(type) {
	case *string:
		if len(p.Choices) > 0 && !slices.Contains(p.Choices, value.Str) {
			return &choiceError{value.Str, p.Choices}
		}
		*target = value.Str
	case *Path:
		*target = Path(value.Str)
	case *bool:
		*target = value.True()
	case *float64:
		*target = value.Float
	case *int64:
		if least, err := strconv.ParseInt(p.Min, 10, 64); err == nil && value.Int < least {
			return fmt.Errorf("%d is too small; the least value is %d", value.Int, least)
		}
		*target = value.Int
	case *time.Duration:
		d, err := parseDuration(value.Str)
		*target = d
		return err
	case *Size:
		size, err := ParseSize(value.Str)
		*target = size
		return err
	default:
		return p.setComposite(field, value)
	}
	return nil
}

func (p *Property) setComposite(field reflect.Value, value types.Value) error {
	if value.Null {
		field.SetZero()
		return nil
	}
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		return p.set(field.Elem(), value)
	}
	field.Set(reflect.MakeSlice(field.Type(), len(value.Items), len(value.Items)))
	for i, item := range value.Items {
		if err := p.set(field.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

func (p *Property) setDefault(field reflect.Value) error {
	value, err := parseDefault(p.Default, p.Type)
	if err != nil {
		return fmt.Errorf("bad default: %w", err)
	}
	return p.set(field, value)
}

func parseDefault(text string, t types.Type) (value types.Value, err error) {
	switch t.Kind {
	case types.Bool:
		b, err := strconv.ParseBool(text)
		return types.BoolValue(b), err
	case types.Int:
		value.Int, err = strconv.ParseInt(text, 10, 64)
	case types.Float:
		value.Float, err = strconv.ParseFloat(text, 64)
	case types.List:
		for part := range strings.SplitSeq(text, ",") {
			item, err := parseDefault(part, *t.Elem)
			if err != nil {
				return value, err
			}
			value.Items = append(value.Items, item)
		}
	case types.String:
		value.Str = text
	default:
		err = fmt.Errorf("a %s takes none", t)
	}
	return value, err
}

type choiceError struct {
	value   string
	choices []string
}

func (e *choiceError) Error() string {
	return fmt.Sprintf(`%q is not one of "%s"`, e.value, strings.Join(e.choices, `", "`))
}
