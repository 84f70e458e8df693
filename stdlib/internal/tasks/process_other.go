//go:build unix && !linux

package tasks

import "syscall"

// dieWithParent does nothing, as macOS has no parent-death signal.
func dieWithParent(*syscall.SysProcAttr) {}
