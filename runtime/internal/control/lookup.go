package control

import (
	"fmt"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Lookup finds a value by its written name, for text such as SQL that may be put together
// only as the package runs.
func (v *view) Lookup(name string) (types.Typed, error) {
	head, rest, _ := strings.Cut(strings.TrimPrefix(name, "vars."), ".")
	e := v.frame.resolve(head, rest)
	if e == nil {
		return types.Typed{}, fmt.Errorf("there is no value named %s here; declare it as a param or a var", name)
	}
	value, err := v.Eval(e)
	return types.Typed{Type: e.Type, Value: value}, err
}

func (f *frame) resolve(head, rest string) *ir.Expr {
	switch {
	case head == "system":
		return builtIn(ir.System, ir.SystemValues, rest)
	case head == "event" && f.heard != nil:
		return builtIn(ir.Event, ir.EventValues, rest)
	}
	for ; f != nil; f = f.around() {
		for _, variable := range f.step.Variables {
			if f.scoped && variable.Name == head {
				return fieldOf(read(f.step, variable), rest)
			}
		}
		for _, step := range f.step.Steps {
			if f.scoped && step.Name == head {
				return f.outcomeOf(step, rest)
			}
		}
	}
	return nil
}

func builtIn(op ir.Op, parts []types.Column, name string) *ir.Expr {
	if i := types.Index(parts, name); i >= 0 {
		return &ir.Expr{Op: op, Name: name, Type: parts[i].Type}
	}
	return nil
}

func read(scope *ir.Step, variable *ir.Variable) *ir.Expr {
	if variable.Role == ir.Let {
		return variable.Value
	}
	return &ir.Expr{Op: ir.Read, Type: variable.Type, Ref: ir.Ref{Scope: scope.Path, Name: variable.Name}}
}

func fieldOf(e *ir.Expr, fields string) *ir.Expr {
	for name := range strings.FieldsFuncSeq(fields, func(r rune) bool { return r == '.' }) {
		i := types.Index(e.Type.Fields, name)
		if i < 0 {
			return nil
		}
		t := e.Type.Fields[i].Type
		t.Nullable = t.Nullable || e.Type.Nullable
		e = &ir.Expr{Op: ir.Field, Name: name, Type: t, Args: []*ir.Expr{e}}
	}
	return e
}

func (f *frame) outcomeOf(step *ir.Step, part string) *ir.Expr {
	e := &ir.Expr{Op: ir.Outcome, Name: part, Ref: ir.Ref{Scope: step.Path}}
	component, _, _ := strings.Cut(part, ".")
	switch known, ok := f.node.Child(step.Name).Record().Parts[part]; {
	case ok:
		e.Type = known.Type
	case part == "succeeded", part == "failed":
		e.Type = types.Of(types.Bool)
	case part == "failures", strings.HasSuffix(part, ".rows") && hasComponent(step, component):
		e.Type = types.Of(types.Int)
	default:
		return nil
	}
	return e
}

func hasComponent(step *ir.Step, name string) bool {
	for _, c := range step.Components {
		if c.Name == name {
			return true
		}
	}
	return false
}
