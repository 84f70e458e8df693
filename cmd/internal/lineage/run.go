package lineage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// run is a package with one set of arguments. These may name other tables, files or databases.
type run struct {
	*builder
	*unit
	id        string
	arguments map[string]text
	texts     map[*ir.Expr]text
	values    map[leaf]*Node
	outcomes  []leaf
	children  map[string]*run // by the path of the step that calls each
	ports     map[portKey]*port
	reached   map[ir.Ref]*Database
	temporary map[string]bool
}

func (b *builder) newRun(u *unit, arguments map[string]text) *run {
	return &run{
		builder: b, unit: u, id: u.Path, arguments: arguments, texts: map[*ir.Expr]text{}, values: map[leaf]*Node{},
		children: map[string]*run{}, ports: map[portKey]*port{}, reached: map[ir.Ref]*Database{}, temporary: map[string]bool{},
	}
}

func (b *builder) runOf(u *unit, arguments map[string]text) *run {
	key := fmt.Sprint(arguments)
	if u.runs[key] == nil && len(u.runs) > 0 {
		if b.spare--; b.spare < 0 {
			key, arguments = "any", map[string]text{}
			for _, v := range u.IR.Root.Variables {
				arguments[v.Name] = unknownText(v.Name, v.Name)
			}
		}
	}
	if u.runs[key] == nil {
		r := b.newRun(u, arguments)
		if len(u.runs) > 0 {
			r.id = fmt.Sprintf("%s#%d", u.Path, len(u.runs)+1)
		}
		u.runs[key], b.waiting = r, append(b.waiting, r)
	}
	return u.runs[key]
}

func (r *run) trace() {
	r.IR.Root.Walk(func(s *ir.Step) {
		if s.Task != nil {
			r.traceTask(s)
		}
		for _, c := range s.Components {
			r.traceComponent(s, c)
		}
	})
	for _, l := range r.outcomes {
		r.linkOutcome(l)
	}
}

// child returns the package that a step calls, if it is among those that are traced.
func (r *run) child(s *ir.Step) *unit {
	if s.Task == nil || !hasForm(r.catalog.Kind(ir.ClassTask, s.Task.Kind), spec.FormArguments) {
		return nil
	}
	if given := ir.Find(s.Task.Properties, "path"); given != nil {
		if path := r.text(given.Value); path.exact() {
			return r.units[filepath.Clean(path.known)]
		}
	}
	return nil
}

func hasForm(kind *spec.Kind, form spec.Form) bool {
	return kind != nil && slices.ContainsFunc(kind.Properties, func(p spec.Property) bool { return p.Form == form })
}

func (t *tracer) call(child *unit) {
	arguments := map[string]text{}
	for _, line := range t.instance.Sets {
		if arguments[line.Name] = t.text(line.Value); !arguments[line.Name].exact() && line.Type.Kind != types.String && line.Type.Kind != types.Path {
			arguments[line.Name] = unknownText(line.Name, line.Name)
		}
	}
	called := t.runOf(child, arguments)
	t.children[t.step.Path] = called
	for _, line := range t.instance.Sets {
		ref := ir.Ref{Name: line.Name}
		if v := child.variables[ref]; v != nil {
			for _, field := range fieldsOf(v.Type) {
				t.link(called.variable(ref, field), t.setLine(line, field, v.Type))
			}
		}
	}
}

func (t *tracer) setLine(line ir.Line, field string, to types.Type) spec.Origins {
	set := Node{Kind: Value, Name: line.Name, Place: t.placeAt(line.Pos)}
	if !isSecret(to) {
		set.Text = t.written(line.Pos, line.Value)
	}
	return t.add(set, t.expression(line.Value, field)).origins()
}

// fieldsOf returns the fields of a record or of a list's records, or else one without a name.
func fieldsOf(t types.Type) []string {
	for t.Kind == types.List {
		t = *t.Elem
	}
	if t.Kind != types.Record || len(t.Fields) == 0 {
		return []string{""}
	}
	return types.Names(t.Fields)
}

