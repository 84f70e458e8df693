package control

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/eval"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/plugin"
)

// view is what a frame's expressions see at one moment. It is an eval.Env.
type view struct {
	frame  *frame
	moment journal.Moment
	now    time.Time
	shared sync.Map // *ir.Expr → func() (types.Value, error)
}

func (f *frame) view() *view {
	return &view{frame: f, moment: f.runner.Journal.Moment(), now: clock()}
}

// clock stops at microseconds, the finest that PostgreSQL and MySQL store.
func clock() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// Eval evaluates an expression, and remembers the secrets that it gives.
func (v *view) Eval(e *ir.Expr) (types.Value, error) {
	value, err := eval.Value(v, e)
	if err == nil && journal.HoldsSecret(e.Type) {
		v.conceal(e, value)
	}
	return value, err
}

// Plain text does not become a secret by standing in a list with one, or by being converted.
func (v *view) conceal(e *ir.Expr, value types.Value) {
	switch {
	case e.Op == ir.List, e.Op == ir.Record, e.Op == ir.Convert:
		for _, arg := range e.Args {
			if journal.HoldsSecret(arg.Type) {
				_, _ = v.Eval(arg) // it has just succeeded
			}
		}
	case e.Op != ir.Literal:
		v.frame.runner.conceal(e.Type, value)
	}
}

func (v *view) Registry() *plugin.Registry { return v.frame.runner.Registry }
func (v *view) Now() time.Time             { return v.now }

func (v *view) Folder(pos ir.Pos) string {
	return filepath.Join(v.frame.unit.dir, filepath.FromSlash(path.Dir(pos.File)))
}

func (v *view) Once(e *ir.Expr, compute func() (types.Value, error)) (types.Value, error) {
	once, _ := v.shared.LoadOrStore(e, sync.OnceValues(compute))
	return once.(func() (types.Value, error))()
}

func (v *view) Connection(ref ir.Ref) (plugin.Connection, error) {
	c, err := v.frame.connection(ref)
	if err != nil {
		return nil, err
	}
	return c.Connection, nil
}

func (v *view) Value(e *ir.Expr) (types.Value, error) {
	switch e.Op {
	case ir.Read:
		variable, err := v.frame.variable(e.Ref)
		if err != nil {
			return types.Value{}, err
		}
		if h := v.frame.heard; h != nil {
			if value, ok := h.then[variable]; ok {
				return value, nil
			}
		}
		return variable.At(v.moment).Value, nil
	case ir.Outcome:
		return v.outcome(e.Ref.Scope, e.Name, e.Type)
	case ir.System:
		return v.frame.system(e.Name)
	default:
		return v.frame.heard.value(e.Name), nil
	}
}

func (f *frame) variable(ref ir.Ref) (*journal.Variable, error) {
	if scope := f.scope(ref.Scope); scope != nil {
		if why := scope.lacking[ref.Name]; why != nil {
			return nil, why
		}
		if variable := scope.node.Variable(ref.Name); variable != nil {
			return variable, nil
		}
	}
	return nil, fmt.Errorf("%s has no value here, because the step that declares it did not get that far", ref.Name)
}

func (v *view) outcome(step, part string, t types.Type) (types.Value, error) {
	var record journal.Record
	if container := v.frame.scope(strings.TrimSuffix(path.Dir(step), ".")); container != nil {
		node := container.node.Child(path.Base(step))
		if record = node.Record(); record.Parts[part].Secret() && node.Foreign() {
			return types.Value{}, errFetched(path.Base(step) + "." + part + " comes from")
		}
	}
	if value, ok := record.Parts[part]; ok {
		return value.Value, nil
	}
	switch {
	case part == "succeeded":
		return types.BoolValue(record.Result == event.Succeeded || record.Result == event.Disabled), nil
	case part == "failed":
		return types.BoolValue(record.Result == event.Failed), nil
	case part == "failures", strings.HasSuffix(part, ".rows"):
		return types.Value{}, nil
	case t.Nullable:
		return types.Value{Null: true}, nil
	}
	return types.Value{}, fmt.Errorf("%s.%s has no value, because that step did not run to its end; read it only after its success",
		path.Base(step), part)
}

func (f *frame) system(name string) (types.Value, error) {
	r := f.runner
	switch name {
	case "package":
		return types.Value{Str: f.unit.pkg.Name}, nil
	case "step":
		return types.Value{Str: f.path()}, nil
	case "run_id":
		return convert.Parse(r.Identity.ID, types.Of(types.UUID))
	case "lineage":
		return types.Value{Int: r.Identity.Lineage}, nil
	case "start_time":
		ticks, _ := calendar.FromTime(r.Identity.Started) // the clock is within years 1 to 9999
		return types.Value{Int: ticks}, nil
	case "machine":
		return types.Value{Str: r.Machine}, nil
	case "user":
		return types.Value{Str: r.User}, nil
	case "attempt":
		return types.Value{Int: int64(f.attempt)}, nil
	}
	return types.Value{}, fmt.Errorf("this release has no system.%s; upgrade pkgflow", name)
}
