package bundle

import (
	"errors"
	"reflect"

	"pkgflow/compiler/ir"
)

// An expression with several users, such as the value of a `let`, is stored once. Its identity
// matters, for a step evaluates now() or files() once for all who read it.

// sharedOp stands for item number Input of a body's Shared.
const sharedOp ir.Op = "shared"

type sharer struct {
	uses   map[*ir.Expr]int
	places map[*ir.Expr]*ir.Expr
	table  []*ir.Expr
}

// fold returns a copy of pkg in which each shared expression is a sharedOp.
func (s *sharer) fold(pkg *ir.Package) *ir.Package {
	s.uses, s.places = map[*ir.Expr]int{}, map[*ir.Expr]*ir.Expr{}
	rewrite(pkg, s.count)
	return rewrite(pkg, s.store)
}

func (s *sharer) count(e *ir.Expr) *ir.Expr {
	if s.uses[e]++; s.uses[e] == 1 {
		for _, arg := range e.Args {
			s.count(arg)
		}
	}
	return e
}

func (s *sharer) store(e *ir.Expr) *ir.Expr {
	if place := s.places[e]; place != nil {
		return place
	}
	stored := *e
	stored.Args = make([]*ir.Expr, len(e.Args))
	for i, arg := range e.Args {
		stored.Args[i] = s.store(arg)
	}
	if s.uses[e] == 1 {
		return &stored
	}
	s.places[e] = &ir.Expr{Op: sharedOp, Input: len(s.table)}
	s.table = append(s.table, &stored)
	return s.places[e]
}

// unfold undoes fold.
func (b *body) unfold() (err error) {
	ready := 0
	var link func(e *ir.Expr) *ir.Expr
	link = func(e *ir.Expr) *ir.Expr {
		switch {
		case e == nil || e.Op == sharedOp && (e.Input < 0 || e.Input >= ready):
			err = errors.New("an expression is missing")
		case e.Op == sharedOp:
			return b.Shared[e.Input]
		default:
			for i, arg := range e.Args {
				e.Args[i] = link(arg)
			}
		}
		return e
	}
	for ; ready < len(b.Shared); ready++ {
		b.Shared[ready] = link(b.Shared[ready])
	}
	for name, pkg := range b.Packages {
		r := rewriter{change: link}
		if b.Packages[name] = r.copy(reflect.ValueOf(pkg)).Interface().(*ir.Package); r.gaps {
			return errors.New("a part of " + name + " is missing")
		}
	}
	return err
}

// rewrite copies pkg, with what change gives for each outermost expression.
func rewrite(pkg *ir.Package, change func(*ir.Expr) *ir.Expr) *ir.Package {
	r := rewriter{change: change}
	return r.copy(reflect.ValueOf(pkg)).Interface().(*ir.Package)
}

// rewriter goes by reflection, so that a new field of the IR cannot be forgotten.
type rewriter struct {
	change func(*ir.Expr) *ir.Expr
	gaps   bool // a list holds nil
}

func (r *rewriter) copy(v reflect.Value) reflect.Value {
	kind := v.Kind()
	switch {
	case (kind == reflect.Pointer || kind == reflect.Slice) && v.IsNil():
		return v
	case v.Type() == reflect.TypeFor[*ir.Expr]():
		return reflect.ValueOf(r.change(v.Interface().(*ir.Expr)))
	case kind == reflect.Pointer:
		made := reflect.New(v.Type().Elem())
		made.Elem().Set(r.copy(v.Elem()))
		return made
	case kind == reflect.Slice:
		made := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			item := v.Index(i)
			r.gaps = r.gaps || item.Kind() == reflect.Pointer && item.IsNil()
			made.Index(i).Set(r.copy(item))
		}
		return made
	case kind == reflect.Struct:
		made := reflect.New(v.Type()).Elem()
		for i := range v.NumField() {
			made.Field(i).Set(r.copy(v.Field(i)))
		}
		return made
	}
	return v
}
