package control

import (
	"context"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/internal/journal"
)

// putOff reports whether a handler must wait for a transaction around its event, and so will
// run once that has ended.
func (f *frame) putOff(ctx context.Context) bool {
	tx := f.blocker()
	if tx == nil {
		return false
	}
	f.heard.then = f.variablesRead()
	return tx.postpone(func() { _ = f.handle(context.WithoutCancel(ctx), false) }) // its failure is a warning
}

// variablesRead returns the present values of the variables around a handler, before a rollback
// or a later step changes them. Those that it assigns are left out, or it would undo such a change.
func (f *frame) variablesRead() map[*journal.Variable]types.Value {
	moment, assigned := f.runner.Journal.Moment(), assignedBy(f.step)
	values := map[*journal.Variable]types.Value{}
	for at := f.parent; at != nil; at = at.around() {
		for _, declared := range at.step.Variables {
			if v := at.node.Variable(declared.Name); v != nil && !assigned[ir.Ref{Scope: at.step.Path, Name: declared.Name}] {
				values[v] = v.At(moment).Value
			}
		}
	}
	return values
}

func assignedBy(container *ir.Step) map[ir.Ref]bool {
	assigned := map[ir.Ref]bool{}
	container.Walk(func(below *ir.Step) {
		for _, ref := range targetsOf(below) {
			assigned[ref] = true
		}
	})
	return assigned
}

// blocker returns the outermost open transaction whose database the handler may need.
func (f *frame) blocker() *transaction {
	for _, tx := range f.enclosing {
		needed := false
		f.step.Walk(func(step *ir.Step) { needed = needed || f.mayUse(step, tx) })
		if needed && tx.isOpen() {
			return tx
		}
	}
	return nil
}

func (f *frame) mayUse(step *ir.Step, tx *transaction) bool {
	// What a called package or a connection of the handler's own leads to is not known yet.
	if step.Task != nil && f.calls(step.Task) {
		return true
	}
	for _, use := range f.usesOf(step) {
		c, err := f.connection(use.ref)
		if err != nil || c.database != nil && c.database.Identity() == tx.database.Identity() {
			return true
		}
	}
	return false
}
