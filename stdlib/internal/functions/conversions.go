package functions

import (
	"errors"
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

// A conversion without a pattern is the compiler's own, as in `column x: int = y`: Infer asks
// for it and the kernel passes the result on. So the two can never disagree.
func conversions() []function {
	x, pattern := param("x"), optional(text("pattern"))
	return []function{
		{spec.Function{
			Name: "int", Params: params(x, pattern), Infer: toNumber(intType),
			Doc:     "Converts to an int. A fraction is an error: `round` or `trunc` it first.",
			Example: `int("42") + int("1,200", "#,##0") == 1242`,
		}, readingNumber(1)},
		{spec.Function{
			Name: "float", Params: params(x, pattern), Infer: toNumber(floatType),
			Doc: "Converts to a float.", Example: `float("2.5") == 25e-1`,
		}, readingNumber(1)},
		{spec.Function{
			Name: "decimal", Params: params(x, literal(integer("precision")), literal(integer("scale")), pattern), Infer: toDecimal,
			Doc:     "Converts to a decimal. Digits that do not fit are an error: `round` them first.",
			Example: `string(decimal("1.5", 12, 2)) == "1.50"`,
		}, readingNumber(3)},
		{spec.Function{
			Name: "bool", Params: params(x), Infer: to(boolType),
			Doc: "Converts 1, 0, or the text true, false, yes, no, 1 or 0 in any case.", Example: `bool("Yes")`,
		}, passOn},
		{spec.Function{
			Name: "string", Params: params(x, pattern), Infer: toString,
			Doc:     "Writes a value as text; a number, date or time by a pattern if there is one.",
			Example: `string(1234.5, "N2") + string(date("2025-03-04"), " d MMM") == "1,234.50 4 Mar"`,
		}, bindString},
		{spec.Function{
			Name: "uuid", Params: params(x), Infer: to(types.Of(types.UUID)),
			Doc:     "Reads a UUID, with or without its hyphens and braces.",
			Example: `string(uuid("{6F9619FF-8B86-D011-B42D-00C04FC964FF}")) == "6f9619ff-8b86-d011-b42d-00c04fc964ff"`,
		}, passOn},
		{spec.Function{
			Name: "path", Params: params(x), Infer: to(pathType),
			Doc: "Makes a path. A relative one starts at the folder of the file that has the call.", Example: `baseName(path("in/a.csv")) == "a.csv"`,
		}, passOn},
		{spec.Function{
			Name: "bytes", Params: params(x), Infer: to(bytesType),
			Doc: "Reads hexadecimal digits, as `string` writes bytes. For the bytes of a text, see `encode`.", Example: `len(bytes("0x4869")) == 2`,
		}, passOn},
	}
}

func to(target types.Type) inference {
	return func(args []spec.Arg) (types.Type, error) {
		from := args[0].Type
		if !types.Convertible(from, target) {
			return target, fmt.Errorf("%s cannot be converted to %s", from.NotNull(), target)
		}
		convertArg(&args[0], target)
		return target, nil
	}
}

func passOn(plugin.Call) (plugin.Kernel, error) {
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
		out.Gather(rows, args[0], rows)
	}, nil
}

// readsText checks the value of a conversion that has a pattern.
func readsText(arg *spec.Arg) error {
	if !types.Widens(arg.Type.Kind, types.String) {
		return fmt.Errorf("a pattern reads text, but this is %s; leave the pattern out, or convert with string(x) first", arg.Type.NotNull())
	}
	convertArg(arg, stringType)
	return nil
}

// checkReading checks the pattern, which is the last argument, and tries it on a literal text.
func checkReading[T any](args []spec.Arg, compile func(string) (T, error), bind plugin.Binder, target types.Type) error {
	if err := checkLiteral(args, len(args)-1, compile); err != nil {
		return err
	}
	call, values := plugin.Call{Result: target}, make([]*vec.Vector, len(args))
	for k, arg := range args {
		value, ok := known(args, k)
		if !ok {
			return nil
		}
		call.Args, values[k] = append(call.Args, plugin.CallArg{Type: arg.Type, Constant: &value}), vec.New(arg.Type)
		values[k].Fill(1, value)
	}
	kernel, err := bind(call)
	if err != nil {
		return err
	}
	var faults vec.Faults
	out := vec.New(target)
	out.Reset(1)
	if kernel(out, values, vec.AllRows(1), &faults); len(faults) > 0 {
		return spec.BadLiteral{Err: errors.New(faults[0].Message)}
	}
	return nil
}

