package logs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

type fileProperties struct {
	Path spec.Path `doc:"The file to add to. It is created if it is missing, and so are its folders."`
	filter
}

// appender adds events to a file of some size, whose lock it has.
type appender func(file *os.File, size int64, events []event.Event) error

type fileTarget struct {
	*fileProperties
	add appender
}

func fileKind(name, doc string, add appender) plugin.Extension {
	return plugin.NewLog(spec.Def[fileProperties]{
		About: spec.About{Name: name, Doc: doc},
		Check: func(p *fileProperties, c spec.Checker) { p.check(c) },
	}, func(_ plugin.Context, p *fileProperties) (plugin.LogTarget, error) {
		return fileTarget{p, add}, nil
	})
}

// Write opens the file anew each time, so it may be rotated during a run.
func (t fileTarget) Write(events []event.Event) error {
	path := string(t.Path)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder or a device; give the path of a file", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := lockedfile.Edit(path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		err = t.add(file.File, info.Size(), events)
	}
	return errors.Join(err, file.Close())
}

func (fileTarget) Close() error { return nil }

func appendLines(line func(event.Event) string) appender {
	return func(file *os.File, size int64, events []event.Event) error {
		var lines []byte
		if size > 0 {
			last, err := readAt(file, size-1, size)
			if err != nil {
				return err
			}
			if last[0] != '\n' {
				lines = append(lines, '\n')
			}
		}
		for _, e := range events {
			lines = append(append(lines, line(e)...), '\n')
		}
		_, err := file.WriteAt(lines, size)
		if err != nil {
			_ = file.Truncate(size) // if half a line stays, the next write ends it
		}
		return err
	}
}

func readAt(file *os.File, from, to int64) ([]byte, error) {
	data := make([]byte, to-from)
	_, err := file.ReadAt(data, from)
	return data, err
}
