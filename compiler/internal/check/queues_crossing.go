package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
)

// site is where something is done: in the body of a step, or in what surrounds that body, which
// is its options, its constraints and its list.
type site struct {
	step   *step
	inBody bool
	at     diag.Span
}

// within reports whether a worker of the queued step does it. That step's handlers are no part of its body.
func (s site) within(queued *step) bool {
	if s.step == queued {
		return s.inBody
	}
	for at := s.step; at != nil; at = at.parent {
		if at.parent == queued {
			return at.Form != ir.Handler
		}
	}
	return false
}

// held is what exists in one process only: a secret, or the session of a retained connection.
type held struct {
	ref      ir.Ref
	retained bool
	home     *step

	uses, assigns []site
}

// crossings finds where each held thing is used.
type crossings struct {
	*checker
	steps map[string]*step
	found map[ir.Ref]*held
	order []*held
}

func (c *checker) checkCrossings(borders []*step) {
	x := &crossings{checker: c, steps: map[string]*step{}, found: map[ir.Ref]*held{}}
	c.root.walk(func(s *step) { x.steps[s.Path] = s })
	c.root.walk(x.survey)
	for _, h := range x.order {
		for _, queued := range borders {
			if h.retained {
				c.checkRetained(h, queued)
			} else {
				c.checkSecret(h, queued)
			}
		}
	}
}

func (c *checker) checkRetained(h *held, queued *step) {
	const remedy = "remove `retain`, or declare a connection inside the queued loop or child package, for its steps alone"
	inside, used := firstSite(h.uses, queued, true)
	outside, shared := firstSite(h.uses, queued, false)
	switch {
	case !used:
	case !(site{step: h.home, inBody: true}).within(queued):
		c.report(diag.Errorf(badQueue, inside.at, "the connection %q retains one session, which the workers of %q cannot share", h.ref.Name, queued.Name).
			WithRemedy(remedy).WithNote(queued.property("queue").Span(), "the queue is here"))
	case shared:
		c.report(diag.Errorf(badQueue, outside.at, "the connection %q retains its session on a worker, and the handlers of %q do not run there", h.ref.Name, queued.Name).
			WithRemedy("remove `retain`, or move the handler to a step inside the loop").WithNote(inside.at, "the worker uses it here"))
	}
}

func (c *checker) checkSecret(h *held, queued *step) {
	const remedy = "get the secret on the side that uses it, or pass it as a parameter, which each worker resolves for itself"
	setInside, insideSets := firstSite(h.assigns, queued, true)
	setOutside, outsideSets := firstSite(h.assigns, queued, false)
	readInside, insideReads := firstSite(h.uses, queued, true)
	readOutside, outsideReads := firstSite(h.uses, queued, false)
	var d diag.Diagnostic
	switch {
	case outsideSets && insideReads:
		d = diag.Errorf(badQueue, readInside.at, "the secret %q is assigned outside the queued step %q, and a secret never goes to a worker", h.ref.Name, queued.Name).
			WithRemedy(remedy).WithNote(setOutside.at, "it is assigned here")
	case insideSets && outsideReads:
		d = diag.Errorf(badQueue, readOutside.at, "the secret %q is assigned inside the queued step %q, and a secret never leaves a worker", h.ref.Name, queued.Name).
			WithRemedy(remedy).WithNote(setInside.at, "it is assigned here")
	case insideSets && insideReads && queued.isLoop() && !(site{step: h.home, inBody: true}).within(queued):
		d = diag.Errorf(badQueue, readInside.at, "the secret %q would pass from one iteration of %q to the next, and a secret never leaves a worker", h.ref.Name, queued.Name).
			WithRemedy("declare it inside the loop").WithNote(setInside.at, "it is assigned here")
	default:
		return
	}
	c.report(d)
}

func firstSite(sites []site, queued *step, within bool) (site, bool) {
	if i := slices.IndexFunc(sites, func(s site) bool { return s.within(queued) == within }); i >= 0 {
		return sites[i], true
	}
	return site{}, false
}

