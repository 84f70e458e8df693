package tester

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// What is not known to be harmless does not run unless the test says so. That also holds for the
// kinds that a user's program adds.
var (
	harmlessTasks        = []string{"assign", "log", "fail", "package", "sql"}
	harmlessDestinations = []string{"discard", "recordset", "profile"}
	// taskPaths are the tasks whose one file can be redirected.
	taskPaths = map[string]string{"bulk_insert": readPath, "bulk_export": writePath}
	// localConnections live in a file or in memory. Each test starts with an empty database.
	localConnections = map[string]string{"sqlite": writePath, "cache": copyPath}
)

const programKind = "process"

// confiner copies a package so that it stays inside the test's folder.
type confiner struct {
	*trial
	call string
	// own is set for the test's own steps, which do as they are written.
	own bool
	// absent are the connections that the test has neither replaced nor kept.
	absent map[ir.Ref]bool
}

func (t *trial) confine(pkg *ir.Package, call string, own bool) *ir.Package {
	c, confined := confiner{t, call, own, map[ir.Ref]bool{}}, *pkg
	confined.Root = c.step(pkg.Root)
	confined.Root.Variables = slices.Clone(confined.Root.Variables)
	for i, v := range confined.Root.Variables {
		if v.Name == ir.TestFolder && v.Role == ir.Param && v.Value == nil {
			given := *v
			given.Value, confined.Root.Variables[i] = literal(types.Path, t.ownFolder()), &given
		}
	}
	return &confined
}

func (c confiner) path(s *ir.Step, name string) string {
	return ir.JoinPath(ir.JoinPath(c.call, s.Path), name)
}

func (c confiner) treatment(s *ir.Step, name string) ir.Treatment {
	if c.own {
		return ir.Replaced
	}
	return c.test.Treatments[c.path(s, name)]
}

func (c confiner) step(original *ir.Step) *ir.Step {
	s := *original
	s.Logs, s.Connections, s.Steps, s.Handlers, s.Components = nil, c.connections(original), nil, nil, nil
	refusal := c.unreachable(&ir.Instance{Properties: s.Options})
	if s.Task != nil {
		var own string
		s.Task, own = c.task(original)
		refusal = append(refusal, nonEmpty(own)...)
		refusal = append(refusal, c.unreachable(s.Task)...)
	}
	for _, written := range original.Components {
		comp, own := c.component(original, *written)
		refusal = slices.Concat(refusal, nonEmpty(own), c.unreachable(&comp.Instance))
		s.Components = append(s.Components, comp)
		if tap := c.tap(original, written); tap != nil {
			s.Components = append(s.Components, tap)
		}
	}
	if len(refusal) > 0 {
		return refused(&s, refusal)
	}
	for _, inner := range original.Steps {
		s.Steps = append(s.Steps, c.step(inner))
	}
	for _, handler := range original.Handlers {
		s.Handlers = append(s.Handlers, c.step(handler))
	}
	return &s
}

func nonEmpty(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}

// refused returns a step that fails the test if the run gets to it.
func refused(s *ir.Step, reasons []string) *ir.Step {
	list := &ir.Expr{Op: ir.List, Type: types.ListOf(types.Of(types.String))}
	for _, reason := range reasons {
		list.Args = append(list.Args, literal(types.String, reason))
	}
	task := &ir.Step{Form: ir.Task, Name: s.Name, Path: s.Path, Pos: s.Pos, After: s.After, Task: &ir.Instance{
		Name: s.Name, Kind: refusalKind, Pos: s.Pos, Properties: []ir.Property{{Name: "reasons", Value: list}},
	}}
	for _, option := range s.Options {
		if option.Name == "enabled" || option.Name == "start" {
			task.Options = append(task.Options, option)
		}
	}
	if s.Form != ir.Root && s.Form != ir.Handler {
		return task
	}
	task.Name, task.Path, task.After = "refused", ir.JoinPath(s.Path, "refused"), nil
	s.Options = slices.DeleteFunc(slices.Clone(s.Options), func(p ir.Property) bool { return p.Name == "transaction" || p.Name == "isolation" })
	s.Steps, task.Options = []*ir.Step{task}, nil
	return s
}

func (c confiner) connections(s *ir.Step) (present []*ir.Instance) {
	for _, connection := range s.Connections {
		treatment := c.test.Treatments[c.path(s, connection.Name)]
		function, local := localConnections[connection.Kind]
		switch {
		case treatment == ir.Kept, treatment == ir.Replaced && !local:
			present = append(present, connection)
		case local && treatment != ir.Untreated:
			present = append(present, redirected(*connection, copyPath))
		case local:
			present = append(present, redirected(*connection, function))
		default:
			c.absent[ir.Ref{Scope: s.Path, Name: connection.Name}] = true
		}
	}
	return present
}

func connectionsOf(instance *ir.Instance) (used []ir.Ref) {
	for _, p := range instance.Properties {
		p.Value.Walk(func(e *ir.Expr) {
			if e.Op == ir.Connect {
				used = append(used, e.Ref)
			}
		})
	}
	return used
}

