package program

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// processGroup is a console process group, which takes Ctrl-Break, and a job object, which
// holds the program's descendants.
type processGroup struct {
	id  uint32
	job windows.Handle
}

func startGroup(cmd *exec.Cmd) (processGroup, error) {
	extension := strings.ToLower(filepath.Ext(cmd.Path))
	if (extension == ".bat" || extension == ".cmd") && strings.ContainsAny(strings.Join(cmd.Args[1:], ""), "\"%!^&|<>()\r\n") {
		return processGroup{}, errors.New(`cmd.exe would read one of " % ! ^ & | < > ( ) or a line break in a batch file's arguments as a command; pass that value in env`)
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return processGroup{}, fmt.Errorf("making a job object: %w", err)
	}
	group := processGroup{job: job}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		group.release()
		return processGroup{}, err
	}
	group.id = uint32(cmd.Process.Pid)
	// This fails if the program has already ended. Outside the job, Wait still kills it.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return group, nil
}

// askToEnd has no effect where there is no console, as in a service.
func (g processGroup) askToEnd() {
	_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, g.id)
}

// alive does not ask, so the job always has its full grace.
func (processGroup) alive() bool { return true }

func (g processGroup) kill()    { _ = windows.TerminateJobObject(g.job, 1) }
func (g processGroup) release() { _ = windows.CloseHandle(g.job) }
