package control

import (
	"context"
	"fmt"
	"maps"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/plugin"
)

// openScope gives the step's variables their first values, and evaluates its connections.
func (f *frame) openScope() error {
	if !f.scoped {
		return nil
	}
	if err := f.declareVariables(); err != nil {
		return err
	}
	f.declared, f.openedAt = true, f.runner.Journal.Moment()
	return f.openConnections()
}

func (f *frame) declareVariables() error {
	for _, v := range f.step.Variables {
		if v.Role == ir.Let {
			continue
		}
		value, err := f.firstValue(v)
		if err == nil {
			f.runner.conceal(v.Type, value)
			f.runner.secrets.AddNamed(v.Name, value.Str)
			err = f.node.Declare(v.Name, types.Typed{Type: v.Type, Value: value})
		}
		if err != nil {
			return errorAt(v.Pos, "%s %s: %w", v.Role, v.Name, err)
		}
	}
	return nil
}

func (f *frame) firstValue(v *ir.Variable) (types.Value, error) {
	given, ok := f.unit.arguments[v.Name]
	switch value, replaced := f.replacement(v); {
	case replaced:
		return value, nil
	case v.Role == ir.Item:
		return f.item, nil
	case v.Role == ir.Param && ok:
	case v.Value != nil:
		view := f.view()
		given = argument{compute: func() (types.Value, error) { return view.Eval(v.Value) }}
		if v.Value.Op != ir.Literal {
			given.origin = view.origin(v.Value, ir.Param)
		}
	case v.Type.Nullable:
		return types.Value{Null: true}, nil
	default:
		return types.Value{}, plugin.Errorf(codeParameter, "it has no value and no default; set it")
	}
	if given.origin == "" || journal.HoldsSecret(v.Type) {
		return given.compute()
	}
	if saved, ok := f.node.Record().Initial[v.Name]; ok && saved.Origin == given.origin && saved.Value.Type.Equal(v.Type) {
		return saved.Value.Value, nil
	}
	value, err := given.compute()
	if err == nil {
		f.saveInitial(v.Name, given.origin, types.Typed{Type: v.Type, Value: value})
	}
	return value, err
}

func (f *frame) saveInitial(name, origin string, value types.Typed) {
	f.node.Change(func(r *journal.Record) {
		initial := map[string]journal.Initial{}
		maps.Copy(initial, r.Initial)
		initial[name] = journal.Initial{Origin: origin, Value: journal.Value(value)}
		r.Initial = initial
	})
}

// conceal keeps the secrets in a value out of all that the run says from now on.
func (r *Runner) conceal(t types.Type, value types.Value) {
	switch t.Kind {
	case types.String:
		if t.Secret {
			r.secrets.Add(value.Str)
		}
	case types.List:
		for i := 0; journal.HoldsSecret(t) && i < len(value.Items); i++ {
			item := *t.Elem
			item.Secret = item.Secret || t.Secret
			r.conceal(item, value.Items[i])
		}
	case types.Record:
		for i, item := range value.Items {
			r.conceal(t.Fields[i].Type, item)
		}
	default:
	}
}

// leave closes what the frame opened. Inside a transaction that waits until it has ended, for
// a handler that was put off may still need the connections.
func (f *frame) leave() {
	if len(f.connections) == 0 && f.step.Form != ir.Root {
		return
	}
	f.whenFree(func() {
		f.closeLogs()
		for _, c := range f.connections {
			if err := c.close(); err != nil {
				f.warn(context.WithoutCancel(f.runner.interrupt), codeWarning, fmt.Sprintf("closing the connection %s: %v", c.name, err))
			}
		}
	})
}

// whenFree does something now, or once the outermost transaction around the frame has ended.
func (f *frame) whenFree(do func()) {
	for _, tx := range f.enclosing {
		if tx.postpone(do) {
			return
		}
	}
	do()
}
