package rowkinds

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"pkgflow/compiler/spec"
)

const codeFile = "file"

// fileProperties say which file belongs to a row.
type fileProperties struct {
	Folder  spec.Path    `doc:"The folder that all the files are in or below."`
	File    spec.RowExpr `doc:"The row's file, from the folder."`
	MaxSize spec.Size    `default:"64MB" doc:"A larger file is a row error."`
}

// locate returns the path of a row's file. Names come from data, so none may lead out of the folder.
func (p *fileProperties) locate(name string) (spec.Path, error) {
	local := name
	if inside, err := filepath.Rel(string(p.Folder), name); err == nil && filepath.IsAbs(name) {
		local = inside
	}
	if !filepath.IsLocal(local) || filepath.Clean(local) == "." {
		return "", fmt.Errorf("%.200q names no file inside the folder; correct the name, or give a folder that holds it", name)
	}
	return spec.Path(filepath.Join(string(p.Folder), local)), nil
}

func (p *fileProperties) checkSize(shown string, size int64) error {
	if size <= int64(p.MaxSize) {
		return nil
	}
	return fmt.Errorf("%s is larger than max_size, which is %d bytes; raise that", shown, p.MaxSize)
}

// cause returns a file error without its path, which messages give in their own way.
func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