func (x *crossings) survey(s *step) {
	around, body := site{step: s}, site{step: s, inBody: true}
	x.read(around, s.Loop)
	for _, constraint := range s.After {
		x.read(around, constraint.When)
	}
	for _, option := range s.Options {
		if option.Name == "transaction" {
			x.read(body, option.Value)
		} else {
			x.read(around, option.Value)
		}
	}
	for _, v := range s.Variables {
		if v.Role != ir.Let { // which is written out where it is used
			x.readDeclared(body, v.Value, map[ir.Ref]bool{}, s)
		}
		if v.Role == ir.Output && holdsSecret(v.Type) { // the caller reads it
			h := x.held(ir.Ref{Scope: s.Path, Name: v.Name})
			h.uses = append(h.uses, site{step: s, at: s.names[v.Name].name.Span})
		}
	}
	for _, bound := range s.bound {
		x.read(body, bound)
	}
	if s.Task != nil {
		x.surveyInstance(body, s.Task)
	}
	for _, comp := range s.Components {
		x.surveyInstance(body, &comp.Instance)
	}
}

func (x *crossings) surveyInstance(where site, instance *ir.Instance) {
	assign := func(ref ir.Ref, t types.Type) {
		if ref.Name != "" && holdsSecret(t) {
			h := x.held(ref)
			h.assigns = append(h.assigns, site{where.step, true, where.step.stmt.Name.Span})
		}
	}
	for _, p := range instance.Properties {
		x.read(where, p.Value)
		for _, target := range p.Targets {
			assign(target.Ref, target.Type)
		}
	}
	for _, line := range slices.Concat(instance.Columns, instance.Cases, instance.Sets) {
		x.read(where, line.Value)
		assign(line.Ref, line.Type)
		x.surveyInstance(where, &ir.Instance{Properties: line.Properties})
	}
}

func (x *crossings) read(where site, e *ir.Expr) { x.readDeclared(where, e, map[ir.Ref]bool{}, nil) }

// readDeclared also follows connections and secrets to what they are made from, since each machine
// makes them anew. If e declares something as a container starts, it sees only the first values
// of that container's variables.
func (x *crossings) readDeclared(where site, e *ir.Expr, seen map[ir.Ref]bool, starting *step) {
	e.Walk(func(part *ir.Expr) {
		home := x.steps[part.Ref.Scope]
		if home == nil || part.Op != ir.Connect && (part.Op != ir.Read && part.Op != ir.Outcome || !holdsSecret(part.Type)) {
			return
		}
		here := where
		if here.at.IsZero() {
			here.at = x.spanAt(part.Pos, where.step)
		}
		ref := part.Ref
		if part.Op == ir.Outcome {
			h := x.held(ir.Ref{Scope: ref.Scope, Name: part.Name})
			h.uses, h.assigns = append(h.uses, here), []site{{home, true, home.stmt.Name.Span}}
			return
		}
		retained, madeFrom := x.declaration(home, ref.Name)
		if retained || part.Op == ir.Read && home != starting {
			h := x.held(ref)
			h.retained, h.uses = retained, append(h.uses, here)
		}
		if !seen[ref] {
			seen[ref] = true
			for _, source := range madeFrom {
				x.readDeclared(here, source, seen, home)
			}
		}
	})
}

func (x *crossings) declaration(home *step, name string) (retained bool, madeFrom []*ir.Expr) {
	if i := slices.IndexFunc(home.Variables, func(v *ir.Variable) bool { return v.Name == name }); i >= 0 {
		return false, []*ir.Expr{home.Variables[i].Value}
	}
	if i := slices.IndexFunc(home.Connections, func(c *ir.Instance) bool { return c.Name == name }); i >= 0 {
		for _, p := range home.Connections[i].Properties {
			if madeFrom = append(madeFrom, p.Value); p.Name == "retain" && p.Value != nil {
				retain, known := x.constant(p.Value)
				retained = !known || retain.True()
			}
		}
	}
	return retained, madeFrom
}

func (x *crossings) held(ref ir.Ref) *held {
	if x.found[ref] == nil {
		x.found[ref] = &held{ref: ref, home: x.steps[ref.Scope]}
		x.order = append(x.order, x.found[ref])
	}
	return x.found[ref]
}

// spanAt returns the name that is read at a place, or else the step's.
func (c *checker) spanAt(pos ir.Pos, s *step) diag.Span {
	if span, ok := c.nameSpans[pos]; ok {
		return span
	}
	if s.stmt == nil { // a library
		return diag.Span{}
	}
	return s.stmt.Name.Span
}

func holdsSecret(t types.Type) bool {
	return t.Secret || t.Elem != nil && holdsSecret(*t.Elem) || slices.ContainsFunc(t.Fields, func(f types.Column) bool { return holdsSecret(f.Type) })
}
