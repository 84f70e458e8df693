package params

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
)

// Parse reads a parameter's text, and starts each relative path in it at a folder.
func Parse(text string, t types.Type, folder string) (types.Value, error) {
	value, err := convert.Parse(text, t)
	if err != nil && holdsSecret(t) {
		err = Unreadable(t)
	}
	if err != nil {
		return value, err
	}
	return value, anchorPaths(&value, t, folder)
}

// Unreadable is the mistake in a value that must not be repeated.
func Unreadable(t types.Type) error {
	return fmt.Errorf("cannot read the value, which is not shown, as %s; correct it (a list is a JSON array)", t)
}

func holdsSecret(t types.Type) bool {
	return t.Secret || t.Elem != nil && holdsSecret(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f types.Column) bool { return holdsSecret(f.Type) })
}

func anchorPaths(value *types.Value, t types.Type, folder string) error {
	if t.Kind == types.Path && !value.Null {
		if value.Str == "" { // usually a shell variable that was never set
			return errors.New("the path is empty; give one, or . for the folder that it would start at")
		}
		path := value.Str
		if !filepath.IsAbs(path) && filepath.VolumeName(path) == "" && !os.IsPathSeparator(path[0]) {
			path = filepath.Join(folder, path)
		}
		absolute, err := filepath.Abs(path)
		// `folder + "name"` relies on a separator at the end, which Abs drops.
		if last := string(filepath.Separator); strings.HasSuffix(filepath.FromSlash(value.Str), last) {
			absolute = strings.TrimSuffix(absolute, last) + last
		}
		value.Str = absolute
		return err
	}
	for i := range value.Items {
		item := t.Elem
		if t.Kind == types.Record {
			item = &t.Fields[i].Type
		}
		if err := anchorPaths(&value.Items[i], *item, folder); err != nil {
			return err
		}
	}
	return nil
}

const maxFileSize = 16 << 20

// ReadText returns a file's text without its byte-order mark. An error does not name the file.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, maxFileSize+1))
	}
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		return nil, cause.Err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileSize>>20)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// ReadSecret returns a file's text, less its last line break.
func ReadSecret(path string) (string, error) {
	data, err := ReadText(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the file %s: %w; check its path and its permissions", path, err)
	}
	text, ended := strings.CutSuffix(string(data), "\n")
	if ended {
		text = strings.TrimSuffix(text, "\r")
	}
	return text, nil
}
