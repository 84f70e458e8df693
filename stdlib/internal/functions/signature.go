package functions

import (
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

var (
	boolType     = types.Of(types.Bool)
	intType      = types.Of(types.Int)
	floatType    = types.Of(types.Float)
	stringType   = types.Of(types.String)
	bytesType    = types.Of(types.Bytes)
	pathType     = types.Of(types.Path)
	dateType     = types.Of(types.Date)
	timeType     = types.Of(types.Time)
	dateTimeType = types.Of(types.DateTime)
	offsetType   = types.Of(types.DateTimeOffset)
)

type inference = func([]spec.Arg) (types.Type, error)

func params(list ...spec.Param) []spec.Param { return list }

func param(name string, accepts ...types.Kind) spec.Param {
	return spec.Param{Name: name, Accepts: accepts}
}

func text(name string) spec.Param    { return param(name, types.String) }
func data(name string) spec.Param    { return param(name, types.String, types.Bytes) }
func integer(name string) spec.Param { return param(name, types.Int) }
func list(name string) spec.Param    { return param(name, types.List) }
func number(name string) spec.Param  { return param(name, types.Int, types.Decimal, types.Float) }

func optional(p spec.Param) spec.Param {
	p.Optional = true
	return p
}

func variadic(p spec.Param) spec.Param {
	p.Variadic = true
	return p
}

func literal(p spec.Param) spec.Param {
	p.Literal = true
	return p
}

// convertArg has the compiler convert an argument to t. It stays as nullable and secret as it was.
func convertArg(arg *spec.Arg, t types.Type) {
	t.Nullable = arg.Type.Nullable || arg.Type.Kind == types.Null
	t.Secret = arg.Type.Secret
	arg.Type = t
}

// unifyArgs converts all arguments to the one type that holds them.
func unifyArgs(args []spec.Arg) (types.Type, error) {
	shared := args[0].Type
	for _, arg := range args[1:] {
		next, ok := types.Unify(shared, arg.Type)
		if !ok {
			return types.Type{}, fmt.Errorf("%s and %s have no type in common; convert one to the other's", shared, arg.Type)
		}
		shared = next
	}
	for k := range args {
		convertArg(&args[k], shared)
	}
	return shared.NotNull(), nil
}

// likeFirst infers the type of the first argument.
func likeFirst(args []spec.Arg) (types.Type, error) { return args[0].Type.NotNull(), nil }

// known returns argument k if it is there and is a literal other than null.
func known(args []spec.Arg, k int) (types.Value, bool) {
	if k >= len(args) || args[k].Literal == nil || args[k].Literal.Null {
		return types.Value{}, false
	}
	return *args[k].Literal, true
}

// checkLiteral reports at compile time what compile would say of argument k at run time.
func checkLiteral[T any](args []spec.Arg, k int, compile func(string) (T, error)) error {
	value, ok := known(args, k)
	if !ok {
		return nil
	}
	_, err := compile(value.Str)
	return err
}

// checking infers a fixed type after checkLiteral.
func checking[T any](k int, compile func(string) (T, error), result types.Type) inference {
	return func(args []spec.Arg) (types.Type, error) { return result, checkLiteral(args, k, compile) }
}