func toNumber(target types.Type) inference {
	return func(args []spec.Arg) (types.Type, error) {
		if len(args) == 1 {
			return to(target)(args)
		}
		if err := readsText(&args[0]); err != nil {
			return target, err
		}
		return target, checkReading(args, compileNumberFormat, readingNumber(1), target)
	}
}

func toDecimal(args []spec.Arg) (types.Type, error) {
	precision, _ := known(args, 1)
	scale, ok := known(args, 2)
	if !ok || precision.Int < 1 || precision.Int > types.MaxDigits || scale.Int < 0 || scale.Int > precision.Int {
		return types.Type{}, fmt.Errorf("a decimal has a precision of 1 to %d and a scale of 0 to its precision, as in decimal(x, 12, 2)", types.MaxDigits)
	}
	target := types.DecimalOf(int(precision.Int), int(scale.Int))
	if len(args) == 3 {
		return to(target)(args)
	}
	if err := readsText(&args[0]); err != nil {
		return target, err
	}
	return target, checkReading(args, compileNumberFormat, readingNumber(3), target)
}

func compileNumberFormat(pattern string) (*scalar.NumberFormat, error) {
	format, err := scalar.CompileNumberFormat(pattern, '.')
	if err != nil {
		return nil, fmt.Errorf("%s is not a number pattern: %w", quote(pattern), err)
	}
	return format, nil
}

// readingNumber binds a conversion to a number, whose pattern is argument k.
func readingNumber(k int) plugin.Binder {
	read := compiling(k, compileNumberFormat, func(r *row, format *scalar.NumberFormat) error {
		switch t := r.out.Type; t.Kind {
		case types.Int:
			n, err := format.ParseInt(r.str(0))
			return r.unreadable(k, errors.Join(err, r.setInt(n)))
		case types.Float:
			f, err := format.ParseFloat(r.str(0))
			return r.unreadable(k, errors.Join(err, r.setFloat(f)))
		default:
			d, err := format.ParseDecimal(r.str(0), t.Precision, t.Scale)
			return r.unreadable(k, errors.Join(err, r.setDecimal(d)))
		}
	})
	return func(call plugin.Call) (plugin.Kernel, error) {
		if len(call.Args) > k {
			return read(call)
		}
		return passOn(call)
	}
}

// unreadable words the failure, if any, to read the first argument by the pattern in argument k.
func (r *row) unreadable(k int, err error) error {
	if err == nil {
		return nil
	}
	code := vec.CodeConversion
	if cause, ok := errors.AsType[*scalar.Error](err); ok {
		code = string(cause.Code)
	}
	return fail(code, "cannot read %s as %s by the pattern %s: %v; mend the value or the pattern, or use try(x) to get null",
		r.show(0), r.out.Type.NotNull(), r.show(k), err)
}

func toString(args []spec.Arg) (types.Type, error) {
	switch t := args[0].Type; {
	case len(args) == 1 && t.Kind == types.List:
		return stringType, errors.New(`a list has no text of its own; write join(map(list, string(#)), ", ")`)
	case len(args) == 1:
		return to(stringType)(args)
	case t.Kind.Numeric():
		return stringType, checkLiteral(args, 1, numberWriter(t))
	case hasClock(t.Kind):
		return stringType, checkLiteral(args, 1, timeWriter(t.Kind))
	default:
		return stringType, fmt.Errorf("a pattern writes a number, a date or a time, but this is %s; leave the pattern out, or convert the value first", t.NotNull())
	}
}

func numberWriter(t types.Type) func(string) (*scalar.NumberFormat, error) {
	return func(pattern string) (*scalar.NumberFormat, error) {
		format, err := compileNumberFormat(pattern)
		if err == nil && format.IntegerOnly() && t.Kind != types.Int {
			err = fmt.Errorf("the pattern %s writes an int, but this is %s; convert with int(x), or use F0", quote(pattern), t.NotNull())
		}
		return format, err
	}
}

func bindString(call plugin.Call) (plugin.Kernel, error) {
	switch t := call.Args[0].Type; {
	case len(call.Args) == 1:
		return passOn(call)
	case t.Kind.Numeric():
		return compiling(1, numberWriter(t), writeNumber)(call)
	default:
		return compiling(1, timeWriter(t.Kind), writeTime)(call)
	}
}

func writeNumber(r *row, format *scalar.NumberFormat) error {
	switch r.kind(0) {
	case types.Int:
		return r.setText(format.AppendInt(r.out.Text, r.int(0)))
	case types.Float:
		return r.setText(format.AppendFloat(r.out.Text, r.float(0)))
	default:
		return r.setText(format.AppendDecimal(r.out.Text, r.decimal(0), r.args[0].Type.Scale))
	}
}
