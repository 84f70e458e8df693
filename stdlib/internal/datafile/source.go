// Package datafile is what all file formats share: choosing files, gzip and zstd by
// extension, encodings, progress and the checks of --validate.
//
// A source embeds Source in its properties. Its Check calls p.Source.Check, its Outputs give
// p.WithFileColumn(columns), and its Validate returns p.ValidateEach. It reads like this:
//
//	files, err := p.Source.Open(flow) // close it with the source
//	in, err := files.Next()           // in Claim; nil after the last file
//	in.Read(…), or in.Random(flow)    // errors already name the file and the cause
//	files.Progress()
//	batch.Origin.File = string(in.Path)
//	datafile.FillName(lastColumn, in.Name) // after batch.Reset, if p.FileColumn != nil
//
// A destination calls Create, writes in turn, and calls Finish in EndInput. Its Validate
// starts with ValidateTarget.
package datafile

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// Code is that of a failure that concerns a whole file.
const Code = "file"

// Source is the properties that say which files to read.
type Source struct {
	Path spec.Path `doc:"The file to read or, with files, the folder. A .gz or .zst file is unpacked."`
	Selection
}

// Selection is Source without its path.
type Selection struct {
	Files        *string `doc:"A pattern such as \"*.csv\" or \"*/sales_??.gz\": the files in the folder that match are read, in order of name."`
	AllowNoFiles bool    `default:"false" doc:"A pattern that matches nothing gives no rows, and is no error."`
	FileColumn   *string `is:"literal" doc:"Adds a last column of this name, which holds the name of each row's file."`
}

const patternRemedy = `write the folder in path, and here a pattern below it, such as "*.csv" or "*/*.csv"`

func checkPattern(pattern string) error {
	if strings.Contains(pattern, "**") {
		return errors.New("the pattern has **, but each level of folders needs a * of its own")
	}
	if _, err := path.Match(pattern, ""); err != nil || !fs.ValidPath(pattern) {
		return errors.New("this is not a pattern for files inside a folder")
	}
	return nil
}

// Check reports mistakes in the properties, given the source's other columns.
func (s Selection) Check(c spec.Checker, columns []types.Column) {
	if s.Files != nil {
		if err := checkPattern(*s.Files); err != nil {
			c.Errorf("files", patternRemedy, "%v", err)
		}
	}
	if c.Given("allow_no_files") && !c.Given("files") {
		c.Errorf("allow_no_files", "set files, or take it out", "allow_no_files is for a pattern, and there is none")
	}
	if s.FileColumn != nil && (*s.FileColumn == "" || types.Index(columns, *s.FileColumn) >= 0) {
		c.Errorf("file_column", "choose a name that no other column has", "%q cannot name the column of file names", *s.FileColumn)
	}
}

// WithFileColumn returns columns and, last, that of file_column if it is set.
func (s Selection) WithFileColumn(columns []types.Column) []types.Column {
	if s.FileColumn == nil {
		return columns
	}
	return append(slices.Clip(columns), types.Column{Name: *s.FileColumn, Type: types.Of(types.String)})
}

// FillName sets every cell of the file column.
func FillName(column *vec.Vector, name string) {
	for i := range column.Strs {
		column.Strs[i] = name
	}
}

// File is a file to read.
type File struct {
	Path spec.Path
	// Name is for the file column: the path below the folder, or else the base name.
	Name string
	// Shown is for messages.
	Shown string
}

// Shower is the part of a plugin.Context that names files in messages.
type Shower interface{ Show(spec.Path) string }

// List returns the files in order of name. It is empty only with allow_no_files.
func (s Source) List(c Shower) ([]File, error) {
	names, err := s.match(c)
	if err != nil {
		return nil, err
	}
	return s.named(c, names)
}

