package tasks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// The values of event.code.
const (
	codeStart  = "exec-start"
	codeExit   = "exec-exit"
	codeOutput = "exec-output"
)

type execProperties struct {
	spec.Secrecy
	Command []string          `is:"required,secret" doc:"The program and its arguments, which no shell reads. A bare name is looked up on PATH; a relative path starts at the package's folder."`
	Env     map[string]string `is:"secret" doc:"Variables to add to the program's environment."`
	Stdin   *string           `is:"secret" doc:"The program's standard input; by default it is empty."`
	Stdout  spec.Variable     `is:"optional" doc:"A variable that takes the standard output, less its last line break, up to 16 MiB. Without one, it is logged."`
	OkCodes []int64           `default:"0" doc:"The exit codes that mean success."`
}

var execTask = plugin.NewTask(spec.Def[execProperties]{
	About: spec.About{Name: "exec", Doc: "Runs a program in the package's folder."},
	Check: checkExec,
}, runExec)

const commandRemedy = `write command = ["program", "argument"]`

func checkExec(p *execProperties, c spec.Checker) {
	if c.Known("command") && !p.namesProgram() {
		c.Errorf("command", commandRemedy, "the command names no program")
	}
	if c.Known("ok_codes") && len(p.OkCodes) == 0 {
		c.Errorf("ok_codes", "list at least one, as in ok_codes = [0]", "with no exit code that means success, the task always fails")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		if name == "" || strings.Contains(name, "=") {
			c.Errorf("env", "use a name that is not empty and has no =", "%q cannot name an environment variable", name)
		}
	}
	if p.Stdout.Ref.Name != "" && len(p.Secrets()) > 0 && !p.Stdout.Type.Secret {
		c.Errorf("stdout", "declare "+p.Stdout.Ref.Name+" as a secret",
			"the program is given a secret, so its output could hold one, but %s is of type %s", p.Stdout.Ref.Name, p.Stdout.Type)
	}
}

func (p *execProperties) namesProgram() bool { return len(p.Command) > 0 && p.Command[0] != "" }

func runExec(c plugin.TaskContext, p *execProperties) error {
	if !p.namesProgram() {
		return plugin.Errorf(codeStart, "the command names no program; %s", commandRemedy)
	}
	ctx, stop := context.WithCancel(c)
	defer stop()
	secrets := newMask(c, p.Secrets())
	stdout, stderr := &lineLog{task: c, secrets: secrets}, &lineLog{task: c, secrets: secrets}
	captured := &capture{overflow: stop}

	cmd := p.command(ctx, c.Dir())
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if p.Stdout.Ref.Name != "" {
		cmd.Stdout = captured
	}
	err := runInGroup(ctx, cmd)
	stdout.flush()
	stderr.flush()

	program := secrets.hide(p.Command[0])
	switch {
	case c.Err() != nil:
		return context.Cause(c)
	case captured.overflowed:
		return plugin.Errorf(codeOutput, "%s wrote more than the %d MiB that `stdout` takes; have it write to a file", program, maxCaptured>>20)
	case cmd.ProcessState == nil:
		return plugin.Errorf(codeStart, "cannot start %s: %s", program, secrets.hide(startFailure(p.Command[0], err)))
	case !cmd.ProcessState.Exited():
		return plugin.Errorf(codeExit, "%s was ended by a %s%s", program, cmd.ProcessState, stderr.tail())
	case !slices.Contains(p.OkCodes, int64(cmd.ProcessState.ExitCode())):
		return plugin.Errorf(codeExit, "%s exited with code %d, which is not in ok_codes%s", program, cmd.ProcessState.ExitCode(), stderr.tail())
	case errors.Is(err, exec.ErrWaitDelay):
		c.Log(event.Warn, program+" has ended, but left a process that holds its input or output; what that writes is lost unless it is redirected")
	}
	if p.Stdout.Ref.Name == "" {
		return nil
	}
	value, err := captured.value(p.Stdout.Type)
	if err != nil {
		return plugin.Errorf(codeOutput, "the output of %s does not fit %s: %w", program, p.Stdout.Ref.Name, err)
	}
	c.Assign(p.Stdout.Ref, value)
	return nil
}

func (p *execProperties) command(ctx context.Context, dir string) *exec.Cmd {
	program := p.Command[0]
	if !filepath.IsAbs(program) && filepath.Base(program) != program {
		program = filepath.Join(dir, program)
	}
	cmd := exec.CommandContext(ctx, program, p.Command[1:]...)
	cmd.Dir = dir
	cmd.Env = cmd.Environ()
	for name, value := range p.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if p.Stdin != nil {
		cmd.Stdin = strings.NewReader(*p.Stdin)
	}
	return cmd
}

func startFailure(program string, err error) string {
	cause, isPath := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound) && strings.Contains(program, " "):
		return "no such program is on PATH, and no shell splits the words; " + commandRemedy
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Sprintf(`it is not on PATH; install it, or give its path, such as "./%s" for the package's folder`, program)
	case isPath:
		return fmt.Sprintf("%v; check that %s is a program that this user may run", cause.Err, cause.Path)
	}
	return err.Error()
}
