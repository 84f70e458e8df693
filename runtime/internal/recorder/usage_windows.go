package recorder

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var memoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

// memoryCounters is PROCESS_MEMORY_COUNTERS.
type memoryCounters struct {
	size, _        uint32
	peakWorkingSet uintptr
	_              [7]uintptr
}

// usage returns the CPU time and the peak memory of this process, or 0 for what Windows does not tell.
func usage() (cpu time.Duration, peak int64) {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user)
	for _, t := range []windows.Filetime{kernel, user} {
		cpu += time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100
	}
	counters := memoryCounters{size: uint32(unsafe.Sizeof(memoryCounters{}))}
	_, _, _ = memoryInfo.Call(uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), uintptr(counters.size))
	return cpu, int64(counters.peakWorkingSet)
}
