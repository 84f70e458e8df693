package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

type upload struct {
	remote
	Path     spec.Path `doc:"The file on this machine or, with a pattern, the folder."`
	To       *string   `doc:"The path of the copy on the server."`
	ToFolder *string   `doc:"The folder on the server in which the copies keep their names."`
	copying
}

var uploadTask = plugin.NewTask(spec.Def[upload]{
	About: spec.About{Name: "upload", Doc: "Copies files to an SFTP or FTP server."},
	Check: func(u *upload, c spec.Checker) {
		paths := map[string]string{}
		if u.To != nil {
			paths["to"] = *u.To
		} else if u.ToFolder != nil {
			paths["to_folder"] = *u.ToFolder
		}
		u.check(c, paths)
	},
}, func(c plugin.TaskContext, u *upload) error {
	sources, err := u.sources()
	if err != nil {
		return err
	}
	paths := make([]string, len(sources))
	err = u.visit(c, nil, func(s session) error {
		if err := s.makeFolders(u.folder()); err != nil {
			return err
		}
		for i, source := range sources {
			paths[i] = source.path
			plugin.ReadsFile(c, spec.Path(source.path))
			u.touch(c, source.target, true)
			if err := u.copy(c, s, source); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && u.Move {
		err = removeSent(sources)
	}
	if err == nil {
		u.report(c, "uploaded", paths)
	}
	return err
})

// Validate checks the files on this machine.
func (u *upload) Validate(plugin.Validation) error {
	_, err := u.sources()
	if coded, ok := errors.AsType[*plugin.Error](err); ok && coded.Code == codeMissing {
		err = plugin.Lacks(plugin.Need{File: u.Path}, err)
	}
	return err
}

// localFile is a file as it was before it was sent.
type localFile struct {
	path, target string
	info         fs.FileInfo
}

func (u *upload) folder() string {
	if u.To != nil {
		return path.Dir(*u.To)
	}
	return *u.ToFolder
}

func (u *upload) target(source string) (string, error) {
	if u.To != nil {
		_, name := path.Split(*u.To)
		return *u.To, checkName(name)
	}
	name := filepath.Base(source)
	return path.Join(*u.ToFolder, name), checkName(name)
}

func (u *upload) sources() ([]localFile, error) {
	if destination := cmp.Or(u.To, u.ToFolder); destination == nil {
		return nil, errNowhere
	} else if err := checkPaths(*destination); err != nil {
		return nil, err
	}
	paths, err := u.candidates()
	if err != nil {
		return nil, err
	}
	var sources []localFile
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, plugin.Errorf(codeMissing, "cannot upload %s: %w", path, errors.Unwrap(err))
		case info.Mode().IsRegular():
			target, err := u.target(path)
			if err != nil {
				return nil, err
			}
			sources = append(sources, localFile{path, target, info})
		case u.Pattern == nil:
			return nil, plugin.Errorf(codeMissing, `%s is not a file; to upload the files of a folder, add pattern = "*"`, path)
		}
	}
	return sources, nil
}

func (u *upload) candidates() ([]string, error) {
	if err := checkPattern(u.Pattern); err != nil || u.Pattern == nil {
		return []string{string(u.Path)}, err
	}
	entries, err := os.ReadDir(string(u.Path))
	if err != nil {
		return nil, plugin.Errorf(codeMissing, "cannot list the folder %s: %w", u.Path, errors.Unwrap(err))
	}
	var paths []string
	for _, e := range entries {
		if picked(*u.Pattern, e.Name()) {
			paths = append(paths, filepath.Join(string(u.Path), e.Name()))
		}
	}
	return paths, nil
}

func (u *upload) copy(c plugin.Context, s session, source localFile) error {
	target := source.target
	old, err := s.look(target)
	switch {
	case err != nil && !u.Overwrite: // a drop box may let no one look
		return err
	case old.sort == folder || old.sort == other:
		return plugin.Errorf(codeExists, "%s is a %s; give the copy another name", target, sortNames[old.sort])
	case old.sort == file && !u.Overwrite:
		return s.requireSame(target, old.size, spec.Path(source.path), target)
	}
	temporary := path.Join(u.folder(), temporaryName(c, source.path, target))
	if err = s.send(source, temporary); err == nil {
		err = s.replace(temporary, target, old.sort == file)
	}
	if err != nil {
		_ = s.remove(temporary) // it may never have been made, and the first error says more
		return fmt.Errorf("cannot upload %s as %s: %w", c.Show(spec.Path(source.path)), target, err)
	}
	return nil
}

func (s session) send(source localFile, to string) error {
	in, size, err := link.OpenFile(spec.Path(source.path))
	if err != nil {
		return err
	}
	defer in.Close()
	if err := s.put(to, in); err != nil {
		return err
	}
	if err := source.unchanged(); err != nil {
		return err
	}
	if e, err := s.stat(to); err == nil && e.sort == file && e.size != unknownSize && e.size != size {
		return fmt.Errorf("it has %d bytes, but the server kept %d; check that the server has room", size, e.size)
	}
	return nil
}

func (f localFile) unchanged() error {
	now, err := os.Stat(f.path)
	if err == nil && (now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime())) {
		return errors.New("it changed during the task; upload it once it is whole")
	}
	return err
}

func removeSent(sources []localFile) error {
	for _, source := range sources {
		err := source.unchanged()
		if err == nil {
			err = os.Remove(source.path)
		}
		if err != nil {
			return plugin.Errorf(codeFailed, "%s was uploaded, but not deleted: %w", source.path, err)
		}
	}
	return nil
}
