//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// processGroup is the ID of a program's group. Signalling it fails only once it is empty,
// or beyond our rights; neither leaves anything to do.
type processGroup int

func startGroup(cmd *exec.Cmd) (processGroup, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return processGroup(cmd.Process.Pid), nil
}

func (g processGroup) askToEnd()   { _ = syscall.Kill(-int(g), syscall.SIGTERM) }
func (g processGroup) kill()       { _ = syscall.Kill(-int(g), syscall.SIGKILL) }
func (g processGroup) alive() bool { return syscall.Kill(-int(g), 0) == nil }
func (processGroup) release()      {}
