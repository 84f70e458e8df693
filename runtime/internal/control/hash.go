package control

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/internal/journal"
)

// layout matches what moving or commenting a step changes in its IR. Inside a JSON string a
// quote is escaped, so no text of the user's can look like these keys.
var layout = regexp.MustCompile(`,"pos":\{"file":"(?:[^"\\]|\\.)*","line":\d+,"column":\d+\}|,"description":"(?:[^"\\]|\\.)*"`)

func digest(data []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(data)) }

func hashIR[T ir.Step | ir.Expr | ir.Component](part *T) string {
	data, _ := json.Marshal(part) // the IR holds nothing that JSON cannot
	return digest(layout.ReplaceAll(data, nil))
}

func remembered[T ir.Step | ir.Expr](r *Runner, part *T, hash func() string) string {
	if known, ok := r.hashes.Load(part); ok {
		return known.(string)
	}
	sum := hash()
	r.hashes.Store(part, sum)
	return sum
}

func (r *Runner) hashOfExpr(e *ir.Expr) string {
	return remembered(r, e, func() string { return hashIR(e) })
}

// hashOfStep takes a container's steps in any order: their constraints say what matters of it.
func (r *Runner) hashOfStep(step *ir.Step) string {
	if step == r.Package.Root {
		return "" // it is never a finished step of a run that goes on
	}
	return remembered(r, step, func() string {
		alone := *step
		alone.Steps, alone.Exports = nil, nil
		alone.Connections = withoutScans(step.Connections)
		sums := []string{hashIR(&alone)}
		for _, below := range step.Steps {
			sums = append(sums, r.hashOfStep(below))
		}
		slices.Sort(sums)
		return digest(fmt.Append(nil, sums))
	})
}

// origin hashes an expression with the values that it reads of variables in some roles. While
// it stays the same, a resumed run restores the result in place of computing it again.
func (v *view) origin(e *ir.Expr, roles ...ir.Role) string {
	text := bytes.NewBufferString(v.frame.runner.hashOfExpr(e))
	e.Walk(func(part *ir.Expr) {
		if part.Op != ir.Read && part.Op != ir.Outcome || journal.HoldsSecret(part.Type) {
			return
		}
		if len(roles) > 0 && !slices.Contains(roles, v.frame.roleOf(part.Ref)) {
			return
		}
		if value, err := v.Value(part); err == nil {
			text.Write(convert.EncodeJSON(value, part.Type))
			text.WriteByte(0)
		}
	})
	return digest(text.Bytes())
}

func (f *frame) roleOf(ref ir.Ref) ir.Role {
	if scope := f.scope(ref.Scope); scope != nil {
		for _, variable := range scope.step.Variables {
			if variable.Name == ref.Name {
				return variable.Role
			}
		}
	}
	return ""
}

// Edited returns the paths of the finished steps that are no longer as they were.
func (r *Runner) Edited() []string {
	steps := map[string]map[string]*ir.Step{}
	return r.Journal.Edited(func(file, path string) string {
		if steps[file] == nil {
			steps[file] = r.stepsOf(file)
		}
		if step := steps[file][path]; step != nil {
			return r.hashOfStep(step)
		}
		return ""
	})
}

func (r *Runner) stepsOf(file string) map[string]*ir.Step {
	steps, pkg := map[string]*ir.Step{}, r.Package
	if file != "" {
		pkg, _ = r.load(file) // one that no longer compiles has none of its steps
	}
	if pkg != nil {
		pkg.Root.Walk(func(step *ir.Step) { steps[step.Path] = step })
	}
	return steps
}
