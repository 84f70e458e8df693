package lint

import (
	"slices"
	"strings"

	"pkgflow/compiler/internal/check"
	"pkgflow/compiler/internal/password"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// Secrets is whatever may be a password in a package. Unlike a lint, it does not wait to be sure.
type Secrets struct {
	// Literals has the passwords in the value of each literal. A number is one as a whole.
	Literals map[*ir.Expr][]password.Range
	// Files has those of SQL files, by their paths.
	Files map[string][]password.Range
}

// Declared is what only the syntax tree says to be secret.
type Declared struct {
	// Places are the names and the values of declarations.
	Places map[ir.Pos]bool
	// Locals are the parameters of funcs, named as the IR does.
	Locals map[string]bool
}

// role is what a value is used as.
type role uint8

const (
	asText role = iota
	asSQL
	asAuthorization // the value of that header
	asPassword
)

// local is a func's parameter or a list's item, and what it is used as.
type local struct {
	name string
	role role
}

type visit struct {
	expr *ir.Expr
	role role
}

type variableVisit struct {
	ref  ir.Ref
	role role
}

// tracer follows values back to their literals. It looks at an expression once in each role.
type tracer struct {
	*linter
	declared Declared
	users    map[*ir.Expr]int
	weights  map[*ir.Expr]int
	visited  map[visit][]local
	followed map[variableVisit]bool
	loops    map[string]*ir.Expr // the list of each foreach, by its path
	secrets  Secrets
}

// FindSecrets searches a sound package. users counts the users of each of its expressions.
func FindSecrets(c Compiler, findings *check.Findings, declared Declared, users map[*ir.Expr]int) Secrets {
	t := &tracer{
		linter: &linter{Compiler: c, Findings: findings}, declared: declared, users: users, loops: map[string]*ir.Expr{},
		weights: map[*ir.Expr]int{}, visited: map[visit][]local{}, followed: map[variableVisit]bool{},
		secrets: Secrets{map[*ir.Expr][]password.Range{}, map[string][]password.Range{}},
	}
	t.survey()
	for _, s := range t.steps {
		t.loops[s.Path] = s.Loop
	}
	for _, u := range t.uses {
		t.traceUse(u)
	}
	for ref, v := range t.variables {
		// A let is secret too if it only joins one into other text.
		if v.Type.Secret && v.Role != ir.Let || declared.Places[v.Pos] || v.Type.Kind == types.String && NamesSecret(v.Name) {
			t.follow(ref, asPassword)
		}
	}
	for _, s := range t.steps {
		ownExpressions(s, func(e *ir.Expr) { t.trace(e, asText) })
	}
	return t.secrets
}

// NamesSecret reports whether the name of a variable, a header or an option says that it holds one.
func NamesSecret(name string) bool {
	all := append([]string{"", ""}, words(name)...)
	last, before := all[len(all)-1], all[len(all)-2]
	return namesPassword(name) || slices.Contains([]string{"pwd", "sshpass", "token", "secret", "apikey", "cookie"}, last) ||
		last == "key" && slices.Contains([]string{"api", "access", "account", "private", "secret", "subscription"}, before)
}

func (t *tracer) traceUse(u *use) {
	roles := map[*ir.Expr]role{}
	u.each(func(p *spec.Property, given *ir.Property) {
		if p.Password {
			roles[given.Value] = asPassword
		} else if p.SQL {
			roles[given.Value] = asSQL
		}
	})
	for _, line := range u.Sets {
		if line.Type.Secret || NamesSecret(line.Name) && isText(line.Value) {
			roles[line.Value] = asPassword
		}
	}
	u.expressions(func(e *ir.Expr) { t.trace(e, roles[e]) })
	for _, q := range u.queries {
		for _, quoted := range q.Passwords {
			inner := password.Range{quoted[0] + 1, quoted[1] - 1}
			if q.file != nil {
				t.secrets.Files[q.file.Name] = append(t.secrets.Files[q.file.Name], inner)
			} else {
				t.mark(unconverted(q.Value), inner)
			}
		}
	}
}

func (t *tracer) mark(e *ir.Expr, r password.Range) {
	t.secrets.Literals[e] = append(t.secrets.Literals[e], r)
}

func (t *tracer) follow(ref ir.Ref, as role) {
	v := t.variables[ref]
	if v == nil || t.followed[variableVisit{ref, as}] {
		return
	}
	t.followed[variableVisit{ref, as}] = true
	t.trace(v.Value, as)
	for _, value := range t.sets[ref] {
		t.trace(value, as)
	}
	if v.Role == ir.Item {
		t.trace(t.loops[ref.Scope], as)
	}
}

// trace marks the passwords of a value, and returns the locals that it takes from around it.
func (t *tracer) trace(e *ir.Expr, as role) []local {
	if e == nil {
		return nil
	}
	if e.Type.Secret && (t.declared.Places[e.Pos] || e.Op == ir.Convert && !e.Args[0].Type.Secret) {
		as = asPassword
	}
	if !holdsText(e.Type) {
		as = asText
	}
	locals, known := t.visited[visit{e, as}]
	if !known {
		for _, l := range t.traceNew(e, as) {
			if !slices.Contains(locals, l) {
				locals = append(locals, l)
			}
		}
		t.visited[visit{e, as}] = slices.Clip(locals)
	}
	return slices.Clip(locals)
}

// holdsText leaves out paths, which cannot be secret.
func holdsText(t types.Type) bool {
	return t.Kind == types.String || t.Kind == types.Bytes || t.Kind == types.Record || t.Kind == types.List && holdsText(*t.Elem)
}

func (t *tracer) traceNew(e *ir.Expr, as role) (locals []local) {
	switch {
	case e.Op == ir.Local:
		return []local{{e.Name, as}}
	case e.Op == ir.Read:
		t.follow(e.Ref, as)
		return nil
	case e.Op == ir.Bind || e.Op == ir.Each:
		return t.traceBinding(e, as)
	case e.Op == ir.Literal || e.Op == ir.Add && e.Type.Kind == types.String && as != asPassword:
		return t.traceText(e, as)
	case e.Op == ir.Convert && as == asPassword && e.Args[0].Op == ir.Literal && e.Args[0].Type.Kind.Numeric():
		t.mark(e.Args[0], password.Range{})
	}
	for i, arg := range e.Args {
		locals = append(locals, t.trace(arg, t.roleOf(e, i, as))...)
	}
	return locals
}

func (t *tracer) traceBinding(e *ir.Expr, as role) (locals []local) {
	name, given := e.Name, asText
	if e.Op == ir.Each {
		name, given = "#", as
	} else if t.declared.Locals[name] {
		given = asPassword
	}
	for _, l := range t.trace(e.Args[1], as) {
		if l.name == name {
			locals = append(locals, t.trace(e.Args[0], l.role)...)
		} else {
			locals = append(locals, l)
		}
	}
	return append(locals, t.trace(e.Args[0], given)...)
}

// roleOf tells what an operand is used as.
func (t *tracer) roleOf(e *ir.Expr, i int, as role) role {
	isSecret := func(operand *ir.Expr) bool { return operand.Type.Secret }
	switch f := t.function(e); {
	case f != nil && len(f.Params) > i && f.Params[i].Key:
		return asPassword
	case f != nil && f.Varies != spec.Pure: // it is told where to look, as env is
		return asText
	case f != nil && i > 0 && e.Args[0].Op == ir.Literal && len(password.In(e.Args[0].Value.Str, false)) > 0: // a template
		return asPassword
	case e.Op == ir.Record && NamesSecret(e.Type.Fields[i].Name), e.Op == ir.List && followsOption(e.Args, i):
		return asPassword
	case e.Op == ir.Record && strings.HasSuffix(strings.ToLower(e.Type.Fields[i].Name), "authorization"):
		return max(as, asAuthorization)
	case slices.Contains([]ir.Op{ir.Coalesce, ir.Equal, ir.NotEqual, ir.Same, ir.In}, e.Op) && !isSecret(e.Args[i]) && slices.ContainsFunc(e.Args, isSecret):
		return asPassword
	}
	return as
}

// followsOption reports whether an item of a command follows --password, or the -P that goes with sqlcmd's and bcp's -U.
func followsOption(items []*ir.Expr, i int) bool {
	if i == 0 {
		return false
	}
	option := items[i-1].Value.Str
	return strings.HasPrefix(option, "-") && !strings.Contains(option, "=") && NamesSecret(option) ||
		option == "-P" && slices.ContainsFunc(items, func(item *ir.Expr) bool { return item.Value.Str == "-U" })
}