func isSecret(t types.Type) bool { return t.Secret || t.Kind == types.List && isSecret(*t.Elem) }

// variable returns the node of a variable, or of one of its fields. Every assignment feeds it,
// whichever runs first.
func (r *run) variable(ref ir.Ref, field string) *Node {
	key := leaf{op: ir.Read, ref: ref, field: field}
	if known := r.values[key]; known != nil {
		return known
	}
	n := r.add(Node{Kind: Variable, Name: strings.TrimSuffix(ref.Name+"."+field, ".")})
	r.values[key] = n
	v := r.variables[ref]
	if v == nil {
		return n
	}
	t := &tracer{run: r, step: r.steps[ref.Scope]}
	value, at := v.Value, v.Pos
	if n.Place = t.placeAt(at); v.Role == ir.Item {
		value, at = t.step.Loop, t.step.Pos
	}
	if v.Role == ir.Param {
		n.Kind = Parameter
		if _, given := r.arguments[v.Name]; given {
			return n
		}
	}
	if value != nil {
		if !isSecret(v.Type) {
			n.Text = r.written(at, value)
		}
		r.link(n, t.resolve(r.summarizeOwn(value, field)))
	}
	return n
}

// valueOf returns the origins of a leaf that is not a column.
func (r *run) valueOf(l leaf) (origins spec.Origins) {
	if l.op == ir.Read {
		fields := []string{""}
		if v := r.variables[l.ref]; v != nil {
			fields = fieldsOf(v.Type)
		}
		if slices.Contains(fields, l.field) {
			fields = []string{l.field}
		}
		for _, field := range fields {
			origins = append(origins, r.variable(l.ref, field).origins()...)
		}
		return origins
	}
	if r.values[l] == nil {
		n := Node{Kind: Variable, Name: string(l.op) + "." + l.name}
		if step := r.steps[l.ref.Scope]; l.op == ir.Outcome && step != nil {
			n.Name, n.Place = step.Name+"."+l.name, (&tracer{run: r, step: step}).placeAt(step.Pos)
			r.outcomes = append(r.outcomes, l)
		}
		r.values[l] = r.add(n)
	}
	return r.values[l].origins()
}

// linkOutcome feeds a child's output, or a count of rows, once all steps are traced.
func (r *run) linkOutcome(l leaf) {
	n, step, output := r.values[l], r.steps[l.ref.Scope], ir.Ref{Name: l.name}
	path, counts := strings.CutSuffix(l.name, ".rows")
	switch child := r.children[step.Path]; {
	case child != nil && child.variables[output] != nil:
		r.link(n, child.valueOf(leaf{op: ir.Read, ref: output, field: l.field}))
	case counts:
		from, exported := step.Exports[path]
		if !exported {
			from.Component, from.Output, _ = strings.Cut(path, ".")
		}
		if p := r.ports[portKey{step, from.Component, from.Output}]; p != nil {
			r.link(n, p.rows)
		}
	case step.Task != nil && child == nil && l.name != "succeeded" && l.name != "failed":
		r.link(n, r.add(Node{Kind: Unknown, Place: n.Place, Text: "the package that gives this output is not among those traced"}).origins())
	}
}

// named finds a value as SQL names it, from a step outwards.
func (r *run) named(from *ir.Step, name string) spec.Origins {
	first, rest, _ := strings.Cut(strings.TrimPrefix(name, "vars."), ".")
	if op := ir.Op(first); op == ir.System || op == ir.Event {
		return r.valueOf(leaf{op: op, name: rest})
	}
	for s := from; s != nil; s = r.parents[s] {
		if ref := (ir.Ref{Scope: s.Path, Name: first}); r.variables[ref] != nil {
			return r.valueOf(leaf{op: ir.Read, ref: ref, field: rest})
		}
		for _, sibling := range s.Steps {
			if sibling.Name == first {
				return r.valueOf(leaf{op: ir.Outcome, ref: ir.Ref{Scope: sibling.Path}, name: rest})
			}
		}
	}
	return nil
}
