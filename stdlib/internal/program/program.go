// Package program runs other programs, for the exec task and the process transform.
package program

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// The values of event.code.
const (
	codeStart = "exec-start"
	codeExit  = "exec-exit"
)

const commandRemedy = `write command = ["program", "argument"]`

// Program is the properties that say what to run.
type Program struct {
	Command []string          `is:"required,secret" doc:"The program and its arguments, which no shell reads. A bare name is looked up on PATH; a relative path starts at the package's folder."`
	Env     map[string]string `is:"secret" doc:"Variables to add to the program's environment."`
}

// Check reports mistakes in the properties.
func (p *Program) Check(c spec.Checker) {
	if c.Known("command") && p.Named() != nil {
		c.Errorf("command", commandRemedy, "the command names no program")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		if name == "" || strings.Contains(name, "=") {
			c.Errorf("env", "use a name that is not empty and has no =", "%q cannot name an environment variable", name)
		}
	}
}

// Named fails if the command names no program. It must come before Cmd.
func (p *Program) Named() error {
	if len(p.Command) == 0 || p.Command[0] == "" {
		return plugin.Errorf(codeStart, "the command names no program; %s", commandRemedy)
	}
	return nil
}

// Cmd returns a command for Run.
func (p *Program) Cmd(ctx context.Context, dir string) *exec.Cmd {
	program := p.Command[0]
	// On Windows, \tools\x.exe and D:x.exe are not absolute, and yet do not start at dir.
	if !os.IsPathSeparator(program[0]) && filepath.VolumeName(program) == "" && filepath.Base(program) != program {
		program = filepath.Join(dir, program)
	}
	cmd := exec.CommandContext(ctx, program, p.Command[1:]...)
	cmd.Dir = dir
	cmd.Env = cmd.Environ()
	for name, value := range p.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Failure explains how a command ended, given what Run returned. It is nil for one of okCodes.
func (p *Program) Failure(cmd *exec.Cmd, err error, okCodes []int64, stderr *Log) error {
	name := stderr.secrets.Hide(p.Command[0])
	switch {
	case cmd.ProcessState == nil:
		return plugin.Errorf(codeStart, "cannot start %s: %s", name, stderr.secrets.Hide(startFailure(p.Command[0], err)))
	case !cmd.ProcessState.Exited():
		return plugin.Errorf(codeExit, "%s was ended by a %s%s", name, cmd.ProcessState, stderr.Tail())
	case !slices.Contains(okCodes, int64(cmd.ProcessState.ExitCode())):
		return plugin.Errorf(codeExit, "%s exited with code %d, which is not in ok_codes%s", name, cmd.ProcessState.ExitCode(), stderr.Tail())
	}
	return nil
}

// Validate looks for the program.
func (p *Program) Validate(v plugin.Validation) error {
	v.Makes(plugin.Anything)
	if err := p.Named(); err != nil {
		return err
	}
	path := p.Cmd(v, v.Dir()).Path
	_, err := exec.LookPath(path)
	if err == nil {
		return nil
	}
	err = plugin.Errorf(codeStart, "cannot start %s: %s", p.Command[0], startFailure(p.Command[0], err))
	if filepath.IsAbs(path) {
		return plugin.Lacks(plugin.Need{File: spec.Path(path)}, err)
	}
	return err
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
