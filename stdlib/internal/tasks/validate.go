package tasks

import (
	"os/exec"
	"path/filepath"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

func (*assignProperties) Inert() {}
func (*logProperties) Inert()    {}
func (*failProperties) Inert()   {}
func (*discard) Inert()          {}

// Validate looks for the program.
func (p *execProperties) Validate(v plugin.Validation) error {
	v.Makes(plugin.Anything)
	if !p.namesProgram() {
		return plugin.Errorf(codeStart, "the command names no program; %s", commandRemedy)
	}
	path := p.command(v, v.Dir()).Path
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