func (s Source) match(c Shower) ([]string, error) {
	if s.Files == nil {
		return nil, nil
	}
	if err := checkPattern(*s.Files); err != nil {
		return nil, plugin.Errorf("property", "files: %w; %s", err, patternRemedy)
	}
	// Unlike fs.Glob, this fails for a folder that cannot be read, whose rows would be lost.
	names, parts := []string{""}, strings.Split(*s.Files, "/")
	for level, part := range parts {
		var below []string
		for _, parent := range names {
			folder := filepath.Join(string(s.Path), parent)
			entries, err := os.ReadDir(folder)
			if err != nil {
				return nil, plugin.Errorf(Code, "%s: cannot list the folder: %w; with files, path names a folder", c.Show(spec.Path(folder)), cause(err))
			}
			for _, entry := range entries {
				name := entry.Name()
				hidden := name[0] == '.' && part[0] != '.' // as files on their way are
				if ok, _ := path.Match(part, name); ok && !hidden && isFolder(folder, entry) == (level < len(parts)-1) {
					below = append(below, path.Join(parent, name))
				}
			}
		}
		names = below
	}
	return names, nil
}

func isFolder(parent string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(filepath.Join(parent, entry.Name()))
	return err == nil && info.IsDir()
}

func (s Source) named(c Shower, names []string) ([]File, error) {
	if s.Files == nil {
		return []File{{s.Path, strings.ToValidUTF8(filepath.Base(string(s.Path)), "\ufffd"), c.Show(s.Path)}}, nil
	}
	if len(names) == 0 && !s.AllowNoFiles {
		return nil, plugin.Errorf(Code, "%s: no file matches %q; check the pattern, or set allow_no_files = true", c.Show(s.Path), *s.Files)
	}
	files := make([]File, len(names))
	for i, name := range names {
		full := spec.Path(filepath.Join(string(s.Path), name))
		files[i] = File{full, strings.ToValidUTF8(name, "\ufffd"), c.Show(full)}
	}
	return files, nil
}

// Sequence opens a source's files in turn. One goroutine uses it at a time, as Claim is.
type Sequence struct {
	flow        plugin.Flow
	left        []File
	current     *Input
	done, total int64
}

// Open lists the files. A replay gets those of the first attempt, whatever has come since.
func (s Source) Open(flow plugin.Flow) (*Sequence, error) {
	names, err := s.match(flow)
	if err != nil {
		return nil, err
	}
	if s.Files != nil {
		const version = "1"
		pinned := strings.Split(string(flow.Pin([]byte(strings.Join(append([]string{version}, names...), "\x00")))), "\x00")
		if pinned[0] != version {
			return nil, plugin.Errorf(Code, "another version of this program listed the run's files; resume it with that one")
		}
		names = pinned[1:]
	}
	q := &Sequence{flow: flow}
	if q.left, err = s.named(flow, names); err != nil {
		return nil, err
	}
	for _, f := range q.left {
		if info, err := os.Stat(string(f.Path)); err == nil { // opening it reports a failure
			q.total += info.Size()
		}
	}
	if s.Files != nil {
		flow.Note("files read", int64(len(names)))
	}
	return q, nil
}

// Next closes the last file and opens the next. It returns nil if there is none.
func (q *Sequence) Next() (_ *Input, err error) {
	if err := q.Close(); err != nil || len(q.left) == 0 {
		return nil, err
	}
	if q.current, err = q.left[0].Open(); err == nil {
		plugin.ReadsFile(q.flow, q.current.Path)
	}
	q.left = q.left[1:]
	return q.current, err
}

// Keep leaves the current file to the caller to close, for workers that read it after Next.
func (q *Sequence) Keep() {
	if q.current != nil {
		q.done, q.current = q.done+q.current.Size, nil
	}
}

// Progress tells the dataflow how many of the bytes on disk are read.
func (q *Sequence) Progress() {
	done := q.done
	if q.current != nil {
		done += q.current.raw.done.Load()
	}
	q.flow.Progress(done, max(done, q.total))
}

// Close closes the current file.
func (q *Sequence) Close() error {
	in := q.current
	if q.Keep(); in == nil {
		return nil
	}
	return in.Close()
}
