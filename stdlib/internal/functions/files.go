package functions

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/plugin"
)

func fileSystem() []function {
	file := params(param("p", types.Path))
	listing := params(param("folder", types.Path), optional(text("pattern")))
	paths := checking(1, checkGlob, types.ListOf(pathType))
	return []function{
		{spec.Function{
			Name: "files", Params: listing, Infer: paths, Varies: spec.PerStep,
			Doc: "Lists a folder's files that match the pattern, sorted by name. A missing folder is an error.", Example: `baseName(files("in", "*.csv")[0]) == "a.csv"`,
		}, listingOf(false)},
		{spec.Function{
			Name: "folders", Params: listing, Infer: paths, Varies: spec.PerStep,
			Doc: "Like `files`, but lists folders.", Example: `path("in") in folders(".")`,
		}, listingOf(true)},
		{spec.Function{
			Name: "exists", Params: file, Result: boolType, Varies: spec.PerStep,
			Doc: "Tells whether a file or folder is there. Not being allowed to look is an error.", Example: `exists("in/a.csv")`,
		}, perRow(func(r *row) error {
			_, err := os.Stat(r.str(0))
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
				return unreachable(r.str(0), err)
			}
			return r.setBool(err == nil)
		})},
		{spec.Function{
			Name: "fileSize", Params: file, Result: intType, Varies: spec.PerStep,
			Doc: "Gives a file's size in bytes.", Example: `fileSize("in/a.csv") > 0`,
		}, ofFile(func(r *row, info fs.FileInfo) error {
			if info.IsDir() {
				return fmt.Errorf("%s is a folder, which has no size; sum the sizes of its files", r.str(0))
			}
			return r.setInt(info.Size())
		})},
		{spec.Function{
			Name: "fileTime", Params: file, Result: dateTimeType, Varies: spec.PerStep,
			Doc: "Gives the time in UTC at which a file or folder last changed.", Example: `year(fileTime("in/a.csv")) > 2000`,
		}, ofFile(func(r *row, info fs.FileInfo) error {
			ticks, ok := calendar.FromTime(info.ModTime())
			if !ok {
				return fmt.Errorf("the time of %s is outside the years 1 to 9999; use try(x) to get null", r.str(0))
			}
			return r.setInt(ticks)
		})},
	}
}

func unreachable(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist; check the path, or test it with exists(p) first", name)
	}
	return fmt.Errorf("cannot look at %s: %w; check the path and its permissions", name, err)
}

func ofFile(compute func(*row, fs.FileInfo) error) plugin.Binder {
	return perRow(func(r *row) error {
		info, err := os.Stat(r.str(0))
		if err != nil {
			return unreachable(r.str(0), err)
		}
		return compute(r, info)
	})
}

func checkGlob(pattern string) (string, error) {
	cleaned := path.Clean(filepath.ToSlash(pattern))
	switch {
	case pattern == "" || !doublestar.ValidatePattern(cleaned):
		return "", fmt.Errorf(`%s is not a file pattern; write one such as "*.csv", and close each [ and {`, quote(pattern))
	case !fs.ValidPath(cleaned):
		return "", fmt.Errorf("the pattern %s leads out of the folder; put that part in the folder instead", quote(pattern))
	}
	return cleaned, nil
}

func listingOf(folders bool) plugin.Binder {
	return ofFile(func(r *row, info fs.FileInfo) error {
		folder := r.str(0)
		if !info.IsDir() {
			return fmt.Errorf("%s is a file; give the folder to look in", folder)
		}
		pattern, err := checkGlob(r.strOr(1, "*"))
		if err != nil {
			return err
		}
		names, err := matching(folder, pattern, folders)
		if err != nil {
			return err
		}
		for k, name := range names {
			names[k] = filepath.Join(folder, name)
		}
		return r.setStrings(names)
	})
}

// matching lists the files, or the folders, that match: sorted, and relative to the folder.
func matching(folder, pattern string, folders bool) ([]string, error) {
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	pattern, anyCase := strings.CutPrefix(pattern, "(?i)")
	if anyCase {
		options = append(options, doublestar.WithCaseInsensitive())
	}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // a link may lead back up
	}
	var (
		names   []string
		refusal error
	)
	err := doublestar.GlobWalk(os.DirFS(folder), pattern, func(name string, entry fs.DirEntry) error {
		switch {
		case name == "." || isTemporary(path.Base(name)) || isFolder(filepath.Join(folder, name), entry) != folders:
		case !utf8.ValidString(name):
			refusal = fmt.Errorf("the name %q in %s is not UTF-8; rename the file", name, folder)
		case len(names) == maxItems:
			refusal = errTooManyItems
		default:
			names = append(names, name)
		}
		return refusal
	}, options...)
	if err != nil {
		return nil, cmp.Or(refusal, unreachable(folder, err))
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// isTemporary tells the files that a destination is still writing.
func isTemporary(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".pkgtmp")
}

// isFolder takes a broken link for a file, so that whoever reads it reports it.
func isFolder(name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
