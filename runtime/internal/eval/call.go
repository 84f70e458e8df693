package eval

import (
	"errors"
	"fmt"
	"reflect"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

func (p *planner) planCall(e *ir.Expr) node {
	registry := p.env.Registry()
	function, bind := registry.Catalog().Function(e.Name, false), registry.Binder(e.Name)
	if function == nil || bind == nil {
		return p.fail(e, fmt.Errorf("%s: this program has no function %q; run the package with the program that compiled it", e.Pos, e.Name))
	}
	call := plugin.Call{Args: make([]plugin.CallArg, len(e.Args)), Result: e.Type, Now: p.env.Now()}
	args := make([]node, len(e.Args))
	for i, arg := range e.Args {
		args[i], call.Args[i] = p.planArgument(arg)
	}
	if p.err != nil {
		return p.fail(e, p.err)
	}
	kernel, err := bind(call)
	if err != nil {
		kernel = refuse(err)
	}
	n := p.newApplication(e, operator{kernel: kernel, seesNulls: function.SeesNulls}, args)
	switch {
	case function.Varies == spec.Random:
		p.randomCalls++
		return n
	case !allConstant(args...):
		return n
	case function.Varies == spec.PerStep:
		return p.foldOnce(e, n)
	}
	return fold(n, e.Type)
}

func (p *planner) planArgument(arg *ir.Expr) (node, plugin.CallArg) {
	if arg.Op != ir.Connect {
		n := p.plan(arg)
		return n, plugin.CallArg{Type: arg.Type, Constant: known(n)}
	}
	connection, err := p.env.Connection(arg.Ref)
	if err != nil {
		return p.fail(arg, err), plugin.CallArg{}
	}
	return newConstant(arg.Type, types.Value{}), plugin.CallArg{Type: arg.Type, Connection: connection}
}

// refuse fails every row that reaches it.
func refuse(err error) plugin.Kernel {
	code, message := vec.CodeArgument, err.Error()
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		code = coded.Code
	}
	return func(_ *vec.Vector, _ []*vec.Vector, rows []int32, faults *vec.Faults) {
		for _, i := range rows {
			faults.Add(i, code, message)
		}
	}
}

// foldOnce gives every worker of a step the same outcome of a constant call. The body of a
// `func` may be one expression that is applied to several values, so what is shared is a
// record of the arguments and the outcome, and it serves only calls with those arguments.
func (p *planner) foldOnce(e *ir.Expr, n *application) node {
	const arguments, result, code, message = 0, 1, 2, 3
	values := make([]types.Value, len(n.args))
	for i, arg := range n.args {
		value := known(arg)
		if value == nil {
			return fold(n, e.Type)
		}
		values[i] = *value
	}
	shared, err := p.env.Once(e, func() (types.Value, error) {
		c := fold(n, e.Type)
		record := []types.Value{arguments: {Items: values}, result: c.value}
		if c.fault != nil {
			record = append(record, types.Value{Str: c.fault.Code}, types.Value{Str: c.fault.Message})
		}
		return types.Value{Items: record}, nil
	})
	if err != nil {
		return p.fail(e, err)
	}
	record := shared.Items
	if !reflect.DeepEqual(record[arguments].Items, values) {
		return fold(n, e.Type)
	}
	c := newConstant(e.Type, record[result])
	if len(record) > code {
		c.fault = &vec.Fault{Code: record[code].Str, Message: record[message].Str}
	}
	return c
}
