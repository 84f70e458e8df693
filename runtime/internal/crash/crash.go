// Package crash lets a test kill the process at a named point of the commit sequence.
package crash

import (
	"os"
	"strconv"
	"strings"
	"sync/atomic"
)

// PKG_CRASH_AT is "point" or "point:n", for the nth time that the point is passed.
var (
	wanted, times, _ = strings.Cut(os.Getenv("PKG_CRASH_AT"), ":")
	passed           atomic.Int64
)

// Point kills the process, with no cleaning up, if PKG_CRASH_AT names this point.
func Point(name string) {
	if name != wanted {
		return
	}
	if n, _ := strconv.ParseInt(times, 10, 64); passed.Add(1) < n {
		return
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Kill() == nil {
		select {}
	}
}
