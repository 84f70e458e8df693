package control

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/internal/journal"
)

// Probe lets a test change and watch a run. It must be safe for concurrent use.
type Probe interface {
	// Child returns the package that the task with this path calls, in place of Load.
	Child(task, file string) (*ir.Package, error)
	// Variable is told the value that a var or an output has when its container ends.
	Variable(path string, value types.Typed)
}

func (f *frame) loadChild(file string) (*ir.Package, error) {
	if probe := f.runner.Probe; probe != nil {
		return probe.Child(f.path(), file)
	}
	return f.runner.load(file)
}

func (f *frame) probeVariables() {
	if f.runner.Probe == nil || !f.scoped {
		return
	}
	moment := f.runner.Journal.Moment()
	for _, v := range f.step.Variables {
		if v.Role != ir.Var && v.Role != ir.Output || journal.HoldsSecret(v.Type) {
			continue
		}
		if held := f.node.Variable(v.Name); held != nil {
			f.runner.Probe.Variable(ir.JoinPath(f.path(), v.Name), held.At(moment))
		}
	}
}
