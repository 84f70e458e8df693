package publish

import (
	"errors"
	"os"
	"path/filepath"
	goruntime "runtime"
	"syscall"

	"pkgflow/runtime/internal/crash"
)

func syncFile(file *os.File) error {
	if !crash.Synced {
		return nil
	}
	return file.Sync()
}

// syncFolder makes the name of a file outlive a loss of power. Windows has no such call, and
// some file systems refuse it.
func syncFolder(path string) error {
	if goruntime.GOOS == "windows" || !crash.Synced {
		return nil
	}
	folder, err := os.Open(filepath.Dir(path))
	if errors.Is(err, os.ErrPermission) {
		return nil // a drop folder, which can be written but not listed
	}
	if err != nil {
		return err
	}
	if err = folder.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, folder.Close())
}
