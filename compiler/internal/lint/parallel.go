package lint

import (
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
)

// A write is compared with this many earlier ones, so that the time stays in proportion.
const mostRivals = 50

// resource is a variable, a file or a table.
type resource struct {
	what string
	ref  ir.Ref // the variable, or the table's connection
	name string
}

type write struct {
	step *ir.Step
	at   ir.Pos
	// Writes of one manner, other than "", give the same result in any order.
	manner string
}

func (l *linter) checkParallelWriters() {
	earlier := map[resource][]write{}
	for _, u := range l.uses {
		if u.kind.Class == ir.ClassConnection || u.kind.Class == ir.ClassLog {
			continue
		}
		l.writes(u, func(r resource, at ir.Pos, manner string) {
			rivals := earlier[r]
			earlier[r] = append(rivals, write{u.step, at, manner})
			for _, rival := range rivals[max(0, len(rivals)-mostRivals):] {
				if (manner == "" || manner != rival.manner) && l.mayOverlap(u.step, rival.step) {
					l.report(diag.Warningf(parallelWriters, l.nameAt(at), "%q and %q may run at once, and both write this %s", u.step.Path, rival.step.Path, r.what).
						WithRemedy("order them with an after line or a sequence, or give each its own %s", r.what).WithNote(l.nameAt(rival.at), "the other is here"))
					return
				}
			}
		})
	}
}

func (l *linter) writes(u *use, visit func(r resource, at ir.Pos, manner string)) {
	for _, line := range u.Sets {
		if line.Ref.Name != "" {
			visit(resource{what: "variable", ref: line.Ref}, line.Pos, l.mannerOf(line))
		}
	}
	for _, given := range u.Properties {
		for _, target := range given.Targets {
			visit(resource{what: "variable", ref: target.Ref}, given.Pos, "")
		}
	}
	u.each(func(p *spec.Property, given *ir.Property) {
		if !p.Target && (!p.Table || u.database == nil) {
			return
		}
		switch name := l.spelling(given.Value); {
		case name == "":
		case p.Target:
			l.checkIterations(u, given)
			visit(resource{what: "file", name: name}, given.Pos, "")
		case given.Value.Op == ir.Literal:
			visit(u.table(given.Value.Value.Str), given.Pos, "")
		default:
			visit(u.table(name), given.Pos, "")
		}
	})
	for _, q := range u.queries {
		for _, change := range q.Changes {
			manner := "some rows"
			if change.Whole {
				manner = ""
			}
			visit(u.table(change.Table), q.Pos, manner)
		}
	}
}

func (u *use) table(name string) resource {
	bare := strings.Map(func(r rune) rune {
		if strings.ContainsRune("\"`[]", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
	r := resource{"table", ir.Ref{Scope: u.database.step.Path, Name: u.database.Name}, bare}
	if strings.HasPrefix(bare, "#") { // each session has its own
		r.name += " of " + u.step.Path
	}
	return r
}

// mannerOf knows that a set line is atomic.
func (l *linter) mannerOf(line ir.Line) string {
	value := unconverted(line.Value)
	itself := func(e *ir.Expr) bool { e = unconverted(e); return e.Op == ir.Read && e.Ref == line.Ref }
	switch {
	case value.Op == ir.Literal:
		return l.spelling(value)
	case value.Op == ir.Add && value.Type.Kind == types.List && slices.ContainsFunc(value.Args, itself):
		return "gathers"
	case (value.Op == ir.Add || value.Op == ir.Subtract) && value.Type.Kind.Numeric() && contains(value, itself):
		return "counts"
	case (value.Op == ir.And || value.Op == ir.Or) && slices.ContainsFunc(value.Args, itself):
		return string(value.Op)
	}
	return ""
}

// checkIterations finds a file that is the same for each iteration of a parallel loop.
func (l *linter) checkIterations(u *use, file *ir.Property) {
	line := l.ancestry(u.step)
	for i, loop := range line {
		parallel := option(loop, "parallel")
		if loop.Form != ir.Foreach || parallel == nil || unconverted(parallel).Value.Int == 1 {
			continue
		}
		inside := func(e *ir.Expr) bool {
			return e.Op == ir.Event || (e.Op == ir.Read || e.Op == ir.Outcome) && strings.HasPrefix(e.Ref.Scope+"/", loop.Path+"/")
		}
		conditional := slices.ContainsFunc(line[:i], func(s *ir.Step) bool {
			return s.Form == ir.Handler || option(s, "enabled") != nil || l.orderOf(l.parents[s]).of(s).guards.Sign() != 0
		})
		if !conditional && !contains(file.Value, inside) {
			l.warnf(parallelWriters, l.nameAt(file.Pos), "put the loop's item in the path, or remove the loop's parallel",
				"the iterations of %q run at once, and all write this file", loop.Name)
		}
	}
}
