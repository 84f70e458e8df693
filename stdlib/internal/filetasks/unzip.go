package filetasks

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/charmap"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

type unzipProperties struct {
	Path    spec.Path `doc:"The archive."`
	To      spec.Path `doc:"The folder to unpack it into."`
	Pattern *string   `doc:"Unpacks only the files that match, as in \"**/*.csv\"."`
	replacing
	limits
	MaxFiles int64 `default:"100000" min:"1" doc:"The most files and folders that the archive may unpack to."`
}

func (t *unzipProperties) mistakes(known knowledge) mistake.List {
	return patternMistakes(t.Pattern, known)
}

func (t *unzipProperties) Validate(v plugin.Validation) error {
	v.Makes(plugin.FilesAt(t.To))
	return errors.Join(need(v, t.Path), canFill(v, t.To))
}

// member is an entry of an archive, under a name that stays inside the target folder.
type member struct {
	*zip.File
	name   string
	folder bool
}

func (t *unzipProperties) run(c plugin.TaskContext) error {
	return damaged(c, c.Show(t.Path), "zip", readFile(c, string(t.Path), func(file *os.File, info fs.FileInfo) error {
		archive, err := zip.NewReader(file, info.Size())
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
			return err
		}
		members, err := t.members(c, archive)
		if err != nil {
			return err
		}
		if err := t.checkLimits(c, members, info.Size()); err != nil {
			return err
		}
		return t.extract(c, members)
	}))
}

func (t *unzipProperties) members(c plugin.Context, archive *zip.Reader) (members []member, _ error) {
	isFolder := map[string]bool{".": true}
	for _, file := range archive.File {
		// The format's own encoding is code page 437, and some Windows tools write backslashes.
		name := strings.ReplaceAll(file.Name, `\`, "/")
		if !utf8.ValidString(name) {
			name, _ = charmap.CodePage437.NewDecoder().String(name) // it maps every byte
		}
		m := member{file, path.Clean(name), strings.HasSuffix(name, "/") || file.Mode().IsDir()}
		why := m.unsafe(name)
		if why == "" && t.Pattern != nil && (m.folder || !doublestar.MatchUnvalidated(globOf(*t.Pattern), m.name)) {
			continue
		}
		if why == "" {
			why = m.unreadable(isFolder)
		}
		if why != "" {
			return nil, plugin.Errorf(codeArchive, "%s is refused, because %q in it %s; ask its sender for another", c.Show(t.Path), name, why)
		}
		members = append(members, m)
	}
	return members, nil
}

func (m member) unsafe(written string) (why string) {
	switch {
	case !filepath.IsLocal(filepath.FromSlash(m.name)), slices.Contains(strings.Split(written, "/"), ".."), strings.Index(written, ":") == 1:
		return "leads out of the folder"
	case strings.ContainsFunc(written, unicode.IsControl), slices.ContainsFunc(strings.Split(written, "/"), isTemporary):
		return "is not a usable name"
	case m.Mode().Type()&^fs.ModeDir != 0:
		return "is a link or a device"
	}
	return ""
}

// unreadable also notes in isFolder the names that the member takes.
func (m member) unreadable(isFolder map[string]bool) (why string) {
	const encrypted = 1
	switch {
	case m.Flags&encrypted != 0:
		return "is protected by a password"
	case m.Method != zip.Store && m.Method != zip.Deflate:
		return fmt.Sprintf("is packed with method %d, and only Deflate can be read", m.Method)
	}
	for name, folder := m.name, m.folder; ; name, folder = path.Dir(name), true {
		was, taken := isFolder[name]
		switch {
		case taken && was && folder:
			return ""
		case taken:
			return "has the name of another entry"
		}
		isFolder[name] = folder
	}
}

// checkLimits may trust the stated sizes, since archive/zip reads no further than they say.
func (t *unzipProperties) checkLimits(c plugin.Context, members []member, packed int64) error {
	if int64(len(members)) > t.MaxFiles {
		return plugin.Errorf(codeLimit, "%s holds %d files, but max_files is %d; raise it if you trust the archive", c.Show(t.Path), len(members), t.MaxFiles)
	}
	most, refusal := t.most(c.Show(t.Path), packed)
	left := uint64(most)
	for _, m := range members {
		if m.UncompressedSize64 > left {
			return refusal
		}
		left -= m.UncompressedSize64
	}
	return nil
}

func (t *unzipProperties) extract(c plugin.TaskContext, members []member) error {
	root := filepath.Clean(string(t.To))
	p, err := newPlan(c, root, t.replacing)
	if err != nil {
		return err
	}
	if err := p.makeFolder(root); err != nil {
		return err
	}
	for _, m := range members {
		to := filepath.Join(root, filepath.FromSlash(m.name))
		for above := to; above != root; above = filepath.Dir(above) {
			if isLink(above) {
				return plugin.Errorf(codeArchive, "%s is a link, through which %s could write outside %s; unpack it into another folder",
					show(c, above), c.Show(t.Path), c.Show(t.To))
			}
		}
		if m.folder {
			err = p.makeFolder(to)
		} else {
			err = p.write(to, 0o666|m.Mode()&0o111, m.Modified, func(w io.Writer) error { return m.pourInto(c, w) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m member) pourInto(c plugin.Context, w io.Writer) error {
	contents, err := m.Open()
	if err != nil {
		return err
	}
	defer contents.Close()
	_, err = pour(c, w, contents)
	return err
}
