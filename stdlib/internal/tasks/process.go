package tasks

import (
	"context"
	"os/exec"
	"runtime"
	"time"
)

// grace is how long processes have to end when asked, and how long pipes are read once
// the program has ended.
const grace = 2 * time.Second

// runInGroup runs a command that was made with ctx. If ctx ends, the program and all that
// it started are asked to end, and after the grace are killed.
func runInGroup(ctx context.Context, cmd *exec.Cmd) error {
	// Linux sends the parent-death signal when the starting thread ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd.Cancel = nil // it would kill at once, and the program alone
	cmd.WaitDelay = grace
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
	}
	return err
}

func endGroup(group processGroup, exited <-chan struct{}) {
	group.askToEnd()
	deadline := time.Now().Add(grace)
	select {
	case <-exited:
	case <-time.After(grace):
	}
	for group.alive() {
		if time.Now().After(deadline) {
			group.kill()
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
