package eval

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

func holdsSecret(t types.Type) bool {
	return t.Secret || t.Elem != nil && holdsSecret(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f types.Column) bool { return holdsSecret(f.Type) })
}

func touchesSecret(e *ir.Expr) bool {
	return holdsSecret(e.Type) || slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return holdsSecret(arg.Type) })
}

func operationName(e *ir.Expr) string {
	switch e.Op {
	case ir.Call:
		return e.Name + "()"
	case ir.Convert:
		return "the conversion to " + e.Type.Kind.String()
	}
	return "`" + string(e.Op) + "`"
}

// conceal replaces messages whole, for a kernel may quote any part of a value in any form.
func conceal(faults vec.Faults, operation string) {
	for i := range faults {
		cause := "cannot take its value"
		switch faults[i].Code {
		case vec.CodeOverflow:
			cause = "overflows"
		case vec.CodeDivideByZero:
			cause = "divides by zero"
		case vec.CodeTruncation:
			cause = "would cut its value short"
		case vec.CodeNull:
			cause = "needs a value but finds null"
		}
		faults[i].Message = operation + " " + cause + "; the value is not shown because a secret is involved, so check the secret where it is set"
	}
}
