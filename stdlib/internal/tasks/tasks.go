// Package tasks holds the kinds that need no connection and no file format: the tasks
// assign, log, fail, package and exec, and the destination discard.
package tasks

import (
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{assignTask, logTask, failTask, packageTask, execTask, discardDestination}
}

type assignProperties struct {
	Lines spec.Assignments `doc:"The lines set variable = expression."`
}

var assignTask = plugin.NewTask(spec.Def[assignProperties]{
	About: spec.About{Name: "assign", Doc: "Sets variables as one change: every line sees the values from before the task."},
	Check: func(p *assignProperties, c spec.Checker) {
		if len(p.Lines) == 0 {
			c.Errorf("", "add a line such as `set total = 0`", "this task assigns nothing")
		}
	},
}, func(c plugin.TaskContext, p *assignProperties) error {
	values := make([]types.Value, len(p.Lines))
	for i, line := range p.Lines {
		var err error
		if values[i], err = c.Eval(line.Value); err != nil {
			return fmt.Errorf("set %s: %w", line.Name, err)
		}
	}
	for i, line := range p.Lines {
		c.Assign(line.Ref, values[i])
	}
	return nil
})

type logProperties struct {
	Message string `doc:"The text to log."`
	Level   string `default:"info" choices:"debug,info,warning,error" doc:"The message's level. A warning also visits the warning handlers; no level fails the task."`
}

var logTask = plugin.NewTask(spec.Def[logProperties]{
	About: spec.About{Name: "log", Doc: "Logs a message."},
}, func(c plugin.TaskContext, p *logProperties) error {
	c.Log(event.Level(p.Level), p.Message)
	return nil
})

type failProperties struct {
	Message string `doc:"The error's message."`
}

func (*failProperties) Traits(func(string) bool) spec.Traits {
	return spec.Traits{Fails: true}
}

var failTask = plugin.NewTask(spec.Def[failProperties]{
	About: spec.About{Name: "fail", Doc: "Fails with a message, and the code fail."},
}, func(_ plugin.TaskContext, p *failProperties) error {
	return plugin.Errorf("fail", "%s", p.Message)
})

type packageProperties struct {
	Path      spec.Path      `doc:"The child's .pkg file. If it is a literal, the call is checked and the step offers the child's outputs."`
	Arguments spec.Arguments `doc:"The lines set parameter = expression."`
}

var packageTask = plugin.NewTask(spec.Def[packageProperties]{
	About: spec.About{Name: "package", Doc: "Runs another package, and fails if that does."},
}, func(c plugin.TaskContext, p *packageProperties) error {
	return c.Call(p.Path, p.Arguments)
})
