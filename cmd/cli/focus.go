package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/params"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/run"
)

// focusFlags narrow a run to one step, or to a look at one point of a dataflow. They are pointers
// because an empty shell variable must not make the whole package run.
type focusFlags struct {
	Only    *string  `xor:"focus" placeholder:"STEP" help:"Run one step, such as files/load, inside its containers and without its predecessors."`
	Preview *string  `xor:"focus,start" placeholder:"STEP/COMPONENT" help:"Print the first rows of a component, or of COMPONENT.OUTPUT, and write nothing."`
	Var     []string `sep:"none" placeholder:"NAME=VALUE" help:"With --only or --preview: give a variable its first value, or a loop its one item. May be repeated."`
	Rows    *int     `placeholder:"N" help:"How many rows --preview prints; 10 by default."`
	Width   *int     `placeholder:"N" help:"Where --preview cuts a long value; 80 by default, and 0 for nowhere."`
}

const (
	defaultPreviewRows  = 10
	mostPreviewRows     = 100_000
	defaultPreviewWidth = 80
)

// AfterApply is kong's hook for the flags that make no sense together.
func (c *runCommand) AfterApply() error {
	switch focused := c.Only != nil || c.Preview != nil; {
	case focused && c.Validate:
		return errors.New("--validate checks the whole package; leave out --only and --preview")
	case c.Temporal != nil && (focused || c.Validate):
		return errors.New("--only, --preview and --validate stay in this process; leave out --temporal")
	case !focused && len(c.Var) > 0:
		return errors.New("--var goes with --only or --preview; a whole run takes parameters, with --set")
	case c.Preview == nil && (c.Rows != nil || c.Width != nil):
		return errors.New("--rows and --width go with --preview")
	case c.Rows != nil && (*c.Rows < 1 || *c.Rows > mostPreviewRows):
		return fmt.Errorf("--rows is from 1 to %d", mostPreviewRows)
	case c.Width != nil && *c.Width < 0:
		return errors.New("--width is 0 or more")
	}
	return nil
}

// focus narrows the options for --only, or does the whole of --preview and gives the exit code.
func (c *runCommand) focus(ctx context.Context, log *console.Console, pkg *ir.Package, o *run.Options) (code int, ended bool) {
	var point run.Point
	var err error
	switch {
	case c.Only != nil:
		o.Only = *c.Only
		point.Route, err = run.Route(pkg, o.Only)
	case c.Preview != nil:
		point, err = run.FindPoint(pkg, *c.Preview)
	default:
		return 0, false
	}
	if err == nil {
		o.Variables, err = variablesAlong(point.Route, c.Var)
	}
	switch {
	case err != nil:
		log.Refuse("start", err)
		return runUsage, true
	case c.Preview != nil:
		return c.preview(ctx, log, pkg, *o, point), true
	}
	return 0, false
}

func (c *runCommand) preview(ctx context.Context, log *console.Console, pkg *ir.Package, o run.Options, at run.Point) int {
	rows, width := defaultPreviewRows, defaultPreviewWidth
	if c.Rows != nil {
		rows = *c.Rows
	}
	if c.Width != nil {
		width = *c.Width
	}
	sample, result, err := run.Preview(ctx, pkg, o, at, rows)
	if err == nil {
		err = console.WriteSample(os.Stdout, sample, result != event.Succeeded, width)
	}
	log.Refuse("start", err)
	switch _, misused := errors.AsType[run.UsageError](err); {
	case misused:
		return runUsage
	case result == event.Cancelled:
		return runCancelled
	case err != nil || result == event.Failed:
		return runFailed
	}
	return runSucceeded
}

// variablesAlong reads the --var flags. A name is that of the innermost declaration around the step.
func variablesAlong(route []*ir.Step, flags []string) (map[ir.Ref]types.Value, error) {
	values := map[ir.Ref]types.Value{}
	for i, flag := range flags {
		name, text, ok := strings.Cut(flag, "=")
		if !ok {
			return nil, fmt.Errorf("--var number %d has no =; write --var name=value", i+1)
		}
		ref, t, err := findVariable(route, name)
		if err == nil {
			values[ref], err = params.Parse(text, t, ".")
		}
		if err != nil {
			return nil, fmt.Errorf("--var %s: %w", name, err)
		}
	}
	return values, nil
}

func findVariable(route []*ir.Step, name string) (ref ir.Ref, t types.Type, _ error) {
	var names []string
	for depth, step := range slices.Backward(route) {
		for _, v := range step.Variables {
			// A loop that is itself the step runs as it always does.
			ownItem := v.Role == ir.Item && depth == len(route)-1
			switch takes := v.Role != ir.Param && v.Role != ir.Let && !ownItem; {
			case v.Name != name && takes:
				names = append(names, v.Name)
			case v.Name != name:
			case takes:
				return ir.Ref{Scope: step.Path, Name: name}, v.Type, nil
			case v.Role == ir.Param:
				return ref, t, errors.New("it is a parameter; give it with --set")
			case ownItem:
				return ref, t, fmt.Errorf("the loop %s runs whole; to give its item, name a step inside it", step.Path)
			default:
				return ref, t, errors.New("it is a let, which is computed; give the values that it reads")
			}
		}
	}
	return ref, t, fmt.Errorf("%s sees no such variable; %s", route[len(route)-1].Path, params.Suggest(name, names))
}
