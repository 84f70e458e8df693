package tester

import (
	"errors"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// The kinds and functions that stand in the IR of a test. No package can spell them.
const (
	idleKind    = "test idle"
	refusalKind = "test refusal"
	tapKind     = "test tap"
	readPath    = "test read"
	writePath   = "test write"
	copyPath    = "test copy"
)

type idle struct{}

func (i idle) NewReader(plugin.Output) (plugin.Reader, error)          { return i, nil }
func (idle) Claim() (bool, error)                                      { return false, nil }
func (idle) Read() error                                               { return nil }
func (idle) Process(*vec.Batch) error                                  { return nil }
func (i idleSink) NewWorker(int, plugin.Output) (plugin.Worker, error) { return idle(i), nil }

type idleSink struct{}

type refusalProperties struct {
	Reasons []string `doc:"Why the step may not run."`
}

func (t *trial) extensions() []plugin.Extension {
	nothing := spec.Def[idle]{About: spec.About{Name: idleKind}}
	return []plugin.Extension{
		plugin.NewTask(nothing, func(plugin.TaskContext, *idle) error { return nil }),
		plugin.NewSource(nothing, func(plugin.Flow, *idle) (plugin.Source, error) { return idle{}, nil }),
		plugin.NewDestination(nothing, func(plugin.Flow, *idle) (plugin.Transform, error) { return idleSink{}, nil }),
		plugin.NewDestination(spec.Def[tapProperties]{About: spec.About{Name: tapKind}}, t.openCapture),
		plugin.NewTask(spec.Def[refusalProperties]{About: spec.About{Name: refusalKind}}, func(_ plugin.TaskContext, p *refusalProperties) error {
			t.mutex.Lock()
			defer t.mutex.Unlock()
			t.refusals = append(t.refusals, p.Reasons...)
			return errors.New("the test does not allow this step")
		}),
		pathFunction(readPath, t.forReading),
		pathFunction(writePath, func(path string) (string, error) { return t.shadow(path), nil }),
		pathFunction(copyPath, t.copied),
	}
}

func pathFunction(name string, redirect func(string) (string, error)) plugin.Extension {
	declared := spec.Function{Name: name, Params: []spec.Param{{Name: "path"}}, Result: types.Of(types.Path), Varies: spec.PerStep}
	return plugin.NewFunction(declared, func(plugin.Call) (plugin.Kernel, error) {
		return func(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
			for _, i := range rows {
				path, err := redirect(args[0].Strs[i])
				if out.SetCopy(i, path); err != nil {
					faults.Add(i, "file", err.Error())
				}
			}
		}, nil
	})
}
