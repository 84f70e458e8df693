package check

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// call is a task that runs a package whose path is a literal.
type call struct {
	child *checker
	step  *step
	at    diag.Span
}

// callee returns the package that a step of c calls, or nil.
func (s *step) callee(c *checker) *checker {
	if i := slices.IndexFunc(c.calls, func(call call) bool { return call.step == s }); i >= 0 {
		return c.calls[i].child
	}
	return nil
}

// arguments checks the `set` lines of a call, and gives the step the child's outputs.
func (b *body) arguments(lines []*syntax.Statement) {
	c, child := b.c, b.openChild()
	var parameters []types.Column
	if child != nil {
		parameters = child.signature(paramSort)
		b.step.outputs = child.signature(outputSort)
		b.step.unsure = child.mistakes.HasErrors()
	}
	for _, line := range lines {
		v, name := c.expression(b.env, line.Value), line.Name.Text
		t := v.Type
		if i := types.Index(parameters, name); i >= 0 {
			t = parameters[i].Type
			v = c.assign(v, t, target{what: fmt.Sprintf("the parameter %q of %s", name, child.name)})
		} else if child != nil && !b.step.unsure {
			b.meant = append(b.meant, diag.Nearest(name, types.Names(parameters)))
			c.errorf(unknownProperty, line.Name.Span, c.choose(name, types.Names(parameters)), "the package %s has no parameter %q", child.name, name)
		}
		b.instance.Sets = append(b.instance.Sets, c.newLine(line, t, v.Expr))
	}
	for _, p := range parameters {
		required := child.root.names[p.Name].stmt.Value == nil && !p.Type.Nullable && p.Type.Kind != types.Invalid
		if required && !b.Given("set "+p.Name) && !slices.Contains(b.meant, p.Name) {
			c.errorf(missingProperty, b.stmt.Name.Span, "add `set "+p.Name+" = …`", "the package %s needs its parameter %q", child.name, p.Name)
		}
	}
}

func (b *body) openChild() *checker {
	if b.step == nil {
		return nil
	}
	c, at := b.c, b.spanOf("path")
	b.step.unsure = true
	path, ok := b.literalPath("path")
	if !ok {
		b.step.unsure = ir.Find(b.instance.Properties, "path") == nil
		return nil
	}
	child, err := c.open(path)
	switch {
	case err != nil:
		c.unreadable(at, path, err)
	case child.library:
		c.errorf(badChild, at, "start that file with `package NAME`, or import it", "%s is a library, which cannot be run", path)
	default:
		c.calls = append(c.calls, call{child, b.step, at})
		return child
	}
	return nil
}

// signature returns the package's parameters or outputs. It checks no expression, so a
// package can be called while it is being checked.
func (c *checker) signature(of sort) []types.Column {
	var columns []types.Column
	for _, sym := range c.root.declared {
		if sym.sort != of || c.root.names[sym.name.Text] != sym {
			continue
		}
		column := types.Column{Name: sym.name.Text}
		if !sym.stmt.Broken {
			column.Type = c.typeOf(c.root, sym.stmt.Type)
		}
		columns = append(columns, column)
	}
	return columns
}

// always reports whether the step runs whenever its package does and nothing fails.
func (s *step) always() bool {
	for ; s != nil; s = s.parent {
		enabled := s.property("enabled")
		on, isLiteral := enabled.(*syntax.Bool)
		if s.mayBeSkipped || s.isLoop() || s.Form == ir.Handler || enabled != nil && (!isLiteral || !on.Value) {
			return false
		}
	}
	return true
}

// checkRecursion reports each cycle of calls that nothing can stop, at its first call.
func (p *program) checkRecursion() {
	state, leaving := map[*checker]progress{}, map[*checker]call{}
	var visit func(c *checker)
	visit = func(c *checker) {
		if state[c] == underWay {
			c.errorf(endlessRecursion, leaving[c].at, "make the call conditional, with `enabled` or `after … when`",
				"this call always leads back to the package %s, so it would never end", c.name)
		}
		if state[c] != unvisited {
			return
		}
		state[c] = underWay
		for _, next := range c.calls {
			if next.step.always() {
				leaving[c] = next
				visit(next.child)
			}
		}
		state[c] = done
	}
	for _, c := range p.queue {
		visit(c)
	}
}

// reportBrokenChildren reports each call that leads to a package with an error.
func (c *checker) reportBrokenChildren() {
	found := map[*checker]*diag.Diagnostic{}
	for _, next := range c.calls {
		first, known := found[next.child]
		if !known {
			first = next.child.firstError(map[*checker]bool{c: true})
			found[next.child] = first
		}
		if first != nil {
			c.report(diag.Errorf(badChild, next.at, "the package %s does not compile", next.child.name).
				WithRemedy("mend it; `pkgc check %s` lists its mistakes", next.child.path).WithNote(first.Span, "%s", first.Message))
		}
	}
}

func (c *checker) firstError(seen map[*checker]bool) *diag.Diagnostic {
	if seen[c] {
		return nil
	}
	seen[c] = true
	c.mistakes.Sort()
	for i, d := range c.mistakes {
		if d.Severity == diag.Error {
			return &c.mistakes[i]
		}
	}
	for _, next := range c.calls {
		if first := next.child.firstError(seen); first != nil {
			return first
		}
	}
	return nil
}