func (c confiner) unreachable(instance *ir.Instance) (reasons []string) {
	for _, ref := range connectionsOf(instance) {
		if c.absent[ref] {
			reasons = append(reasons, fmt.Sprintf("the run needs the connection %s, which a test does not open unasked; "+
				"add `replace %[1]s: KIND { … }` or, to use the real one, `keep %[1]s`", ref.Name))
		}
	}
	return reasons
}

func unasked(class ir.Class, instance *ir.Instance, path string) string {
	return fmt.Sprintf("the run got to the %s %s %s, which could act outside the test; add `replace %s`, alone or with a kind, or to let it act, `keep %[4]s`",
		instance.Kind, class, path, instance.Name)
}

func isPath(p ir.Property) bool { return p.Value != nil && p.Value.Type.Kind == types.Path }

// onlyConnects reports whether a kind's effects are on a connection, which is guarded by itself.
func onlyConnects(instance *ir.Instance) bool {
	direct := func(p ir.Property) bool { return p.Value != nil && p.Value.Op == ir.Connect }
	return slices.ContainsFunc(instance.Properties, direct) && !slices.ContainsFunc(instance.Properties, isPath)
}

func (c confiner) task(s *ir.Step) (_ *ir.Instance, refusal string) {
	task := s.Task
	switch treatment := c.treatment(s, ""); {
	case treatment == ir.Idle:
		return &ir.Instance{Name: task.Name, Kind: idleKind, Pos: task.Pos}, ""
	case treatment == ir.Kept:
	case taskPaths[task.Kind] != "":
		return redirected(*task, taskPaths[task.Kind]), ""
	case treatment != ir.Replaced && task.Kind == "sql" && opensFiles(task):
		return task, unasked(ir.ClassTask, task, c.path(s, "")) + " (its SQL opens a file, with attach or vacuum into)"
	case treatment != ir.Replaced && !slices.Contains(harmlessTasks, task.Kind) && !onlyConnects(task):
		return task, unasked(ir.ClassTask, task, c.path(s, ""))
	}
	return task, ""
}

func (c confiner) component(s *ir.Step, comp ir.Component) (_ *ir.Component, refusal string) {
	treatment := c.treatment(s, comp.Name)
	switch {
	case treatment == ir.Idle:
		comp.Instance, comp.Dynamic = ir.Instance{Name: comp.Name, Kind: idleKind, Pos: comp.Pos}, false
		return &comp, ""
	case treatment == ir.Kept:
		return &comp, ""
	case comp.Class == ir.ClassDestination:
		comp.Instance = *redirected(comp.Instance, writePath)
	default:
		comp.Instance = *redirected(comp.Instance, readPath)
	}
	unknown := comp.Class == ir.ClassDestination && !slices.Contains(harmlessDestinations, comp.Kind) &&
		!onlyConnects(&comp.Instance) && !slices.ContainsFunc(comp.Properties, isPath)
	if treatment != ir.Replaced && (unknown || comp.Kind == programKind) {
		refusal = unasked(comp.Class, &comp.Instance, c.path(s, comp.Name))
	}
	return &comp, refusal
}

// tap returns a component that keeps the rows of another, if an expectation is about them.
func (c confiner) tap(s *ir.Step, of *ir.Component) *ir.Component {
	path := c.path(s, of.Name)
	if !slices.ContainsFunc(c.test.Expectations, func(x ir.Expectation) bool {
		return x.Path == path && (x.Claim == ir.ClaimRows && !c.own || x.Claim == ir.ClaimRead && c.own)
	}) {
		return nil
	}
	tap := &ir.Component{Class: ir.ClassDestination, Outside: of.Outside, Instance: ir.Instance{
		Name: of.Name + " (expected)", Kind: tapKind, Pos: of.Pos, Properties: []ir.Property{{Name: "of", Value: literal(types.String, path)}},
	}}
	if tap.Inputs = []ir.Input{{Component: of.Name}}; of.Class == ir.ClassDestination {
		tap.Inputs, tap.Columns = of.Inputs[:1], of.Columns
	}
	tap.Outputs = of.Outputs[len(of.Outputs)-1:]
	return tap
}

// redirected passes each path of an instance through a function, once it is computed.
func redirected(instance ir.Instance, function string) *ir.Instance {
	instance.Properties = slices.Clone(instance.Properties)
	for i, p := range instance.Properties {
		if isPath(p) && p.Digest == "" {
			instance.Properties[i].Value = &ir.Expr{Op: ir.Call, Name: function, Type: p.Value.Type, Args: []*ir.Expr{p.Value}, Pos: p.Pos}
		}
	}
	return &instance
}

func literal(kind types.Kind, text string) *ir.Expr {
	return &ir.Expr{Op: ir.Literal, Type: types.Of(kind), Value: types.Value{Str: text}}
}
