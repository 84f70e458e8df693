package publish

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"

	"pkgflow/runtime/internal/crash"
)

// undo stands beside a file during an append, so that any later run can mend a torn one.
type undo struct {
	Version int    `json:"version"`
	Temp    string `json:"temp"`
	// Size is the target's before the append; it is negative if there was none.
	Size int64 `json:"size"`
}

const undoVersion = 1

// withTarget keeps other appenders out of a file, undoes a torn append, and does some work.
func withTarget(path string, work func() error) error {
	lock, err := lockBeside(path)
	if err != nil {
		return err
	}
	defer unlock(lock)
	if err := mend(path); err != nil {
		return err
	}
	return work()
}

// tidy removes the note and the lock of an appender that was killed. The lock's file is the last of them to go.
func (f File) tidy() error {
	if !f.Append || !exists(beside(f.Path, "lock")) {
		return nil
	}
	return f.mendTarget()
}

func (f File) mendTarget() error { return f.explain(withTarget(f.Path, func() error { return nil })) }

// Each holder removes the lock's file, so a waiter must check that it has the current one.
func lockBeside(path string) (*flock.Flock, error) {
	for refusals := 0; ; {
		lock := flock.New(beside(path, "lock"), flock.SetPermissions(0o666))
		if err := lock.Lock(); err != nil {
			// Windows opens no file while its last holder is removing it.
			if refusals++; refusals > 100 || !robustio.IsEphemeralError(err) {
				return nil, err
			}
			time.Sleep(10 * time.Millisecond)
			continue
		}
		held, err := lock.Stat()
		current, gone := os.Stat(lock.Path())
		if err == nil && gone == nil && os.SameFile(held, current) {
			return lock, nil
		}
		if err = errors.Join(err, lock.Close()); err != nil {
			return nil, err
		}
	}
}

func unlock(lock *flock.Flock) {
	stays := os.Remove(lock.Path()) != nil
	_ = lock.Close() // a lock that cannot be closed goes with the process
	if stays {
		// Windows removes no open file, which also makes it safe to try now.
		_ = os.Remove(lock.Path())
	}
}

func mend(path string) error {
	note := beside(path, "undo")
	data, err := os.ReadFile(note)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// A note that is itself torn was written before the target was touched.
	var u undo
	if err == nil && json.Unmarshal(data, &u) == nil && exists(filepath.Join(filepath.Dir(path), u.Temp)) {
		err = cutBack(path, u.Size)
	}
	if err != nil {
		return err
	}
	return os.Remove(note)
}

func cutBack(path string, size int64) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.Size() <= size:
		return nil
	case size < 0:
		return os.Remove(path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), file.Sync(), file.Close())
}

func appendRows(book Book, f File) error {
	return withTarget(f.Path, func() error {
		if f.Placed && !exists(f.Temp) {
			return nil // a worker that was paused with the lock has woken, and finished
		}
		size, lead, err := f.lead()
		if err != nil {
			return err
		}
		f.Placed, f.Offset = true, max(size, 0)+int64(len(lead))
		if err := book.Put(f, true); err != nil {
			return err
		}
		note, _ := json.Marshal(undo{undoVersion, filepath.Base(f.Temp), size}) // it has only a string and numbers
		if err := extend(beside(f.Path, "undo"), bytes.NewReader(note)); err != nil {
			return err
		}
		if err := f.copyRows(lead); err != nil {
			return errors.Join(err, mend(f.Path))
		}
		crash.Point("appended")
		if err := errors.Join(os.Remove(f.Temp), syncFolder(f.Path)); err != nil {
			return err
		}
		crash.Point("append-kept")
		defer crash.Point("append-ending")
		return os.Remove(beside(f.Path, "undo"))
	})
}

// lead returns the target's size, and what must be written before the rows.
func (f File) lead() (size int64, lead []byte, err error) {
	target, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return -1, f.Header, nil
	}
	if err != nil {
		return 0, nil, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	if size, err = target.Seek(0, io.SeekEnd); err != nil || size == 0 {
		return size, f.Header, err
	}
	last := make([]byte, min(int64(len(f.LineEnd)), size))
	if _, err := target.ReadAt(last, size-int64(len(last))); err != nil || bytes.Equal(last, f.LineEnd) || f.Size == 0 {
		return size, nil, err
	}
	return size, f.Newline, nil
}

func (f File) copyRows(lead []byte) error {
	rows, err := os.Open(f.Temp)
	if err != nil {
		return err
	}
	return errors.Join(extend(f.Path, io.MultiReader(bytes.NewReader(lead), rows)), rows.Close())
}

// extend appends to a file, and syncs it and its name.
func extend(path string, data io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666) //nolint:gosec // the umask decides
	if err != nil {
		return err
	}
	_, err = io.Copy(file, data)
	return errors.Join(err, file.Sync(), file.Close(), syncFolder(path))
}
