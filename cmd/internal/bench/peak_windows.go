package main

import "os"

// peakBytes is 0, as Windows keeps no such figure once a process has been waited for.
func peakBytes(*os.ProcessState) int64 { return 0 }
