package publish

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	goruntime "runtime"
	"sync"
	"syscall"

	"pkgflow/runtime/internal/crash"
)

// syncer syncs a file while it is written, which leaves little for the last sync to wait for.
type syncer struct {
	busy    sync.Mutex
	started int64 // the file's size at the start of the latest sync
	// err must be kept, for Linux tells of a failed write only once.
	err error
}

func (s *syncer) keepUp(file *os.File, size int64) {
	const leastBytes = 32 << 20 // each sync idles a core for a moment, until Go sees that it blocks
	if size-s.started < leastBytes || !crash.Synced || !s.busy.TryLock() {
		return
	}
	s.started = size
	go func() {
		defer s.busy.Unlock()
		s.err = cmp.Or(s.err, file.Sync())
	}()
}

func (s *syncer) finish(file *os.File) error {
	if !crash.Synced {
		return nil
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	return cmp.Or(s.err, file.Sync())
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
