//go:build unix

package whole

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner keeps root, as in a container, from taking a user's files. Others may not give a file away.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
