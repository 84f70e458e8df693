package lineage

import (
	"path/filepath"
	"strconv"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// text is a string or a path, as far as it is known before a run.
type text struct {
	// known has {name} for each piece that is not, and masked has hole there and for each secret.
	known, masked string
	// unknown tells those pieces from others. It is empty if there are none.
	unknown string
	// parameter is set if a parameter went into it, and secret if a secret did.
	parameter, secret bool
	// pattern is set if known is that of the files that a loop goes through.
	pattern bool
}

const hole = spec.ComputedWord

// longestText stops texts that double with each `let`.
const longestText = 1 << 20

func knownText(s string) text { return text{known: s, masked: s} }

func unknownText(name, identity string) text {
	return text{known: "{" + name + "}", masked: hole, unknown: identity + ";"}
}

func (t text) exact() bool { return t.unknown == "" }

func (t text) plus(u text) text {
	return text{
		known: t.known + u.known, masked: t.masked + u.masked, unknown: t.unknown + u.unknown,
		parameter: t.parameter || u.parameter, secret: t.secret || u.secret,
	}
}

func (r *run) text(e *ir.Expr) text {
	t, ok := r.texts[e]
	if !ok {
		if t = r.workOut(e); len(t.known)+len(t.unknown) > longestText {
			t = unknownText("…", e.Pos.String())
		}
		r.texts[e] = t
	}
	return t
}

func isText(e *ir.Expr) bool { return e.Type.Kind == types.String || e.Type.Kind == types.Path }

func (r *run) workOut(e *ir.Expr) text {
	switch {
	case e.Op == ir.Read:
		return r.variableText(e.Ref)
	case e.Op == ir.Literal && isText(e) && !e.Value.Null:
		return knownText(e.Value.Str)
	case e.Op == ir.Literal && e.Type.Kind == types.Int && !e.Value.Null:
		return knownText(strconv.FormatInt(e.Value.Int, 10))
	case e.Op == ir.Add && isText(e):
		return r.text(e.Args[0]).plus(r.text(e.Args[1]))
	case e.Op == ir.Convert && (isText(e) && isText(e.Args[0]) || e.Type.Kind == e.Args[0].Type.Kind):
		t := r.text(e.Args[0])
		if e.Type.Kind == types.Path && e.Args[0].Type.Kind == types.String && !filepath.IsAbs(t.known) && !strings.HasPrefix(t.masked, hole) {
			t = knownText(filepath.Dir(r.absolute(e.Pos.File)) + string(filepath.Separator)).plus(t)
		}
		return t
	case e.Op == ir.Coalesce && r.text(e.Args[0]).exact():
		return r.text(e.Args[0])
	case e.Op == ir.Call && e.Name == "string" && len(e.Args) == 1 && (e.Args[0].Op == ir.Read || e.Args[0].Op == ir.Literal):
		return r.text(e.Args[0])
	case e.Op == ir.System && e.Name == "package":
		return knownText(r.IR.Name)
	case e.Op == ir.Field:
		return unknownText(e.Name, e.Name+" of "+r.text(e.Args[0]).unknown)
	}
	return unknownText("…", e.Pos.String())
}

// variableText takes a parameter at its argument or its default, and a variable that no step assigns at its first value.
func (r *run) variableText(ref ir.Ref) text {
	t := unknownText(ref.Name, ref.Scope+"/"+ref.Name)
	v := r.variables[ref]
	argument, given := r.arguments[ref.Name]
	switch {
	case v == nil || r.assigned[ref]:
		return t
	case v.Role == ir.Param && given:
		t = argument
	case v.Role == ir.Item:
		if list := r.steps[ref.Scope].Loop; list.Op == ir.Call && list.Name == "files" && len(list.Args) == 2 {
			listed := r.text(list.Args[0]).plus(knownText(string(filepath.Separator))).plus(r.text(list.Args[1]))
			t.known, t.pattern = listed.known, listed.exact()
		}
	case v.Value != nil:
		if value := r.text(v.Value); value.known != "{…}" {
			t = value
		}
	}
	if t.parameter = t.parameter || v.Role == ir.Param; isSecret(v.Type) {
		t.masked, t.secret = hole, true
	}
	return t
}

// absolute takes a file as an ir.Pos names it.
func (u *unit) absolute(file string) string {
	if file = filepath.FromSlash(file); filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(filepath.Dir(u.Path), file)
}

// constant is the spec.Evaluator of what a kind's Lineage sees.
func (r *run) constant(e *ir.Expr) (types.Value, error) {
	switch {
	case e.Op == ir.Literal:
		return e.Value, nil
	case isText(e):
		if t := r.text(e); t.exact() && !t.secret {
			return types.Value{Str: t.known}, nil
		}
	case e.Op == ir.Convert && e.Type.Kind == e.Args[0].Type.Kind:
		return r.constant(e.Args[0])
	case e.Op == ir.Read:
		_, given := r.arguments[e.Ref.Name]
		if v := r.variables[e.Ref]; v != nil && v.Value != nil && !given && !r.assigned[e.Ref] && v.Value.Op == ir.Literal {
			return v.Value.Value, nil
		}
	case e.Op == ir.List:
		var list types.Value
		for _, arg := range e.Args {
			if arg.Type.Kind == types.List {
				return types.Value{}, spec.ErrUnknown
			}
			item, err := r.constant(arg)
			if err != nil {
				return types.Value{}, err
			}
			list.Items = append(list.Items, item)
		}
		return list, nil
	}
	return types.Value{}, spec.ErrUnknown
}
