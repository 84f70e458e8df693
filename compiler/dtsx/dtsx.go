// Package dtsx converts the packages of SQL Server Integration Services into ours.
package dtsx

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/convert"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/spec"
)

// ReportFile is the name of the report among a Result's files.
const ReportFile = "import-report.md"

// Result is all that an import gives. The same input gives the same one.
type Result struct {
	Files    []File
	Packages []Package
	// Failures name the files that cannot be read, and why.
	Failures []error
}

// File is one to write. Its Path has slashes, and never leads out of the folder that it starts at.
type File struct {
	Path string
	Data []byte
}

// Package is one that has been converted.
type Package struct {
	// Source is the .dtsx, from the folder of what was imported, and Path is among the files.
	Source, Path string
	// LeftToDo says what must be done before it runs as it did.
	LeftToDo []string
	// Settings are what its own configurations give, passwords included.
	Settings []Setting
}

// Import converts a .dtsx and those that it calls, a .dtproj, an .ispac, or the projects in and
// below a folder. It writes nothing. The error says that nothing can be read there.
func Import(catalog *spec.Catalog, name string) (*Result, error) {
	projects, err := model.Open(name)
	if err != nil {
		return nil, err
	}
	result, report, folders := &Result{}, &report{}, map[string]string{".": "."}
	for _, p := range projects {
		folder := outputFolder(p.Folder, folders)
		library, units := convert.Project(catalog, p)
		for _, f := range p.Failures {
			result.Failures = append(result.Failures, fmt.Errorf("%s: %w", path.Join(p.Folder, f.Name), f.Err))
		}
		units = slices.DeleteFunc(units, func(u *convert.Unit) bool {
			if u.Err != nil {
				result.Failures = append(result.Failures, fmt.Errorf("%s: %w", path.Join(p.Folder, u.Source.Name), u.Err))
			}
			return u.Err != nil
		})
		if len(units) == 0 {
			continue
		}
		configurations := configurationFiles(p, units)
		if library != nil && len(library.Text) > 1 {
			result.Files = append(result.Files, File{path.Join(folder, library.File), library.Text})
		}
		if library != nil {
			report.add(path.Join(p.Folder, "Project"), path.Join(folder, library.File), library)
		}
		for _, u := range units {
			converted := Package{Source: path.Join(p.Folder, u.Source.Name), Path: path.Join(folder, u.File), Settings: settingsOf(u.Settings)}
			for _, f := range u.LeftToDo {
				converted.LeftToDo = append(converted.LeftToDo, f.Place+": "+f.Text)
			}
			result.Packages, result.Files = append(result.Packages, converted), append(result.Files, File{converted.Path, u.Text})
			report.add(converted.Source, converted.Path, u)
		}
		for _, f := range configurations {
			result.Files = append(result.Files, File{path.Join(folder, f.Path), f.Data})
		}
	}
	result.Files = append(result.Files, File{ReportFile, report.text(result)})
	return result, nil
}

// outputFolder respells a folder and those above it, and keeps apart two that would be spelled alike.
func outputFolder(folder string, known map[string]string) string {
	if spelled, ok := known[folder]; ok {
		return spelled
	}
	name := convert.Snake(path.Base(folder), "project")
	if name == "testdata" { // pkgc check passes it over
		name = "test_data"
	}
	stem := path.Join(outputFolder(path.Dir(folder), known), name)
	spelled := stem
	for n := 2; isValue(known, spelled); n++ {
		spelled = fmt.Sprintf("%s_%d", stem, n)
	}
	known[folder] = spelled
	return spelled
}

func isValue(known map[string]string, wanted string) bool {
	for _, value := range known {
		if strings.EqualFold(value, wanted) {
			return true
		}
	}
	return false
}
