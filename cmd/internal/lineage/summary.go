package lineage

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// leaf is something that an expression reads, or one field of it.
type leaf struct {
	op          ir.Op
	input       int
	ref         ir.Ref
	name, field string
}

type use struct {
	leaf
	role spec.Role
}

// summary is all that an expression reads, each use once. It holds wherever the expression
// stands, so one that is shared is summarized once.
type summary []use

// part is an expression or, with a field, that field of its records.
type part struct {
	*ir.Expr
	field string
}

func (s summary) with(more summary, role spec.Role) summary {
	const few = 16 // up to which a search beats a map
	var seen map[use]bool
	if len(more) > few {
		seen = make(map[use]bool, len(s))
		for _, u := range s {
			seen[u] = true
		}
	}
	for _, u := range more {
		if u.role = u.role.Then(role); seen[u] || seen == nil && slices.Contains(s, u) {
			continue
		}
		if s = append(s, u); seen != nil {
			seen[u] = true
		}
	}
	return s
}

// summarize stops at a `let`, which the IR writes out in place, so that a trace shows it.
func (r *run) summarize(e *ir.Expr, field string) summary {
	if ref, ok := r.lets[e]; ok {
		return summary{{leaf{op: ir.Read, ref: ref, field: field}, spec.Identity}}
	}
	return r.summarizeOwn(e, field)
}

func (r *run) summarizeOwn(e *ir.Expr, field string) summary {
	if field != "" && !slices.Contains(fieldsOf(e.Type), field) {
		field = ""
	}
	switch e.Op {
	case ir.Literal, ir.Connect:
		return nil
	case ir.Column, ir.Read, ir.Outcome, ir.System, ir.Event, ir.Local:
		return summary{{leaf{e.Op, e.Input, e.Ref, e.Name, field}, spec.Identity}}
	default:
	}
	known, ok := r.summaries[part{e, field}]
	if !ok {
		known = r.summarizeForm(e, field)
		r.summaries[part{e, field}] = known
	}
	return known
}

func (r *run) summarizeForm(e *ir.Expr, field string) (s summary) {
	role := spec.Transformation
	switch e.Op {
	case ir.Field:
		return r.summarize(e.Args[0], e.Name)
	case ir.Bind:
		return r.bind(r.summarize(e.Args[1], field), e.Name, e.Args[0])
	case ir.Each:
		body := r.bind(r.summarize(e.Args[1], field), "#", e.Args[0])
		if e.Name == "filter" || e.Name == "find" {
			return s.with(r.summarize(e.Args[0], field), spec.Identity).with(body, spec.Filter)
		}
		return s.with(body, role)
	case ir.If:
		s = s.with(r.summarize(e.Args[0], ""), spec.Conditional)
		return s.with(r.summarize(e.Args[1], field), role).with(r.summarize(e.Args[2], field), role)
	case ir.Record:
		if i := types.Index(e.Type.Fields, field); i >= 0 {
			return r.summarize(e.Args[i], "")
		}
	case ir.List:
		if field != "" {
			role = spec.Identity
		}
	case ir.Convert:
		if e.Type.Kind == e.Args[0].Type.Kind {
			role = spec.Identity
		}
	case ir.Call:
		// A function may fill any field of its result from any of its arguments.
		if field = ""; r.aggregates(e) {
			role = spec.Aggregation
		}
	default:
	}
	for _, arg := range e.Args {
		s = s.with(r.summarize(arg, field), role)
	}
	return s
}

// aggregates tells an aggregate from its namesake, which takes a list or several values.
func (r *run) aggregates(call *ir.Expr) bool {
	return r.catalog.Function(call.Name, true) != nil &&
		(r.catalog.Function(call.Name, false) == nil || len(call.Args) == 1 && call.Args[0].Type.Kind != types.List)
}

// bind puts what a value reads in the place of the local name that stands for it.
func (r *run) bind(body summary, name string, value *ir.Expr) (s summary) {
	var free summary
	for _, u := range body {
		if u.op == ir.Local && u.name == name {
			s = s.with(r.summarize(value, u.field), u.role)
		} else {
			free = append(free, u)
		}
	}
	return s.with(free, spec.Identity)
}
