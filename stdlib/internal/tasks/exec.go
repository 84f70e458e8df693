package tasks

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/program"
)

// codeOutput is a value of event.code.
const codeOutput = "exec-output"

type execProperties struct {
	spec.Secrecy
	program.Program
	Folder  *spec.Path    `doc:"The folder to run it in; by default the package's."`
	Stdin   *string       `is:"secret" doc:"The program's standard input; by default it is empty."`
	Stdout  spec.Variable `is:"optional" doc:"A variable that takes the standard output, less its last line break, up to 16 MiB. Without one, it is logged."`
	OkCodes []int64       `default:"0" doc:"The exit codes that mean success."`
}

var execTask = plugin.NewTask(spec.Def[execProperties]{
	About: spec.About{Name: "exec", Doc: "Runs a program in the package's folder."},
	Check: checkExec,
}, runExec)

func checkExec(p *execProperties, c spec.Checker) {
	p.Check(c)
	if c.Known("ok_codes") && len(p.OkCodes) == 0 {
		c.Errorf("ok_codes", "list at least one, as in ok_codes = [0]", "with no exit code that means success, the task always fails")
	}
	if p.Stdout.Ref.Name != "" && len(p.Secrets()) > 0 && !p.Stdout.Type.Secret {
		c.Errorf("stdout", "declare "+p.Stdout.Ref.Name+" as a secret",
			"the program is given a secret, so its output could hold one, but %s is of type %s", p.Stdout.Ref.Name, p.Stdout.Type)
	}
}

func runExec(c plugin.TaskContext, p *execProperties) error {
	if err := p.Named(); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(c)
	defer stop()
	secrets := program.NewMask(c, p.Secrets())
	stdout, stderr := program.NewLog(c, secrets), program.NewLog(c, secrets)
	captured := &capture{overflow: stop}

	cmd := p.Cmd(ctx, c.Dir())
	if p.Folder != nil {
		cmd.Dir = string(*p.Folder)
		cmd.Env = append(cmd.Env, "PWD="+cmd.Dir)
	}
	if p.Stdin != nil {
		cmd.Stdin = strings.NewReader(*p.Stdin)
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if p.Stdout.Ref.Name != "" {
		cmd.Stdout = captured
	}
	err := program.Run(ctx, cmd)
	stdout.Flush()
	stderr.Flush()

	name, failure := secrets.Hide(p.Command[0]), p.Failure(cmd, err, p.OkCodes, stderr)
	switch {
	case c.Err() != nil:
		return context.Cause(c)
	case captured.overflowed:
		return plugin.Errorf(codeOutput, "%s wrote more than the %d MiB that `stdout` takes; have it write to a file", name, maxCaptured>>20)
	case failure != nil:
		return failure
	case errors.Is(err, exec.ErrWaitDelay):
		c.Log(event.Warn, name+" has ended, but left a process that holds its input or output; what that writes is lost unless it is redirected")
	}
	if p.Stdout.Ref.Name == "" {
		return nil
	}
	value, err := captured.value(p.Stdout.Type)
	if err != nil {
		return plugin.Errorf(codeOutput, "the output of %s does not fit %s: %w", name, p.Stdout.Ref.Name, err)
	}
	c.Assign(p.Stdout.Ref, value)
	return nil
}
