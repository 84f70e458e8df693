package datafile

import (
	"errors"
	"os"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// IsStream reports whether a path is a pipe or a device, which can be read only once.
func IsStream(path spec.Path) bool {
	info, err := os.Stat(string(path))
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func need(v plugin.Validation, path spec.Path) (plugin.Need, error) {
	if IsStream(path) {
		return plugin.Need{}, plugin.NotChecked("%s is a pipe or a device", v.Show(path))
	}
	_, err := os.Stat(string(path))
	return plugin.Need{File: path, Exists: err == nil}, nil
}

// ValidateEach opens each file and gives it to inspect, which may be nil. A failure is one
// that an earlier step may put right.
func (s Source) ValidateEach(v plugin.Validation, inspect func(*Input) error) error {
	files, err := s.List(v)
	if err != nil {
		return plugin.Lacks(plugin.Need{File: s.Path}, err)
	}
	for _, f := range files {
		needed, err := need(v, f.Path)
		if err != nil {
			return err
		}
		in, err := f.Open()
		if err != nil {
			return plugin.Lacks(needed, err)
		}
		if inspect != nil {
			err = inspect(in)
		}
		if closing := in.Close(); err != nil || closing != nil {
			return plugin.Lacks(needed, errors.Join(err, closing))
		}
	}
	return nil
}

// ValidateTarget checks that a destination's file can be made. The Need is for plugin.Lacks,
// if the file cannot be appended to.
func ValidateTarget(v plugin.Validation, path spec.Path) (plugin.Need, error) {
	v.Makes(plugin.FilesAt(path))
	needed, err := need(v, path)
	if err != nil {
		return needed, err
	}
	return needed, v.CanCreate(path)
}
