package publish

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteBack is only a hint: the final sync reports what goes wrong.
func startWriteBack(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}
