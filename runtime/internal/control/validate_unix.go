//go:build unix

package control

import "golang.org/x/sys/unix"

func mayWriteIn(folder string) error { return unix.Access(folder, unix.W_OK|unix.X_OK) }
