package filetasks

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

type zipProperties struct {
	selection
	To spec.Path `is:"target" doc:"The archive to write."`
	replacing
}

func (t *zipProperties) Validate(v plugin.Validation) error {
	return validateConversion(v, t.Path, t.To)
}

func validateConversion(v plugin.Validation, from, to spec.Path) error {
	v.Makes(plugin.FilesAt(to))
	return errors.Join(need(v, from), v.CanCreate(to))
}

// writeOne plans the one file that a task makes of another.
func writeOne(c plugin.TaskContext, from, to spec.Path, r replacing, mode fs.FileMode, fill func(io.Writer) error) error {
	path := filepath.Clean(string(to))
	if !isFolder(string(from)) && holds(string(from), path) {
		return plugin.Errorf(codeFile, "%s would replace the file that it is made from; give to another path", c.Show(to))
	}
	p, err := newPlan(c, filepath.Dir(path), r)
	if err != nil {
		return err
	}
	return p.write(path, mode, time.Time{}, fill)
}

func (t *zipProperties) run(c plugin.TaskContext) error {
	items, err := t.list(c)
	if err != nil {
		return err
	}
	// An earlier run's archive may be in the folder.
	items = slices.DeleteFunc(items, func(it item) bool {
		return it.folder && it.name == "." || it.path == filepath.Clean(string(t.To))
	})
	return writeOne(c, t.Path, t.To, t.replacing, 0o666, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, it := range items {
			if err := addToZip(c, archive, it); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func addToZip(c plugin.Context, archive *zip.Writer, it item) error {
	name := filepath.ToSlash(it.name)
	if name == "." {
		name = filepath.Base(it.path)
	}
	if it.folder {
		header := &zip.FileHeader{Name: name + "/", Modified: time.Now().UTC()}
		header.SetMode(fs.ModeDir | 0o755)
		_, err := archive.CreateHeader(header)
		return err
	}
	return readFile(c, it.path, func(file *os.File, info fs.FileInfo) error {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime().UTC()}
		header.SetMode(info.Mode())
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = pour(c, w, file)
		}
		return err
	})
}

type gzipProperties struct {
	Path spec.Path  `doc:"The file to compress."`
	To   *spec.Path `is:"target" doc:"The file to write; by default path with .gz added."`
	replacing
}

func (*gzipProperties) mistakes(knowledge) mistake.List { return nil }

func (t *gzipProperties) target() spec.Path {
	if t.To != nil {
		return *t.To
	}
	return t.Path + ".gz"
}

func (t *gzipProperties) Validate(v plugin.Validation) error {
	return validateConversion(v, t.Path, t.target())
}

func (t *gzipProperties) run(c plugin.TaskContext) error {
	return readFile(c, string(t.Path), func(file *os.File, info fs.FileInfo) error {
		return writeOne(c, t.Path, t.target(), t.replacing, info.Mode(), func(w io.Writer) error {
			compressed := gzip.NewWriter(w)
			if _, err := pour(c, compressed, file); err != nil {
				return err
			}
			return compressed.Close()
		})
	})
}
