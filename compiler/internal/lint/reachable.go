package lint

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
)

// checkReachable reports the step that holds the cause, and not those that only follow it.
func (l *linter) checkReachable() {
	for _, s := range l.steps {
		if l.parents[s] == nil {
			continue
		}
		if why, remedy := l.whyNever(s); why != "" {
			l.warnf(neverRuns, l.nameAt(s.Pos), remedy, "%q can never run: %s", s.Name, why)
		}
	}
}

func (l *linter) whyNever(s *ir.Step) (why, remedy string) {
	switch {
	case always(option(s, "enabled"), false):
		return "enabled is always false", "remove the step, or let a parameter enable it"
	case s.Form == ir.While && always(s.Loop, false):
		return "its condition is always false", "correct the condition, or remove the loop"
	case s.Form == ir.Foreach && unconverted(s.Loop).Op == ir.List && len(unconverted(s.Loop).Args) == 0:
		return "its list is always empty", "fill the list, or remove the loop"
	case s.Event == ir.OnChange && len(l.sets[s.Watched]) == 0 && !l.filled[s.Watched]:
		return "no step assigns " + s.Watched.Name, "watch the variable that changes, or remove the handler"
	case len(s.After) == 0:
		return "", ""
	}
	o := l.orderOf(l.parents[s])
	dead := 0
	for _, after := range s.After {
		if reason := l.whyNeverHolds(after, o.children[o.index[after.Step]]); reason != "" {
			why, dead = reason, dead+1
		}
	}
	if dead == len(s.After) || dead > 0 && !startsOnAny(s) {
		return why, "correct what it waits for, or remove the step"
	}
	contradiction := func(s *ir.Step) int { return firstInBoth(&o.of(s).succeeded, &o.of(s).failed) }
	inherited := func(after ir.Constraint) bool { return contradiction(o.children[o.index[after.Step]]) >= 0 }
	if i := contradiction(s); i >= 0 && !slices.ContainsFunc(s.After, inherited) {
		return fmt.Sprintf("it needs %q both to succeed and to fail", o.children[i].Name), `add start = "any", if one of its after lines is enough`
	}
	return "", ""
}

func (l *linter) whyNeverHolds(after ir.Constraint, earlier *ir.Step) string {
	enabled := option(earlier, "enabled")
	asks := func(outcome string) bool {
		return after.When != nil && after.When.Op == ir.Outcome && after.When.Ref.Scope == earlier.Path && after.When.Name == outcome
	}
	switch {
	case always(after.When, false):
		return "its condition is always false"
	case after.Result == ir.Success && asks("failed"), after.Result == ir.Failure && asks("succeeded"):
		return fmt.Sprintf("it needs %q both to succeed and to fail", earlier.Name)
	case after.Result == ir.Failure && always(enabled, false):
		return fmt.Sprintf("%q is disabled, and so never fails", earlier.Name)
	case after.Result == ir.Success && enabled == nil && earlier.Task != nil && l.usesOf[earlier][0].Fails:
		return fmt.Sprintf("it waits for the success of %q, which always fails", earlier.Name)
	}
	return ""
}
