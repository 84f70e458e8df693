package tester

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// ownFolder is test_folder.
func (t *trial) ownFolder() string { return filepath.Join(t.folder, "own") }

// shadow returns where the test keeps what is written to a path.
func (t *trial) shadow(path string) string {
	path = filepath.Clean(path)
	if inside, err := filepath.Rel(t.folder, path); err == nil && filepath.IsLocal(inside) {
		return path
	}
	volume := filepath.VolumeName(path)
	return filepath.Join(t.folder, "written", strings.ReplaceAll(volume, ":", ""), filepath.Join(string(filepath.Separator), path[len(volume):]))
}

// forReading prefers what the test has written. A real folder wins over its shadow, which any
// file written below it brings about.
func (t *trial) forReading(path string) (string, error) {
	written, err := os.Stat(t.shadow(path))
	real, _ := os.Stat(path)
	if err == nil && (!written.IsDir() || real == nil) {
		return t.shadow(path), nil
	}
	return path, nil
}

var copying sync.Mutex

// copied returns the shadow of a path, which starts as a copy of the file, if there is one.
func (t *trial) copied(path string) (string, error) {
	copying.Lock()
	defer copying.Unlock()
	shadow := t.shadow(path)
	if _, err := os.Stat(shadow); err == nil {
		return shadow, nil
	}
	from, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return shadow, nil
	} else if err != nil {
		return "", err
	}
	defer from.Close()
	if err := os.MkdirAll(filepath.Dir(shadow), 0o700); err != nil {
		return "", err
	}
	to, err := os.Create(shadow)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	return shadow, errors.Join(err, to.Close())
}
