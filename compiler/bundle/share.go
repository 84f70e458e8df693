package bundle

import (
	"errors"

	"pkgflow/compiler/internal/rewrite"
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
	s.uses, s.places = rewrite.Uses(pkg), map[*ir.Expr]*ir.Expr{}
	return rewrite.Package(pkg, s.store)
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
		r := rewrite.Rewriter{Expr: link}
		if b.Packages[name] = r.Package(pkg); r.Gaps {
			return errors.New("a part of " + name + " is missing")
		}
	}
	return err
}
