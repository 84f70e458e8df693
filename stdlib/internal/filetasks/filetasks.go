// Package filetasks holds the tasks that work on whole files and folders: copy, move, rename,
// delete, make_folder, attributes, zip, unzip, gzip, gunzip and wait_file.
//
// A task that writes changes nothing that users see. It puts new contents in a scratch folder
// and lists renames and removals, which the runtime records and then carries out.
package filetasks

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		newTask[copyProperties]("copy", "Copies a file, a folder, or the files of a folder that match a pattern."),
		newTask[moveProperties]("move", "Moves a file, a folder, or the files of a folder that match a pattern, also to another disk."),
		newTask[renameProperties]("rename", "Gives a file or a folder another name in the same folder."),
		newTask[deleteProperties]("delete", "Deletes a file, a folder, or the files of a folder that match a pattern."),
		newTask[makeFolderProperties]("make_folder", "Makes a folder and those above it, unless it is there."),
		newTask[attributesProperties]("attributes", "Makes files read-only, or writable again."),
		newTask[zipProperties]("zip", "Packs a file, or what a folder holds, into a zip archive."),
		newTask[unzipProperties]("unzip", "Unpacks a zip archive into a folder."),
		newTask[gzipProperties]("gzip", "Compresses a file, and keeps the original."),
		newTask[gunzipProperties]("gunzip", "Decompresses a gzip file, and keeps the original."),
		newTask[waitProperties]("wait_file", "Waits until a file is there and has stopped changing."),
	}
}

// The values of event.code.
const (
	codeFile    = "file"
	codeMissing = "file-missing"
	codeExists  = "file-exists"
	codeArchive = "archive"
	codeLimit   = "archive-limit"
)

// knowledge is what both the compiler and a run know of the properties.
type knowledge interface {
	Given(property string) bool
	Known(property string) bool
}

// evaluated is the knowledge of a run, in which a property that is null is absent.
type evaluated struct{}

func (evaluated) Given(string) bool { return false }
func (evaluated) Known(string) bool { return true }

type task[P any] interface {
	*P
	plugin.Validator
	mistakes(knowledge) mistake.List
	run(plugin.TaskContext) error
}

// newTask checks literals when the package is compiled, and computed values when it runs.
func newTask[P any, T task[P]](name, doc string) plugin.Extension {
	return plugin.NewTask(spec.Def[P]{
		About: spec.About{Name: name, Doc: doc},
		Check: func(p *P, c spec.Checker) {
			T(p).mistakes(c).Report(c)
		},
	}, func(c plugin.TaskContext, p *P) error {
		if err := T(p).mistakes(evaluated{}).BareErr(mistake.Code); err != nil {
			return err
		}
		return explain(c, T(p).run(c))
	})
}

// explain gives a code and a remedy to an error of the operating system.
func explain(c plugin.Context, err error) error {
	if _, coded := errors.AsType[*plugin.Error](err); coded {
		return err
	}
	failure, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(filepath.Base(failure.Path), "*?"):
		return plugin.Errorf(codeMissing, "%s does not exist; to take many files, write their folder in `path`, and pattern = %q", show(c, failure.Path), filepath.Base(failure.Path))
	case errors.Is(err, fs.ErrNotExist):
		return plugin.Errorf(codeMissing, "%s does not exist; check the path, or test it with exists(p) first", show(c, failure.Path))
	}
	return plugin.Errorf(codeFile, "cannot %s %s: %w; check the path and its permissions", failure.Op, show(c, failure.Path), failure.Err)
}

func show(c plugin.Context, path string) string { return c.Show(spec.Path(path)) }
