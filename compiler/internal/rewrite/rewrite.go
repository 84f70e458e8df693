// Package rewrite copies the IR with changes. It goes by reflection, so that a new field cannot be forgotten.
package rewrite

import (
	"reflect"

	"pkgflow/compiler/ir"
)

// Rewriter says what to change.
type Rewriter struct {
	// Expr gives what stands for an outermost expression.
	Expr func(*ir.Expr) *ir.Expr
	// Struct, if set, may change each copied struct.
	Struct func(reflect.Value)
	// Gaps is set once a list has held nil.
	Gaps bool
}

// Package copies pkg, with what change gives for each outermost expression.
func Package(pkg *ir.Package, change func(*ir.Expr) *ir.Expr) *ir.Package {
	return (&Rewriter{Expr: change}).Package(pkg)
}

// Uses counts the users of each expression of pkg.
func Uses(pkg *ir.Package) map[*ir.Expr]int {
	uses := map[*ir.Expr]int{}
	var count func(e *ir.Expr) *ir.Expr
	count = func(e *ir.Expr) *ir.Expr {
		if uses[e]++; uses[e] == 1 {
			for _, arg := range e.Args {
				count(arg)
			}
		}
		return e
	}
	Package(pkg, count)
	return uses
}

// Package copies pkg.
func (r *Rewriter) Package(pkg *ir.Package) *ir.Package {
	return r.copy(reflect.ValueOf(pkg)).Interface().(*ir.Package)
}

func (r *Rewriter) copy(v reflect.Value) reflect.Value {
	kind := v.Kind()
	switch {
	case (kind == reflect.Pointer || kind == reflect.Slice) && v.IsNil():
		return v
	case v.Type() == reflect.TypeFor[*ir.Expr]():
		return reflect.ValueOf(r.Expr(v.Interface().(*ir.Expr)))
	case kind == reflect.Pointer:
		made := reflect.New(v.Type().Elem())
		made.Elem().Set(r.copy(v.Elem()))
		return made
	case kind == reflect.Slice:
		made := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			item := v.Index(i)
			r.Gaps = r.Gaps || item.Kind() == reflect.Pointer && item.IsNil()
			made.Index(i).Set(r.copy(item))
		}
		return made
	case kind == reflect.Struct:
		made := reflect.New(v.Type()).Elem()
		for i := range v.NumField() {
			made.Field(i).Set(r.copy(v.Field(i)))
		}
		if r.Struct != nil {
			r.Struct(made)
		}
		return made
	}
	return v
}
