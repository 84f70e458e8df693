// Package whole writes a file so that it holds the old content or the new, and never a part.
package whole

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write replaces or creates a file. One that is there keeps its mode, and a link stays a link.
// The error does not repeat the path.
func Write(path string, data []byte) error {
	err := write(path, data)
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	}
	return err
}

func write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	old, absent := os.Stat(path)
	if absent == nil {
		if mode = old.Mode(); !mode.IsRegular() {
			return errors.New("it is not a regular file")
		}
	}
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text()+".pkgtmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && absent == nil {
		keepOwner(file, old)
		err = file.Chmod(mode) // the umask has narrowed it
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = robustio.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}
