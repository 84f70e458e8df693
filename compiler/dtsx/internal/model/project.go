package model

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxFileSize is far above any real package, compiled scripts included.
const maxFileSize = 64 << 20

// Project is the packages of one folder or archive, and what they share.
type Project struct {
	// Folder leads there from the path that was given, with slashes.
	Folder         string
	Packages       []*File
	Connections    []*Node
	Parameters     []*Node
	Configurations []*Configuration
	Failures       []Failure

	files fs.FS
	names []string
}

// File is a package.
type File struct {
	Name string
	Root *Node
}

// Configuration is a .dtsConfig file.
type Configuration struct {
	Name     string
	Settings []Setting
}

// Failure is a file that cannot be read.
type Failure struct {
	Name string
	Err  error
}

// Open reads a .dtsx, a .dtproj, an .ispac, or a folder and those below it.
func Open(name string) ([]*Project, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, errors.New("there is no such file or folder")
	}
	if info.IsDir() {
		return openFolders(os.DirFS(name))
	}
	folder, base := os.DirFS(filepath.Dir(name)), filepath.Base(name)
	var p *Project
	switch strings.ToLower(filepath.Ext(name)) {
	case ".dtsx":
		if p, err = newProject(folder, "."); err == nil {
			p.add(base)
		}
	case ".dtproj":
		if p, err = newProject(folder, "."); err == nil {
			err = p.addListed(base)
		}
	case ".ispac":
		p, err = openArchive(name)
	default:
		err = errors.New("it is not a .dtsx, a .dtproj, an .ispac or a folder")
	}
	return []*Project{p}, err
}

func openFolders(files fs.FS) (all []*Project, _ error) {
	err := fs.WalkDir(files, ".", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		// Beside packages, bin and obj hold the designer's copies of them.
		built := slices.Contains([]string{"bin", "obj"}, strings.ToLower(entry.Name())) &&
			slices.ContainsFunc(all, func(p *Project) bool { return p.Folder == path.Dir(folder) })
		if folder != "." && (built || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		if held, err := fs.ReadDir(files, folder); err != nil || !slices.ContainsFunc(held, isPackage) {
			return err
		}
		p, err := newProject(files, folder)
		if err == nil {
			p.addAll()
			all = append(all, p)
		}
		return err
	})
	if err == nil && len(all) == 0 {
		err = errors.New("it holds no .dtsx file")
	}
	return all, err
}

func isPackage(entry fs.DirEntry) bool { return !entry.IsDir() && hasExtension(entry.Name(), ".dtsx") }

func hasExtension(name, extension string) bool { return strings.EqualFold(path.Ext(name), extension) }

func openArchive(name string) (*Project, error) {
	const maxUnpacked = 1 << 30
	archive, err := zip.OpenReader(name)
	if archive == nil { // an entry's name may be unsafe, but none is used as a path
		return nil, fmt.Errorf("it is damaged, or is not an .ispac: %w; build the project again", err)
	}
	defer archive.Close()
	var size uint64
	for _, entry := range archive.File {
		if size += min(entry.UncompressedSize64, maxUnpacked+1); size > maxUnpacked {
			return nil, errors.New("it unpacks to more than 1 GiB, the limit")
		}
	}
	p, err := newProject(archive, ".")
	if err != nil {
		return nil, err
	}
	if p.addAll(); len(p.Packages)+len(p.Failures) == 0 {
		return nil, errors.New("it holds no .dtsx file")
	}
	return p, nil
}

func newProject(files fs.FS, folder string) (*Project, error) {
	entries, err := fs.ReadDir(files, folder)
	p := &Project{Folder: folder, files: files}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			continue
		}
		switch p.names = append(p.names, name); {
		case hasExtension(name, ".conmgr"):
			if root := p.parse(name, "ConnectionManager"); root != nil {
				p.Connections = append(p.Connections, root)
			}
		case hasExtension(name, ".params"):
			p.Parameters = append(p.Parameters, p.parse(name, "Parameters").All("Parameter")...)
		case hasExtension(name, ".dtsConfig"):
			p.addConfiguration(name)
		}
	}
	return p, err
}

