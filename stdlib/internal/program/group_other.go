//go:build unix && !linux

package program

import "syscall"

// dieWithParent does nothing, as macOS has no parent-death signal.
func dieWithParent(*syscall.SysProcAttr) {}
