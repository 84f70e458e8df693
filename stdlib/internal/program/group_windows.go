package program

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processGroup is a console process group, which takes Ctrl-Break, and a job object, which
// holds the program's descendants.
type processGroup struct {
	id  uint32
	job windows.Handle
}

func startGroup(cmd *exec.Cmd) (processGroup, error) {
	if isBatchFile(cmd.Path) && strings.ContainsAny(strings.Join(cmd.Args[1:], ""), "\"%!^&|<>()\r\n") {
		return processGroup{}, errors.New(`cmd.exe would read one of " % ! ^ & | < > ( ) or a line break in a batch file's arguments as a command; pass that value in env`)
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return processGroup{}, fmt.Errorf("making a job object: %w", err)
	}
	group := processGroup{job: job}
	// Schedulers stop a run by killing it. Its programs must not run on beside their repeats in a resumed run.
	group.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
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

// isBatchFile goes by the file that will run: Start adds a missing extension, and Windows drops dots and spaces at the end.
func isBatchFile(program string) bool {
	if found, err := exec.LookPath(program); err == nil {
		program = found
	}
	extension := strings.ToLower(filepath.Ext(strings.TrimRight(program, ". ")))
	return extension == ".bat" || extension == ".cmd"
}

// limit fails only for a bad handle.
func (g processGroup) limit(flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	// The call takes a number, so the stack must not move under it.
	var pin runtime.Pinner
	pin.Pin(&limits)
	defer pin.Unpin()
	_, _ = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

// askToEnd has no effect where there is no console, as in a service.
func (g processGroup) askToEnd() {
	_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, g.id)
}

// alive does not ask, so the job always has its full grace.
func (processGroup) alive() bool { return true }

func (g processGroup) kill() { _ = windows.TerminateJobObject(g.job, 1) }

// release spares what the program leaves behind, as other systems do.
func (g processGroup) release() {
	g.limit(0)
	_ = windows.CloseHandle(g.job)
}
