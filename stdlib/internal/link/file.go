package link

import (
	"errors"
	"fmt"
	"os"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// OpenFile opens a file to send. It refuses a pipe, which could block past any cancellation.
func OpenFile(path spec.Path) (*os.File, int64, error) {
	info, err := os.Stat(string(path))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, 0, fmt.Errorf("there is no file %s", path)
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s is a folder or a device; give the path of a file", path)
	}
	file, err := os.Open(string(path))
	return file, info.Size(), err
}

// NeedFile is how a step validates a file that it will send.
func NeedFile(path spec.Path) error {
	file, _, err := OpenFile(path)
	if err != nil {
		return plugin.Lacks(plugin.Need{File: path}, err)
	}
	return file.Close()
}
