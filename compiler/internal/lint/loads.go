package lint

import (
	"slices"

	"pkgflow/compiler/ir"
)

// checkTransaction passes over a package whose one step would commit as a whole in any case.
func (l *linter) checkTransaction() {
	given := ir.Find(l.Root.Options, "transaction")
	if given == nil || given.Value.Op != ir.Connect {
		return
	}
	if steps := l.Root.Steps; len(steps) > 1 || len(steps) == 1 && len(steps[0].Steps) > 0 {
		l.warnf(packageTransaction, l.nameAt(given.Pos), "move it to a sequence of just the steps that must commit together",
			"this transaction stays open for the whole run, and a failure undoes every step")
	}
}

func (l *linter) checkLogging() {
	for _, u := range l.uses {
		if u.database == nil || !u.database.LogsMinimally {
			continue
		}
		drawbacks := u.FullyLogged
		for _, borrowed := range u.kind.Borrows {
			drawbacks = slices.Concat(drawbacks, l.Catalog.Kind(borrowed.Class, borrowed.Kind).Traits(u.Instance, literal).FullyLogged)
		}
		for _, d := range drawbacks {
			if given := ir.Find(u.Properties, d.Property); given != nil {
				l.warnf(fullyLogged, l.nameAt(given.Pos), d.Remedy, "%s", d.Problem)
			}
		}
	}
}
