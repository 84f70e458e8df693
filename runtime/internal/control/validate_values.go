package control

import (
	"errors"
	"io/fs"
	"os"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/plugin"
)

// declare gives a frame's variables their first values, or notes why the run alone can.
func (v *validator) declare(f *frame, before *past) {
	for _, variable := range f.step.Variables {
		key := declaration{f, variable.Name}
		if variable.Role == ir.Let || v.unknown[key] != nil {
			continue
		}
		_, given := f.unit.arguments[variable.Name]
		if step, assigned := v.assignersOf(f.unit.pkg)[ir.Ref{Scope: f.step.Path, Name: variable.Name}]; assigned {
			v.unknown[key] = plugin.NotChecked("it depends on %s, which %s assigns", variable.Name, step)
		} else if !given || variable.Role != ir.Param {
			v.unknown[key] = v.whyUnknown(f, variable.Value)
		}
		if v.unknown[key] != nil {
			continue
		}
		value, err := f.firstValue(variable)
		if err == nil {
			v.conceal(variable.Type, value)
			err = f.node.Declare(variable.Name, types.Typed{Type: variable.Type, Value: value})
		}
		if err != nil {
			v.unknown[key] = plugin.NotChecked("it depends on %s, which has no value", variable.Name)
			v.judge(f, string(variable.Role)+" "+f.qualified(variable.Name), variable.Pos, v.blameFile(f, variable.Value, err), before)
		}
	}
}

func (v *validator) assignersOf(pkg *ir.Package) map[ir.Ref]string {
	if known, ok := v.assigners[pkg]; ok {
		return known
	}
	found := map[ir.Ref]string{}
	pkg.Root.Walk(func(step *ir.Step) {
		for _, ref := range targetsOf(step) {
			found[ref] = step.Path
		}
	})
	v.assigners[pkg] = found
	return found
}

func (v *validator) showParameters(f *frame, given map[string]Setting) {
	for _, p := range f.step.Variables {
		if p.Role != ir.Param {
			continue
		}
		setting, configured := given[p.Name]
		finding := Finding{Verdict: Passed, Subject: "param " + f.qualified(p.Name), Origin: setting.Origin}
		if _, set := f.unit.arguments[p.Name]; !set {
			finding.Origin = "default"
		} else if !configured {
			finding.Origin = "the call"
		}
		switch why := v.unknown[declaration{f, p.Name}]; {
		case why != nil:
			finding.Verdict, finding.Message = Unchecked, why.Error()
		case setting.Hidden || journal.HoldsSecret(p.Type):
			finding.Message = "***"
		default:
			finding.Message = convert.Format(f.node.Variable(p.Name).At(v.Journal.Moment()).Value, p.Type)
		}
		v.find(f, finding, p.Pos)
	}
}

// search returns the first error that look gives for a part of e. Shared parts are seen once.
func search(e *ir.Expr, seen map[*ir.Expr]bool, look func(*ir.Expr) error) error {
	if e == nil || seen[e] {
		return nil
	}
	seen[e] = true
	for _, arg := range e.Args {
		if err := search(arg, seen, look); err != nil {
			return err
		}
	}
	return look(e)
}

// whyUnknown returns nil for an expression that can be evaluated before the run.
func (v *validator) whyUnknown(f *frame, e *ir.Expr) error {
	return search(e, map[*ir.Expr]bool{}, func(part *ir.Expr) error {
		switch {
		case part.Op == ir.Read, part.Op == ir.Connect:
			return v.unknown[declaration{f.scope(part.Ref.Scope), part.Ref.Name}]
		case part.Op == ir.Outcome:
			return plugin.NotChecked("it depends on %s.%s, which the run gives", part.Ref.Scope, part.Name)
		case part.Op == ir.Event, part.Op == ir.System && (part.Name == "run_id" || part.Name == "lineage"):
			return plugin.NotChecked("it depends on %s.%s, which the run gives", part.Op, part.Name)
		}
		return nil
	})
}

func (v *validator) evaluate(f *frame, e *ir.Expr) (types.Value, error) {
	if why := v.whyUnknown(f, e); why != nil {
		return types.Value{}, why
	}
	value, err := f.view().Eval(e)
	return value, v.blameFile(f, e, err)
}

// blameFile marks an expression's failure as a lack, if it hands a missing path to a function.
func (v *validator) blameFile(f *frame, e *ir.Expr, failure error) error {
	if failure == nil {
		return nil
	}
	lack := search(e, map[*ir.Expr]bool{}, func(part *ir.Expr) error {
		if part.Op != ir.Call || len(part.Args) == 0 || part.Args[0].Type.Kind != types.Path {
			return nil
		}
		if path, err := f.view().Eval(part.Args[0]); err == nil && missing(path.Str) {
			return plugin.Lacks(plugin.Need{File: spec.Path(path.Str)}, failure)
		}
		return nil
	})
	if lack != nil {
		return lack
	}
	return failure
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
