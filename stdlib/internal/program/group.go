package program

import (
	"context"
	"os/exec"
	"runtime"
	"time"
)

// Grace is how long processes have to end when asked, and how long pipes are read once
// the program has ended.
const Grace = 2 * time.Second

// Run runs a command that was made with ctx. If ctx ends, the program and all that
// it started are asked to end, and after the grace are killed.
func Run(ctx context.Context, cmd *exec.Cmd) error { return run(ctx, cmd, false) }

// RunAndSweep is Run that also ends the processes that the program leaves behind.
func RunAndSweep(ctx context.Context, cmd *exec.Cmd) error { return run(ctx, cmd, true) }

func run(ctx context.Context, cmd *exec.Cmd, sweep bool) error {
	// Linux sends the parent-death signal when the starting thread ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd.Cancel = nil // it would kill at once, and the program alone
	cmd.WaitDelay = Grace
	group, err := startGroup(cmd)
	if err != nil {
		return err
	}
	defer group.release()

	exited, ended := make(chan struct{}), make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(ended)
		endGroup(group, exited)
	})
	err = cmd.Wait()
	close(exited)
	if !spare() {
		<-ended
	} else if sweep {
		group.kill()
	}
	return err
}

func endGroup(group processGroup, exited <-chan struct{}) {
	group.askToEnd()
	deadline := time.Now().Add(Grace)
	select {
	case <-exited:
	case <-time.After(Grace):
	}
	for group.alive() {
		if time.Now().After(deadline) {
			group.kill()
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
