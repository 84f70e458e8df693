//go:build unix

package recorder

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// usage returns the CPU time and the peak memory of this process.
func usage() (cpu time.Duration, peak int64) {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // only a bad argument fails
	if peak = used.Maxrss; runtime.GOOS != "darwin" {
		peak <<= 10
	}
	// On Linux, Maxrss starts at the size of the process that started this one.
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
		kibibytes, _ := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
		peak = kibibytes << 10
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), peak
}
