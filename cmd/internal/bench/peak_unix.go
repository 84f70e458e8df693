//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakBytes is the most resident memory that an ended process had.
func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