func (p *Project) addConfiguration(name string) {
	data, err := ReadFile(p.files, path.Join(p.Folder, name))
	var settings []Setting
	if err == nil {
		settings, err = Settings(data)
	}
	if err != nil {
		p.Failures = append(p.Failures, Failure{name, err})
		return
	}
	p.Configurations = append(p.Configurations, &Configuration{name, settings})
}

// ReadFile reads a file of up to the size limit.
func ReadFile(files fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not there, or is not a file")
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB, the limit", maxFileSize>>20)
	}
	return data, err
}

// parse returns a file whose root has a tag, or else notes the failure.
func (p *Project) parse(name, tag string) *Node {
	data, err := ReadFile(p.files, path.Join(p.Folder, name))
	var root *Node
	if err == nil {
		if root, err = Parse(data); err != nil {
			err = fmt.Errorf("it is cut short, damaged or not XML: %w; restore it, or save it again from the designer", err)
		}
	}
	switch {
	case err != nil:
	case root.Tag == "EncryptedData":
		err = errors.New("it is encrypted as a whole; open it in the designer, set ProtectionLevel to DontSaveSensitive, and save it")
	case root.Tag != tag:
		err = fmt.Errorf("it is not a file of SSIS: its root is <%.40s> and not <%s>", root.Tag, tag)
	case tag == "Executable" && !slices.Contains([]int{2, 3, 6, 8}, root.Int("PackageFormatVersion", 0)):
		err = fmt.Errorf("its PackageFormatVersion is %.20q; those of SQL Server 2005 and later, 2, 3, 6 and 8, can be read", root.Get("PackageFormatVersion"))
	default:
		return root
	}
	p.Failures = append(p.Failures, Failure{shown(name), err})
	return nil
}

// shown undoes the escaping of an archive's names.
func shown(name string) string {
	plain, _ := url.PathUnescape(name) // empty if the name is not escaped
	return cmp.Or(plain, name)
}

func (p *Project) addAll() {
	for _, name := range p.names {
		if hasExtension(name, ".dtsx") {
			p.add(name)
		}
	}
}

func (p *Project) addListed(projectFile string) error {
	root := p.parse(projectFile, "Project")
	if root == nil {
		return p.Failures[len(p.Failures)-1].Err
	}
	listed := slices.Concat(root.Below("Package"), root.Below("DtsPackage"))
	for _, entry := range listed {
		p.add(BaseName(cmp.Or(entry.Get("FullPath"), entry.Get("Name"))))
	}
	if len(listed) == 0 {
		return errors.New("it lists no package; give the project's folder")
	}
	return nil
}

// add reads a package, once, and those that it calls.
func (p *Project) add(name string) {
	if at := slices.IndexFunc(p.names, func(other string) bool { return sameName(other, name) }); at >= 0 {
		name = p.names[at]
	}
	if p.Package(name) != nil || slices.ContainsFunc(p.Failures, func(f Failure) bool { return sameName(f.Name, name) }) {
		return
	}
	root := p.parse(name, "Executable")
	if root == nil {
		return
	}
	file := &File{shown(name), root}
	p.Packages = append(p.Packages, file)
	for _, call := range root.Below("ExecutePackageTask") {
		if callee := p.Callee(file, call); slices.ContainsFunc(p.names, func(other string) bool { return sameName(other, callee) }) {
			p.add(callee)
		}
	}
}

func sameName(a, b string) bool { return strings.EqualFold(shown(a), shown(b)) }

// Package returns the one with a file name, or nil.
func (p *Project) Package(name string) *File {
	if at := slices.IndexFunc(p.Packages, func(f *File) bool { return sameName(f.Name, name) }); at >= 0 {
		return p.Packages[at]
	}
	return nil
}

// Callee is the file name of the package that an ExecutePackageTask calls: in the project, in msdb or on a disk.
func (p *Project) Callee(caller *File, call *Node) string {
	name := call.Get("PackageName")
	for _, connection := range slices.Concat(caller.Root.All("ConnectionManager"), p.Connections) {
		if connection.Answers(call.Get("Connection")) && connection.Get("CreationName") == "FILE" && !call.Is("UseProjectReference", false) {
			name = connection.Data().Get("ConnectionString")
		}
	}
	if name = BaseName(name); !hasExtension(name, ".dtsx") {
		name += ".dtsx"
	}
	return name
}

// BaseName is the last name of a path of Windows.
func BaseName(name string) string { return name[strings.LastIndexAny(name, `\/`)+1:] }
