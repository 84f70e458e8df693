package transfer

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// place is the properties of a task that works on one path of a server.
type place struct {
	remote
	Path string `doc:"The path on the server."`
}

// Validate leaves the server's files alone: they may come later, or from an earlier step.
func (p *place) Validate(plugin.Validation) error { return checkPaths(p.Path) }

func (p *place) check(c spec.Checker, pattern *string) {
	checkLiterals(c, pattern, map[string]string{"path": p.Path})
}

func (p *place) run(c plugin.Context, work func(session) error) error {
	return p.visit(c, []string{p.Path}, work)
}

type listing struct {
	place
	Pattern string        `default:"*" doc:"The names to list."`
	Files   spec.Variable `is:"optional" doc:"A list<string> variable that takes the paths of the folder's files, by name."`
	Folders spec.Variable `is:"optional" doc:"One that takes the paths of its folders."`
}

var listTask = plugin.NewTask(spec.Def[listing]{
	About: spec.About{Name: "remote_list", Doc: "Lists a folder of an SFTP or FTP server."},
	Check: func(l *listing, c spec.Checker) {
		l.check(c, &l.Pattern)
		checkList(c, "files", l.Files, types.String)
		checkList(c, "folders", l.Folders, types.String)
		if !c.Given("files") && !c.Given("folders") {
			c.Errorf("", "add files = a variable, or folders", "this list goes nowhere")
		}
	},
}, func(c plugin.TaskContext, l *listing) error {
	return l.run(c, func(s session) error {
		if err := l.assign(c, s, l.Files, file); err != nil {
			return err
		}
		return l.assign(c, s, l.Folders, folder)
	})
})

func (l *listing) assign(c plugin.Context, s session, v spec.Variable, want sort) error {
	if v.Ref.Name == "" {
		return nil
	}
	paths, err := s.matching(l.Path, l.Pattern, want)
	assignList(c, v, paths)
	return err
}

type deletion struct {
	place
	Pattern *string `doc:"With one, path is a folder and each file in it that matches is deleted."`
}

var deleteTask = plugin.NewTask(spec.Def[deletion]{
	About: spec.About{Name: "remote_delete", Doc: "Deletes files on an SFTP or FTP server, if they are there."},
	Check: func(d *deletion, c spec.Checker) { d.check(c, d.Pattern) },
}, func(c plugin.TaskContext, d *deletion) error {
	return d.run(c, func(s session) error {
		paths, err := d.doomed(s)
		if err != nil {
			return err
		}
		if len(paths) == 0 {
			c.Log(event.Info, "there is nothing to delete at "+d.Path)
		}
		return s.removeFiles(paths)
	})
})

func (d *deletion) doomed(s session) ([]string, error) {
	if d.Pattern != nil {
		return s.matching(d.Path, *d.Pattern, file)
	}
	if e, err := s.look(d.Path); err != nil || e.sort == missing && !looksLikePattern(d.Path) {
		return nil, err
	}
	_, err := s.need(d.Path, file)
	return []string{d.Path}, err
}

func (s session) removeFiles(paths []string) error {
	for _, path := range paths {
		if err := s.remove(path); err != nil {
			return fmt.Errorf("cannot delete %s: %w", path, err)
		}
	}
	return nil
}

type renaming struct {
	remote
	Path      string `doc:"The file or folder on the server."`
	To        string `doc:"Its new path. Missing folders are made."`
	Overwrite bool   `default:"false" doc:"A file at the new path is replaced. Otherwise it fails the task."`
}

var renameTask = plugin.NewTask(spec.Def[renaming]{
	About: spec.About{Name: "remote_rename", Doc: "Renames or moves a file or a folder on an SFTP or FTP server."},
	Check: func(r *renaming, c spec.Checker) {
		checkLiterals(c, nil, map[string]string{"path": r.Path, "to": r.To})
	},
}, func(c plugin.TaskContext, r *renaming) error {
	return r.visit(c, []string{r.Path, r.To}, r.run)
})

// Validate leaves the server's files alone.
func (r *renaming) Validate(plugin.Validation) error { return checkPaths(r.Path, r.To) }

func (r *renaming) run(s session) error {
	source, badSource := s.look(r.Path)
	old, badTarget := s.look(r.To)
	switch err := errors.Join(badSource, badTarget); {
	case err != nil:
		return err
	case source.sort == missing:
		return plugin.Errorf(codeMissing, "there is no file or folder %s that this user may see", r.Path)
	case old.sort == folder:
		return plugin.Errorf(codeExists, "%s is a folder; give the whole new path, with the name", r.To)
	case old.sort != missing && !r.Overwrite:
		return plugin.Errorf(codeExists, "%s is there already; to replace it, write overwrite = true", r.To)
	}
	if err := s.makeFolders(path.Dir(path.Clean(r.To))); err != nil {
		return err
	}
	if err := s.replace(r.Path, r.To, old.sort != missing); err != nil {
		return fmt.Errorf("cannot rename %s to %s: %w", r.Path, r.To, err)
	}
	return nil
}

// replace renames. Where a server will not do so onto a file, that file stands aside, and
// is deleted only when the other has its place.
func (s session) replace(from, to string, occupied bool) error {
	err := s.rename(from, to)
	if err == nil || !occupied {
		return err
	}
	aside := path.Join(path.Dir(to), "."+rand.Text()[:16]+temporarySuffix)
	if s.rename(to, aside) != nil {
		return err
	}
	if err := s.rename(from, to); err != nil {
		if s.rename(aside, to) != nil {
			return fmt.Errorf("%w; the old file is now %s", err, aside)
		}
		return err
	}
	return s.remove(aside)
}

var makeFolderTask = plugin.NewTask(spec.Def[place]{
	About: spec.About{Name: "remote_make_folder", Doc: "Makes a folder, and those above it, on an SFTP or FTP server, unless it is there."},
	Check: func(p *place, c spec.Checker) { p.check(c, nil) },
}, func(c plugin.TaskContext, p *place) error {
	return p.run(c, func(s session) error { return s.makeFolders(p.Path) })
})

func (s session) makeFolders(at string) error {
	if at = path.Clean(at); at == "." || at == "/" {
		return nil
	}
	e, err := s.look(at)
	switch {
	case err != nil || e.sort == folder:
		return err
	case e.sort != missing:
		return plugin.Errorf(codeExists, "%s is a %s, where a folder is needed", at, sortNames[e.sort])
	}
	if err := s.makeFolders(path.Dir(at)); err != nil {
		return err
	}
	if err := s.makeFolder(at); err != nil {
		// A step beside this one may just have made it.
		if e, _ := s.stat(at); e.sort != folder {
			return fmt.Errorf("cannot make the folder %s: %w", at, err)
		}
	}
	return nil
}

var removeFolderTask = plugin.NewTask(spec.Def[place]{
	About: spec.About{Name: "remote_remove_folder", Doc: "Removes an empty folder on an SFTP or FTP server, if it is there."},
	Check: func(p *place, c spec.Checker) { p.check(c, nil) },
}, func(c plugin.TaskContext, p *place) error {
	return p.run(c, func(s session) error {
		e, err := s.look(p.Path)
		switch {
		case err != nil || e.sort == missing:
			return err
		case e.sort != folder:
			return plugin.Errorf(codeMissing, "%s is not a folder; delete it with remote_delete", p.Path)
		}
		if err := s.removeFolder(p.Path); err != nil {
			return fmt.Errorf("cannot remove the folder %s: %w; it must be empty, and this user's to remove", p.Path, err)
		}
		return nil
	})
})
